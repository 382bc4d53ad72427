#pragma once

#include "code/instruction_set.h"

namespace catscan {

/// InstructionSet::scan for arm64.
void scanArm64(std::string_view code, std::uint64_t address, TargetRange wanted, std::vector<ShortReference>& found);

} // namespace catscan
