#pragma once

#include "launch/hooks.h"
#include "launch/memory.h"
#include "launch/step_allowance.h"

#include <catscan/process.h>

#include <mutex>
#include <set>

namespace catscan {

/// What a process's code does to its methods: at launch, and in whatever may run later. Safe to use from several
/// threads.
class Launch {
public:
    /// Follows every +load and initializer.
    explicit Launch(const Runtime& runtime);

    [[nodiscard]] const std::vector<Call>& calls() const { return calls_; }
    /// Those of the launch in the order installed, and then the later ones.
    [[nodiscard]] const std::vector<Hook>& hooks() const;
    /// What was not followed, in sentences.
    [[nodiscard]] std::vector<std::string> gaps() const;

    [[nodiscard]] AfterLaunch trace(Receiver receiver, std::string_view selector) const;
    [[nodiscard]] std::optional<bool> callsOn(const Hook& hook) const;
    /// The class whose method a hook changes, and the one that its code named.
    [[nodiscard]] std::pair<Slot, Slot> slotsOf(const Hook& hook) const;

private:
    void follow(Call& call);
    void addDoubts(Receiver receiver, std::string_view selector, AfterLaunch& result) const;

    mutable std::mutex mutex_;
    mutable Program program_;
    mutable Memory memory_;
    mutable StepAllowance allowance_;
    std::vector<Call> calls_;
    std::vector<Hook> launchHooks_; ///< With those that the launch defers.
    ViewSet helperSelectors_;
    std::set<CodeAddress> notLater_;
    std::vector<const Call*> unfollowed_;
    Lazy<std::vector<Hook>> hooks_;
    mutable bool isLaterSearchWhole_ = true;
};

} // namespace catscan
