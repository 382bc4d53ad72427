#pragma once

#include "launch/hooks.h"
#include "launch/step_allowance.h"

#include <set>

namespace catscan {

/// The hooks that code other than the launch can install. `ignored` are the functions not to start from, and `known`
/// the hooks that have been found already. `isWhole` is cleared if the search ran out of steps.
std::vector<Hook> findLaterHooks(Program& program, StepAllowance& allowance, const std::set<CodeAddress>& ignored,
                                 std::span<const Hook> known, bool& isWhole);

} // namespace catscan
