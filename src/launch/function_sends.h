#pragma once

#include "launch/memory.h"
#include "launch/step_allowance.h"

#include <mutex>

namespace catscan {

/// What one function does with selectors.
struct FunctionSends {
    ViewMap<std::optional<Receiver>> sent; ///< Each with its receiver, where that is known.
    ViewSet mentioned;                     ///< Passed to something, as to respondsToSelector:.
    ViewSet loaded;
    ViewSet notToDelegate; ///< Sent to something other than an `id` that was stored earlier.
    bool isWhole = false;  ///< All of the function was followed.
};

/// Follows functions one at a time, each only once. Safe to use from several threads.
class SendFinder {
public:
    explicit SendFinder(const Runtime& runtime);

    [[nodiscard]] const FunctionSends& sendsOf(CodeAddress function) const;

private:
    mutable std::mutex mutex_;
    mutable Program program_;
    mutable Memory memory_;
    mutable StepAllowance allowance_;
    mutable std::map<CodeAddress, FunctionSends> known_;
};

} // namespace catscan
