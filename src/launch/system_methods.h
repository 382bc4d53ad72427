#pragma once

#include "launch/machine.h"

namespace catscan {

/// Models one of Apple's methods, and returns whether the path goes on.
bool callSystemMethod(const Invocation& call, std::string_view selector);

} // namespace catscan
