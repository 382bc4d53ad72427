#pragma once

#include "report/text.h"

#include <catscan/process.h>

namespace catscan {

/// The process's name, slice and release, and what it lacks.
void writeHeading(Text& text, const Process& process);

void writeNote(Text& text, std::string_view note, std::string_view indent = "");

/// "App (libKit.a(a.o), a.m:12)"
std::string placeOf(const Image& image, const Source& source);

/// "merged from Foo(A)", for a method that was not written where its list says. Empty for any other.
std::string originRemark(const Implementation& owner, const Method& method);
void writeOrigin(Text& text, const Implementation& owner, const Method& method, std::size_t column);

} // namespace catscan
