#pragma once

#include "diff/behaviour.h"
#include "runtime/dispatch_table.h"
#include "support/budget.h"

#include <set>

namespace catscan {

/// One build's classes, linked to their superclasses, for asking what a message ran there. A snapshot lists Apple's
/// classes only where they are extended, so the rest come from the other build's list or from the public API. Safe to
/// use from several threads.
class Hierarchy {
public:
    struct Found {
        std::string_view className;
        Provider provider;
        bool isSystem = false;
    };

    Hierarchy(const ProcessBehaviour& build, const ProcessBehaviour& other);

    /// What a message to this class runs.
    [[nodiscard]] std::optional<Found> find(std::string_view className, Side side, std::string_view selector) const;
    /// The messages that this class and its superclasses have categories' methods for.
    [[nodiscard]] std::set<std::pair<Side, std::string_view>> categoryMessagesOf(std::string_view className) const;

private:
    struct Node {
        [[nodiscard]] bool isRoot() const { return superclass == nullptr; }

        std::string_view name;
        const Node* superclass = nullptr;
        std::optional<std::size_t> index; ///< Among the build's classes.
        const DeclaredClasses::Declared* declared = nullptr;
        Lazy<std::vector<MethodBehaviour>> methods; ///< Sorted by selector.
    };

    [[nodiscard]] const Node* nodeFor(std::string_view name) const;
    [[nodiscard]] std::string_view superclassOf(const Node& node) const;
    [[nodiscard]] std::span<const MethodBehaviour> methodsOf(const Node& node) const;

    const ProcessBehaviour& build_;
    const ProcessBehaviour& other_;
    std::optional<DeclaredClasses> declared_;
    Budget steps_{limits::kComparedSuperclasses,
                  "comparing what its classes inherit " +
                      limits::over(limits::kComparedSuperclasses, "superclasses to search")};
    mutable std::mutex mutex_;
    mutable std::map<std::string_view, Node> nodes_;
};

} // namespace catscan
