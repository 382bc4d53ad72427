// category-conflict and replaces-own-method: several entries for one selector on one class.
#include "check/rules.h"
#include "support/format.h"

#include <algorithm>

namespace catscan {
namespace {

bool isSystem(const MethodEntry& entry) {
    return entry.image->info().isSystem;
}

bool isUnknown(const MethodEntry& entry) {
    return entry.method.origin == Origin::Unknown;
}

bool isOwn(const MethodEntry& entry) {
    return entry.method.category.empty() && !isUnknown(entry);
}

Finding conflict(std::string_view rule, const ClassView& view, std::span<const MethodEntry> entries,
                 std::string summary) {
    const auto differing = std::ranges::find_if(entries, [&](const MethodEntry& entry) {
        return typesDiffer(entry.method.types, entries.front().method.types);
    });
    if (differing == entries.end())
        return contestFinding(rule, Severity::Warning, view, entries, std::move(summary));
    return contestFinding(rule, Severity::Error, view, entries,
                          fmt::format("{}, with different types ({} and {})", summary, entries.front().method.types,
                                      differing->method.types));
}

void judge(const ClassView& view, const std::vector<MethodEntry>& entries, Findings& findings) {
    const MethodEntry& winner = entries.front();
    const std::string name = messageName(view.cls, winner.side, winner.method.selector);
    // Core Data generates a category whose +fetchRequest is meant to replace the class's.
    const bool isFetchRequest = winner.side == Side::Class && winner.method.selector == "fetchRequest";

    // When the inputs' category beats the system's, that is replaces-system-method.
    std::vector<MethodEntry> categories;
    std::ranges::copy_if(entries, std::back_inserter(categories), [&](const MethodEntry& entry) {
        return !isOwn(entry) && (!isSystem(entry) || &entry == &winner);
    });
    if (categories.size() > 1 && !isOwn(winner)) {
        const bool anyUnknown = std::ranges::any_of(categories, isUnknown);
        findings.push_back(
            conflict("category-conflict", view, categories,
                     anyUnknown ? fmt::format("{} is implemented {} times, and nothing names the merged categories",
                                              name, categories.size())
                                : fmt::format("{} is implemented by {} categories", name, categories.size())));
        if (isFetchRequest && anyUnknown && categories.size() == 2 && !categories.back().owner->isCategory())
            findings.back().severity = Severity::Note;
    }

    const auto own = std::ranges::find_if(entries, isOwn);
    if (own != entries.end() && !isOwn(winner) && !isSystem(*own)) {
        findings.push_back(conflict("replaces-own-method", view, std::array{winner, *own},
                                    fmt::format("a category replaces the class's own {}", name)));
        if (isFetchRequest)
            findings.back().severity = Severity::Note;
    }
}

} // namespace

void findConflicts(const ClassView& view, const Copies& copies, Findings& findings) {
    for (const MethodOrder& order : view.order().values)
        for (const MethodOrder::Contest& contest : order.contests) {
            if (isLoad(order.side, order.method(contest.front()).selector))
                continue;
            std::vector<MethodEntry> entries;
            for (const MethodOrder::Position position : contest)
                if (!copies.contains(&order.method(position)))
                    entries.push_back(order.entry(position));
            if (entries.size() > 1 && !std::ranges::all_of(entries, isSystem))
                judge(view, entries, findings);
        }
}

} // namespace catscan
