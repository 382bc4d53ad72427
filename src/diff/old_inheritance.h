#pragma once

#include "diff/behaviour.h"

#include <map>
#include <mutex>

namespace catscan {

/// What a build would have run for a selector that a class did not have.
class OldInheritance {
public:
    struct Found {
        std::string_view className;
        Provider provider;
        bool isPastLimit = false; ///< The search gave up, and the rest is empty.
    };

    explicit OldInheritance(const ProcessBehaviour& process) : process_(process) {}

    /// Searches from the class named `superclass` up.
    std::optional<Found> find(std::string_view superclass, Side side, std::string_view selector) const;

private:
    const std::vector<MethodBehaviour>& sortedMethodsOf(std::size_t cls) const;

    const ProcessBehaviour& process_;
    mutable std::mutex mutex_;
    mutable std::map<std::size_t, std::vector<MethodBehaviour>> methods_;
};

} // namespace catscan
