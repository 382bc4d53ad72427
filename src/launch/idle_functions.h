#pragma once

#include "launch/state.h"

#include <llvm/ADT/DenseMap.h>

namespace catscan {

/// The functions that have taken one run many steps and done nothing that bears on a hook. Most of a long run would go
/// to these, since an SDK's logging and bookkeeping are called from everywhere.
class IdleFunctions {
public:
    struct Call {
        std::uint64_t steps;
        bool usedMethods; ///< It looked up or changed a method through the runtime's functions.
        Value result;
    };

    void note(CodeAddress function, const Call& call) {
        if (call.usedMethods || call.result.isName())
            verdicts_[function] = Verdict::Useful;
        else if (call.steps > kFewSteps)
            verdicts_.try_emplace(function, Verdict::Idle);
    }

    [[nodiscard]] bool contains(CodeAddress function) const {
        const auto verdict = verdicts_.find(function);
        return verdict != verdicts_.end() && verdict->second == Verdict::Idle;
    }

private:
    /// A call that is this short may have returned early, and following another costs little.
    static constexpr std::uint64_t kFewSteps = 50;
    enum class Verdict : std::uint8_t { Idle, Useful };

    llvm::DenseMap<CodeAddress, Verdict> verdicts_;
};

} // namespace catscan
