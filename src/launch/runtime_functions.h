#pragma once

#include "launch/machine.h"

namespace catscan {

/// Models a call to one of the system's functions, and returns whether the path goes on.
bool callImport(const Invocation& call, Value import);

/// The functions that change what a selector runs.
inline constexpr std::array<std::string_view, 4> kSwizzlingFunctions{
    "_method_exchangeImplementations", "_method_setImplementation", "_class_replaceMethod", "_class_addMethod"};

} // namespace catscan
