#pragma once

#include "launch/hooks.h"
#include "launch/memory.h"
#include "launch/step_allowance.h"

#include <catscan/process.h>

#include <mutex>

namespace catscan {

/// What a process's +load methods and initializers do to its methods. Safe to use from several threads.
class Launch {
public:
    /// Follows every +load and initializer.
    explicit Launch(const Runtime& runtime);

    [[nodiscard]] const std::vector<Call>& calls() const { return calls_; }
    /// In the order installed, and then those of the blocks that the launch leaves to run later.
    [[nodiscard]] const std::vector<Hook>& hooks() const { return hooks_; }
    /// What was not followed, as a sentence.
    [[nodiscard]] std::optional<std::string> gap() const;

    [[nodiscard]] AfterLaunch trace(Receiver receiver, std::string_view selector) const;
    [[nodiscard]] std::optional<bool> callsOn(const Hook& hook) const;

private:
    void follow(Call& call);
    void addDoubts(Receiver receiver, std::string_view selector, AfterLaunch& result) const;

    mutable std::mutex mutex_;
    mutable Program program_;
    mutable Memory memory_;
    StepAllowance allowance_;
    std::vector<Call> calls_;
    std::vector<Hook> hooks_;
    std::vector<const Hook*> vagueHooks_; ///< Those of the launch whose class or selector is unknown.
    ViewSet helperSelectors_;
    std::vector<const Call*> unfollowed_;
};

/// Xcode linked libarclite into whatever supported iOS 8 or macOS 10.10. It patches only systems older than those.
bool isArcLite(const Call& call);

} // namespace catscan
