#include "diff/old_inheritance.h"

#include "support/limits.h"

#include <algorithm>

namespace catscan {

std::optional<OldInheritance::Found> OldInheritance::find(std::string_view superclass, Side side,
                                                          std::string_view selector) const {
    // Bounded, because a stored snapshot can hold a cycle, and so that a deep hierarchy does not cost its square.
    for (unsigned depth = 0;; ++depth) {
        const auto cls = std::ranges::lower_bound(process_.classes, superclass, {}, &ClassIdentity::name);
        if (cls == process_.classes.end() || cls->name != superclass)
            return std::nullopt;
        if (depth == limits::kComparedSuperclasses)
            return Found{.isPastLimit = true};
        const std::vector<MethodBehaviour>& methods =
            sortedMethodsOf(static_cast<std::size_t>(cls - process_.classes.begin()));
        const auto found = std::ranges::lower_bound(methods, std::pair(side, selector), {}, &MethodBehaviour::key);
        if (found != methods.end() && found->key() == std::pair(side, selector))
            return Found{cls->name, found->provider};
        // A class message goes on to the root class's instance methods.
        if (side == Side::Class && cls->superclass.empty() && (!cls->image.empty() || cls->name == "NSObject"))
            side = Side::Instance;
        else
            superclass = cls->superclass;
    }
}

const std::vector<MethodBehaviour>& OldInheritance::sortedMethodsOf(std::size_t cls) const {
    const std::scoped_lock lock(mutex_);
    if (!methods_.contains(cls))
        sortBySelector(methods_[cls] = process_.methodsOf(cls));
    return methods_[cls];
}

} // namespace catscan
