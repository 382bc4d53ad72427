#pragma once

#include "launch/machine.h"

namespace catscan {

/// Models a call to one of the system's functions, and returns whether the path goes on.
bool callImport(const Invocation& call, Value import);

} // namespace catscan
