#pragma once

#include "check/rule.h"

namespace catscan {

/// Fills in, for each conflict, which losers send the selector and whether the rivals' code is the same.
void weighHarm(const Process& process, std::span<Finding> findings);

} // namespace catscan
