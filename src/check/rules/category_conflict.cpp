#include "check/rule.h"
#include "support/format.h"

namespace catscan {
namespace {

void find(const ClassView& view, Findings& findings) {
    for (const std::vector<MethodEntry>& entries : view.conflicts()) {
        const MethodEntry& winner = entries.front();
        // When the inputs' category beats the system's, that is replaces-system-method.
        std::vector<MethodEntry> categories;
        std::ranges::copy_if(entries, std::back_inserter(categories), [&](const MethodEntry& entry) {
            return !isOwn(entry) && (!isSystem(entry) || &entry == &winner);
        });
        if (categories.size() < 2 || isOwn(winner))
            continue;
        const std::string name = messageName(view.cls, winner.side, winner.method.selector);
        const bool anyUnknown = std::ranges::any_of(
            categories, [](const MethodEntry& entry) { return entry.method.origin == Origin::Unknown; });
        findings.push_back(conflictFinding(
            view.process, view.cls, categories,
            anyUnknown ? fmt::format("{} is implemented {} times, and nothing names the merged categories", name,
                                     categories.size())
                       : fmt::format("{} is implemented by {} categories", name, categories.size())));
        if (isFetchRequest(winner) && anyUnknown && categories.size() == 2 && !categories.back().owner->isCategory())
            findings.back().severity = Severity::Note;
    }
}

} // namespace

RuleDefinition categoryConflictRule() {
    return {.rule = {"category-conflict", true, "Two categories give a class the same selector.",
                     "Rename one of the methods, with a prefix of your own, or remove the one that should not run."},
            .checkClass = find};
}

} // namespace catscan
