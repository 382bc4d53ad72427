#pragma once

#include <catscan/process.h>

namespace catscan {

/// The inputs' methods of one name, on any class.
std::vector<MethodEntry> implementersOf(const Process& process, std::string_view selector);

} // namespace catscan
