// LLVM believes the counts in DWARF, and reads a shared table again for each unit. These say what it can be given.
#pragma once

#include "support/budget.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

namespace catscan {

/// Throws unless finding the unit of an address fits in the budget.
void requireModestUnits(llvm::DWARFContext& context, const Budget& budget);
/// Throws unless the unit's line table does, and has the bytes for the folders and files that it counts.
void requireModestLineTable(llvm::DWARFUnit& unit, const Budget& budget);

} // namespace catscan
