#pragma once

#include "objc/record.h"
#include "support/problem_log.h"

namespace catscan {

/// A class that Swift finishes at run time, as its descriptor locates it.
struct SwiftClass {
    std::uint64_t descriptor = 0;
    /// A class_t that is only to be completed. If it is 0, the superclass is resilient and Swift makes the class_t
    /// from the fields below.
    std::uint64_t metadata = 0;
    std::uint64_t readOnlyData = 0;
    std::uint64_t metaclass = 0;
    std::uint64_t stub = 0; ///< What categories and class references point at. 0 if it has none.
    Pointer superclass;     ///< To a descriptor or a class. Null if it cannot be told.
};

/// The classes in `__swift5_types` that Swift finishes at run time. Generic classes have no name or class_ro_t of their
/// own, and are left out.
std::vector<SwiftClass> readSwiftClasses(const Slice& slice, ProblemLog& log);

} // namespace catscan
