#pragma once

#include "check/rule.h"

namespace catscan {

/// Gives the findings of one process their causes.
void findCauses(std::span<Finding> findings);

} // namespace catscan
