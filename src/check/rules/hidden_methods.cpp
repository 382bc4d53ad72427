// replaces-system-method and hides-inherited-method: a category's method stands in front of one that it did not write.
#include "check/rules.h"
#include "support/format.h"

#include <algorithm>

namespace catscan {
namespace {

Finding hiding(std::string_view rule, Severity severity, const ClassView& view, const MethodEntry& winner,
               const MethodEntry& hidden, std::string_view whose) {
    Finding finding =
        contestFinding(rule, severity, view, std::array{winner},
                       fmt::format("{} hides {} {}", messageName(view.cls, winner.side, winner.method.selector), whose,
                                   hidden.name()));
    finding.parties.push_back(partyOf(view.process, hidden));
    finding.parties.back().reason = "the lookup stops before it reaches that class";
    return finding;
}

} // namespace

void findHiddenMethods(const ClassView& view, const Inherited& inherited, Findings& findings) {
    view.forEachCategoryMethod([&](const MethodOrder& order, MethodOrder::Position position) {
        const MethodEntry entry = order.entry(position);
        const std::string_view selector = entry.method.selector;
        if (!order.wins(position) || isLoad(order.side, selector))
            return;
        bool classHasOwn = false;
        if (const MethodOrder::Contest* contest = order.contestOf(position))
            for (const MethodOrder::Position other : *contest) {
                const MethodEntry rival = order.entry(other);
                if (rival.image->info().isSystem) {
                    findings.push_back(contestFinding("replaces-system-method", Severity::Error, view,
                                                      std::array{entry, rival},
                                                      fmt::format("a category replaces the system's {}",
                                                                  messageName(view.cls, order.side, selector))));
                    return;
                }
                classHasOwn |= !rival.owner->isCategory() && rival.method.category.empty();
            }
        if (const MethodEntry* system = view.cls.isSystem() ? inherited.find(order.side, selector, true) : nullptr)
            findings.push_back(hiding("replaces-system-method", Severity::Error, view, entry, *system, "the system's"));
        else if (const MethodEntry* hidden = inherited.find(order.side, selector); hidden != nullptr && !classHasOwn)
            findings.push_back(
                hiding("hides-inherited-method", Severity::Warning, view, entry, *hidden, "the inherited"));
    });
}

} // namespace catscan
