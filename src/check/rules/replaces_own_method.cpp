#include "check/rule.h"
#include "support/format.h"

namespace catscan {
namespace {

void find(const ClassView& view, Findings& findings) {
    for (const std::vector<MethodEntry>& entries : view.conflicts()) {
        const MethodEntry& winner = entries.front();
        const auto own = std::ranges::find_if(entries, isOwn);
        if (own == entries.end() || isOwn(winner) || isSystem(*own))
            continue;
        findings.push_back(conflictFinding(view.process, view.cls, std::array{winner, *own},
                                           "a category replaces the class's own " +
                                               messageName(view.cls, winner.side, winner.method.selector)));
        if (isFetchRequest(winner))
            findings.back().severity = Severity::Note;
    }
}

} // namespace

RuleDefinition replacesOwnMethodRule() {
    return {
        .rule =
            {"replaces-own-method", true, "A category replaces a method of its class.",
             "The class's own method can no longer be called. Rename the category's, or override it in a subclass."},
        .checkClass = find};
}

} // namespace catscan
