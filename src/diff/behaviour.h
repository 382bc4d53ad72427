#pragma once

#include "check/providers.h"
#include "support/lazy.h"
#include "support/string_map.h"

#include <catscan/snapshot.h>

namespace catscan {

struct MethodBehaviour {
    Side side;
    std::string_view selector;
    Provider provider;

    [[nodiscard]] std::pair<Side, std::string_view> key() const { return {side, selector}; }
    bool operator==(const MethodBehaviour&) const = default;
};

/// Sorts by selector, and keeps each selector's entries in the order searched.
void sortBySelector(std::vector<MethodBehaviour>& methods);
/// The entries from `first` on that have its selector.
std::span<const MethodBehaviour> sameSelector(std::span<const MethodBehaviour> sorted, std::size_t first);

struct ClassIdentity {
    std::string_view name;
    std::string_view image;      ///< Its role; empty for a class that the inputs do not define.
    std::string_view superclass; ///< The nearest that is not a system class which the inputs leave alone.
};

struct LoadBehaviour {
    std::string_view className;
    Provider provider;
};

/// One process, whether it comes from binaries or from a file. It has nothing of the system's own.
struct ProcessBehaviour {
    struct ImageName {
        std::string_view role;
        std::string_view name;
    };

    virtual ~ProcessBehaviour() = default;
    /// The entries of `classes[index]`, each selector's winner before its rivals.
    [[nodiscard]] virtual std::vector<MethodBehaviour> methodsOf(std::size_t index) const = 0;
    [[nodiscard]] std::string_view nameOfImage(std::string_view role) const;

    /// The system's methods appear only as rivals of the inputs' own, and its images are not listed.
    [[nodiscard]] bool isSystemRole(std::string_view role) const;

    std::string_view name;
    std::string_view arch;
    std::string os;
    std::vector<ImageName> images; ///< Highest priority first.
    std::vector<LoadBehaviour> loads;
    std::vector<ClassIdentity> classes; ///< Sorted by name and image.

private:
    [[nodiscard]] const ViewMap<std::string_view>& namesByRole() const;

    Lazy<ViewMap<std::string_view>> namesByRole_;
};

} // namespace catscan
