#pragma once

#include "report/text.h"

#include <catscan/process.h>

namespace catscan {

/// The process's name, slice and release, and what it lacks.
void writeHeading(Text& text, const Process& process);

/// "merged from Foo(A)", for a method that was not written where its list says. Returns whether it was not.
bool writeOrigin(Text& text, const Implementation& owner, const Method& method, std::size_t column);

} // namespace catscan
