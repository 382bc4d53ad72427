#include "check/rule.h"
#include "support/format.h"

namespace catscan {
namespace {

Finding report(const ClassView& view, const std::vector<ClassView::Written>& copies) {
    const ClassView::Written& first = copies.front();
    const std::string_view category = first.front().method.category;
    const auto isLoadEntry = [](const MethodEntry& entry) { return isLoad(entry.side, entry.method.selector); };
    const auto shown = static_cast<std::size_t>(std::ranges::min_element(first, {}, isLoadEntry) - first.begin());
    std::vector<MethodEntry> entries;
    entries.reserve(copies.size());
    for (const ClassView::Written& copy : copies)
        entries.push_back(copy[shown]);
    Finding finding = contestFinding(Severity::Warning, view.process, view.cls, entries,
                                     fmt::format("{} is present {} times, with the same {}",
                                                 implementationName(view.cls.name, category), copies.size(),
                                                 first.size() == 1 ? "method" : counted(first.size(), "method")));
    finding.selector.clear();
    finding.side = Side::Instance;
    finding.subject = category;
    for (const MethodEntry& entry : first)
        finding.methods.push_back(signOf(entry.side) + std::string(entry.method.selector));
    for (Party& party : finding.parties)
        party.entry.method.selector = {};

    // Every copy's +load runs, so if that is all there is, none wins.
    if (isLoadEntry(entries.front())) {
        finding.hasWinner = false;
        finding.summary += ", a +load that runs each time";
        for (Party& party : finding.parties)
            party.reason.clear();
    }
    return finding;
}

void find(const ClassView& view, Findings& findings) {
    for (const std::vector<ClassView::Written>& copies : view.repeatedCategories())
        findings.push_back(report(view, copies));
}

} // namespace

RuleDefinition linkedTwiceRule() {
    return {.rule = {"linked-twice", true, "The same category is present more than once.",
                     "Link its source or library once, and keep @implementation out of headers."},
            .checkClass = find};
}

} // namespace catscan
