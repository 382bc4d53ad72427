#pragma once

#include "launch/memory.h"

namespace catscan {

/// The functions that have taken one run many steps and done nothing that bears on a hook. Most of a long run would go
/// to these, since an SDK's logging and bookkeeping are called from everywhere.
class IdleFunctions {
public:
    struct Call {
        std::uint64_t steps;
        bool usedMethods; ///< It looked up or changed a method through the runtime's functions.
        Value result;
        std::span<const Memory::Write> writes;
        std::uint32_t firstNewSpace; ///< From here on, the allocations are its own.
    };

    void note(CodeAddress function, const Call& call);

    /// Null unless it is idle. Otherwise the words that it is known to write, which are unknown once it is skipped.
    [[nodiscard]] const std::vector<Value>* find(CodeAddress function) const;

private:
    llvm::DenseMap<CodeAddress, std::vector<Value>> idle_;
    llvm::DenseSet<CodeAddress> useful_;
};

} // namespace catscan
