#pragma once

#include "check/providers.h"
#include "support/lazy.h"
#include "support/string_map.h"

#include <catscan/launch.h>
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
    /// Whether another image has a category on it, so that it may differ between processes that share its own.
    bool isExtendedElsewhere = false;
};

struct LoadBehaviour {
    std::string_view className;
    Provider provider;
};

struct InitializerBehaviour {
    std::string_view name; ///< Empty without a symbol.
    Provider provider;
};

struct SwizzleBehaviour {
    std::string_view className; ///< Empty if unknown, and likewise the selector.
    Side side = Side::Instance;
    std::string_view selector;
    Swizzle::When when = Swizzle::When::Launch;
    std::string_view by;
    Provider provider; ///< The installer's image, and the replacement's code. Its category is the helper's selector.

    [[nodiscard]] auto key() const { return std::tie(className, side, selector, when); }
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
    /// The selectors that one image's code refers to, sorted. Nothing if they were not recorded.
    [[nodiscard]] virtual std::optional<std::vector<std::string_view>>
    selectorsReferredToBy(std::string_view role) const = 0;

    /// Whether any image does, or may.
    [[nodiscard]] bool mayReferTo(std::string_view selector) const;
    [[nodiscard]] std::string_view nameOfImage(std::string_view role) const;

    /// The system's methods appear only as rivals of the inputs' own, and its images are not listed.
    [[nodiscard]] bool isSystemRole(std::string_view role) const;

    std::string_view name;
    std::string_view arch;
    std::string os;
    std::string_view platform; ///< Empty if it was not recorded.
    bool hasSystem = false;
    std::vector<ImageName> images; ///< Highest priority first.
    std::vector<LoadBehaviour> loads;
    /// These two are absent if they were not recorded.
    std::optional<std::vector<InitializerBehaviour>> initializers;
    std::optional<std::vector<SwizzleBehaviour>> swizzles;
    std::vector<std::string> gaps; ///< In the search for swizzles.
    std::vector<std::string> assumptions;
    std::vector<ClassIdentity> classes; ///< Sorted by name and image.

private:
    [[nodiscard]] const ViewMap<std::string_view>& namesByRole() const;

    Lazy<ViewMap<std::string_view>> namesByRole_;
    Lazy<std::optional<ViewSet>> referred_;
};

} // namespace catscan
