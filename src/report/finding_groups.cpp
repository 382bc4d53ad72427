#include "report/finding_groups.h"

#include "support/format.h"
#include "support/parallel.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <set>

namespace catscan {
namespace {

using Members = std::vector<const Finding*>;

constexpr std::size_t kMostNames = 8;

bool is(const Finding* finding, std::string_view rule) {
    return finding->rule->name == rule;
}

Members those(const Members& members, bool (*wanted)(const Finding*)) {
    Members chosen;
    std::ranges::copy_if(members, std::back_inserter(chosen), wanted);
    return chosen;
}

bool isConflict(const Finding* finding) {
    return is(finding, "category-conflict") || is(finding, "replaces-own-method");
}

/// The executable is the app's own, except where it is known to come from a static library.
bool involvesTheApp(const Finding* finding) {
    return std::ranges::any_of(finding->parties, [](const Party& party) {
        return party.entry.image->info().kind == ImageKind::Executable && !party.source.object.ends_with(')');
    });
}

void addHarm(FindingGroup& group, const Members& conflicts) {
    llvm::SetVector<llvm::StringRef> victims;
    std::set<std::string_view> selectors;
    for (const Finding* finding : conflicts)
        if (!finding->hurts.empty() && finding->sameCode != true) {
            victims.insert(finding->hurts.begin(), finding->hurts.end());
            selectors.insert(finding->selector.empty() ? finding->subject : finding->selector);
        }
    if (!victims.empty())
        group.details.push_back(
            {fmt::format("hurts  {}, which sends {} and gets the winner's code", llvm::join(victims, " and "),
                         conflicts.size() == 1 ? "it" : firstFew(selectors, kMostNames / 2))});
    else if (!conflicts.empty() &&
             std::ranges::all_of(conflicts, [](const Finding* finding) { return finding->sameCode == true; }))
        group.details.push_back({"the rivals' code is the same"});
}

void describeOne(FindingGroup& group, const Finding& finding) {
    group.summary = finding.summary;
    for (const Party& party : finding.parties)
        if (party.entry.owner != nullptr || !party.function.empty()) {
            const char* verdict = !finding.hasWinner ? "" : &party == &finding.parties.front() ? "wins   " : "loses  ";
            group.details.push_back({verdict + party.description(), party.reason});
        }
    if (finding.hasWinner)
        addHarm(group, {&finding});
}

void describeLibraryTwice(FindingGroup& group) {
    const Members classes =
        those(group.findings, [](const Finding* finding) { return is(finding, "duplicate-class"); });
    const Members categories =
        those(group.findings, [](const Finding* finding) { return is(finding, "linked-twice"); });
    const Members conflicts = those(group.findings, isConflict);
    const Finding& first = *group.findings.front();
    const std::string_view images = std::string_view(first.cause).substr(kLibraryTwiceCause.size() + 2);
    const bool differs =
        std::ranges::any_of(conflicts, [](const Finding* finding) { return finding->sameCode != true; });
    group.summary = fmt::format("one library is in each of {}{}", images, differs ? ", in different versions" : "");
    if (!classes.empty())
        group.details.push_back(
            {fmt::format("each defines the same {}: {}", counted(classes.size(), "class"),
                         firstFew(classes | std::views::transform(
                                                [](const Finding* finding) { return displayName(finding->className); }),
                                  kMostNames / 2)),
             "a lookup by name finds those in " + classes.front()->parties.front().entry.image->info().name});
    if (!categories.empty() || !conflicts.empty()) {
        const Finding& contest = *(conflicts.empty() ? categories : conflicts).front();
        group.details.push_back(
            {fmt::format("{} repeated whole, and {} more contested", counted(categories.size(), "category"),
                         counted(conflicts.size(), "method")),
             "the winners are in " + contest.parties.front().entry.image->info().name});
    }
    addHarm(group, conflicts);
    group.advice = "Keep one copy. If one image is a vendor's, use its copy or ask for a build that leaves the library "
                   "out; renaming will not help.";
}

void describeOverlap(FindingGroup& group, const Members& conflicts) {
    const Finding& first = *conflicts.front();
    group.summary = fmt::format("the same categories contest {} of {}", counted(conflicts.size(), "selector"),
                                displayName(first.className));
    if (first.severity == Severity::Error)
        group.summary += ", some with different types";
    group.details.push_back({firstFew(conflicts | std::views::transform([](const Finding* finding) {
                                          return signOf(finding->side) + finding->selector;
                                      }),
                                      kMostNames)});
    for (Party party : first.parties) {
        party.entry.method.selector = {};
        party.source.line = 0;
        group.details.push_back(
            {(group.details.size() == 1 ? "wins   " : "loses  ") + party.description(), party.reason});
    }
    addHarm(group, conflicts);
}

void describeMany(FindingGroup& group) {
    const Finding& first = *group.findings.front();
    group.summary = fmt::format("{}, and {} more like it from {}", first.summary, group.findings.size() - 1,
                                llvm::StringRef(first.cause).split(": ").second.str());
    group.details.push_back({firstFew(group.findings | std::views::transform([](const Finding* finding) {
                                          return finding->selector.empty()
                                                     ? implementationName(finding->className, finding->subject)
                                                     : finding->selector;
                                      }),
                                      kMostNames)});
}

FindingGroup groupOf(Members members) {
    FindingGroup group{.findings = std::move(members)};
    // A note that the OS may change a winner only adds to the conflict.
    const Members shown = those(group.findings, [](const Finding* finding) {
        return !is(finding, "os-dependent-winner") || finding->severity > Severity::Note;
    });
    const Finding& first = *group.findings.front();
    const Members conflicts = those(shown, isConflict);
    group.severity = first.severity;
    group.advice = first.rule->advice;
    llvm::SetVector<llvm::StringRef> rules;
    for (const Finding* finding : group.findings)
        rules.insert(finding->rule->name);
    group.label = llvm::join(rules, ", ");

    const bool isLibraryTwice = first.cause.starts_with(kLibraryTwiceCause);
    const bool hasOneConflict = first.cause.starts_with(kOverlapCause) && !shown.empty() && conflicts.size() <= 1;
    if (shown.size() == 1 || group.findings.size() == 1 || hasOneConflict)
        describeOne(group, first);
    else if (isLibraryTwice)
        describeLibraryTwice(group);
    else if (conflicts.size() > 1)
        describeOverlap(group, conflicts);
    else
        describeMany(group);
    const auto isOSError = [](const Finding* finding) { return is(finding, "os-dependent-winner"); };
    if (group.findings.size() > 1 && std::ranges::any_of(group.findings, isOSError) &&
        !is(&first, "os-dependent-winner"))
        group.details.push_back({"on an older OS, another may win", "--verbose says on which"});
    return group;
}

} // namespace

std::vector<FindingGroup> groupFindings(std::span<const Finding> findings, bool byCause) {
    std::vector<Members> members;
    llvm::DenseMap<llvm::StringRef, std::size_t> places;
    for (const Finding& finding : findings) {
        const std::size_t place =
            byCause ? places.try_emplace(finding.cause, members.size()).first->second : members.size();
        members.resize(std::max(members.size(), place + 1));
        members[place].push_back(&finding);
    }
    std::ranges::stable_sort(members, std::greater(), [](const Members& group) {
        return std::pair(group.front()->severity > Severity::Note, involvesTheApp(group.front()));
    });
    return parallelCollect<FindingGroup>(members.size(), 256, [&](std::size_t index, auto& groups) {
        groups.push_back(groupOf(std::move(members[index])));
    });
}

std::string tally(std::span<const Finding> findings) {
    std::vector<std::string> parts;
    for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note})
        if (const auto count = static_cast<std::size_t>(std::ranges::count(findings, severity, &Finding::severity));
            count > 0)
            parts.push_back(counted(count, nameOf(severity)));
    return parts.empty() ? "No findings" : joined(parts);
}

} // namespace catscan
