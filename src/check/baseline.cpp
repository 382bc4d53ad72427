// Matches findings with the entries of a baseline.
#include "check/providers.h"
#include "support/format.h"
#include "support/json_writer.h"
#include "support/limits.h"
#include "system/api_table.h"

#include <catscan/baseline.h>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace catscan {
namespace {

using Entry = Baseline::Entry;
using Entries = std::vector<const Entry*>;

/// The names in providers, as they come back from a file.
using StoredNames = std::set<std::string>;

/// One for each finding, with every slice and process that it is in.
std::vector<Entry> entriesFor(const CheckResult& result, StoredNames& names) {
    const auto stored = [&](std::string_view name) -> std::string_view { return *names.insert(asUtf8(name)).first; };
    std::vector<Entry> entries;
    for (const Finding& finding : result.findings) {
        Entry& entry = entries.emplace_back(Entry{
            std::string(finding.rule->name), finding.severity, asUtf8(finding.className),
            finding.selector.empty() ? "" : signOf(finding.side) + asUtf8(finding.selector), asUtf8(finding.subject)});
        std::ranges::transform(finding.methods, std::back_inserter(entry.methods), asUtf8);
        std::ranges::transform(finding.archs, std::back_inserter(entry.archs), asUtf8);
        std::ranges::transform(finding.processes, std::back_inserter(entry.processes), asUtf8);
        if (!finding.hasWinner)
            continue;
        for (const Party& party : finding.parties) {
            Provider& provider = entry.providers.emplace_back(party.provider);
            for (std::string_view* name : {&provider.image, &provider.category, &provider.types, &provider.object})
                *name = stored(*name);
        }
    }
    return entries;
}

bool isConflict(const Entry& entry) {
    return entry.rule == "category-conflict" || entry.rule == "replaces-own-method" || entry.rule == "linked-twice";
}

bool isNamed(const Entry& entry) {
    return std::ranges::all_of(
        entry.providers, [](const Provider& provider) { return provider.evidence == Provider::Evidence::Confirmed; });
}

bool hasSameRule(const Entry& a, const Entry& b) {
    return a.rule == b.rule && a.method == b.method && a.subject == b.subject;
}

/// Without symbols, the three conflict rules cannot be told apart, so each then stands for the others.
bool isAboutTheSame(const Entry& stored, const Entry& found) {
    return hasSameRule(stored, found) ||
           (isConflict(stored) && isConflict(found) && !(isNamed(stored) && isNamed(found)));
}

/// One slice of one process.
struct Place {
    std::string_view arch;
    std::string_view process;
};

/// The entries that apply to a place: those that list it or, if none does, all.
Entries narrowedTo(Entries entries, const Place& place) {
    for (const auto& [list, name] :
         {std::pair(&Entry::archs, place.arch), std::pair(&Entry::processes, place.process)}) {
        const auto isElsewhere = [&, list = list, name = name](const Entry* entry) {
            return !(entry->*list).empty() && !llvm::is_contained(entry->*list, name);
        };
        if (!std::ranges::all_of(entries, isElsewhere))
            std::erase_if(entries, isElsewhere);
    }
    return entries;
}

/// How many implementations lose, over all the conflict rules. Stripping does not change that.
std::size_t countLosers(const Entries& entries) {
    std::size_t losers = 0;
    for (const Entry* entry : entries)
        losers += isConflict(*entry) && !entry->providers.empty() ? entry->providers.size() - 1 : 0;
    return losers;
}

/// Whether one of a conflict's losers is none of the implementations that were accepted.
bool hasUnseenLoser(const Entry& found, const Entries& accepted) {
    return std::ranges::any_of(found.providers | std::views::drop(1), [&](const Provider& loser) {
        return std::ranges::none_of(accepted, [&](const Entry* entry) {
            return std::ranges::any_of(entry->providers,
                                       [&](const Provider& known) { return mayBeSame(known, loser); });
        });
    });
}

class EntryIndex {
public:
    explicit EntryIndex(const std::vector<Entry>& entries) {
        for (const Entry& entry : entries)
            for (const std::string& method : entry.methodsCovered())
                entries_[keyOf(entry, method)].push_back(&entry);
        // Each is compared with every other on its method.
        for (const auto& [key, rivals] : entries_)
            if (rivals.size() > limits::kFindingsOnOneMethod)
                throw Error(
                    fmt::format("{} of {} {}", key.second, displayName(key.first),
                                limits::over(limits::kFindingsOnOneMethod, "findings on one method in a baseline")));
    }

    /// The entries of any rule on the same class and method.
    [[nodiscard]] Entries on(const Entry& entry, const std::string& method) const {
        const auto found = entries_.find(keyOf(entry, method));
        return found == entries_.end() ? Entries() : found->second;
    }

private:
    using Key = std::pair<std::string_view, std::string_view>;
    static Key keyOf(const Entry& entry, const std::string& method) {
        return {entry.className, method.empty() ? entry.subject : method};
    }

    std::map<Key, Entries> entries_;
};

struct Verdict {
    bool accepted = true;
    bool verified = true;               ///< The winner is known to be the accepted one.
    const Entry* otherWinner = nullptr; ///< An entry that accepts another winner.
    bool hasNewLoser = false;
    Entries related;
};

class Matcher {
public:
    Matcher(const std::vector<Entry>& stored, const std::vector<Entry>& found) : stored_(stored), found_(found) {}

    [[nodiscard]] Verdict judge(const Entry& found) const {
        Verdict verdict;
        for (const std::string& method : found.methodsCovered()) {
            Entries related = stored_.on(found, method);
            std::erase_if(related, [&](const Entry* stored) { return !isAboutTheSame(*stored, found); });
            llvm::append_range(verdict.related, related);
            if (method == "+load" &&
                found.methods.size() > 1) // Stripped, it would be no finding, so no entry is needed for it.
                continue;
            for (const std::string& arch : found.archs)
                for (const std::string& process :
                     found.processes.empty() ? std::vector<std::string>(1) : found.processes)
                    verdict.accepted &=
                        isCovered(found, method, narrowedTo(related, {arch, process}), {arch, process}, verdict);
        }
        return verdict;
    }

private:
    bool isCovered(const Entry& found, const std::string& method, const Entries& candidates, const Place& place,
                   Verdict& verdict) const {
        bool covered = false;
        std::optional<bool> hasNoNewRival;
        for (const Entry* stored : candidates) {
            const WinnerComparison winners = compareWinners(stored->providers, found.providers);
            if (winners == WinnerComparison::Changed && !stored->providers.empty())
                verdict.otherWinner = stored;
            if (winners == WinnerComparison::Changed || found.severity > stored->severity)
                continue;
            // Stripping changes which rule a conflict comes under, but not how many implementations lose.
            if (!hasNoNewRival)
                hasNoNewRival = countLosers(narrowedTo(found_.on(found, method), place)) <=
                                countLosers(narrowedTo(stored_.on(found, method), place));
            if (isConflict(found) ? !*hasNoNewRival || hasUnseenLoser(found, stored_.on(found, method))
                                  : found.providers.size() > stored->providers.size()) {
                verdict.hasNewLoser = true;
                continue;
            }
            if (winners == WinnerComparison::Same)
                return true;
            covered = true;
            verdict.verified = false;
        }
        return covered;
    }

    EntryIndex stored_;
    EntryIndex found_;
};

bool isForOtherSlices(const Entry& entry, const CheckResult& result) {
    return !entry.archs.empty() && std::ranges::none_of(result.checked, [&](const CheckedProcess& process) {
        return llvm::is_contained(entry.archs, process.arch);
    });
}

/// Whether this run would have found it. Entries do not record every image's name, so `--image` leaves all in doubt.
bool wasChecked(const Entry& entry, const CheckOptions& options, const CheckResult& result) {
    const bool hasSystem = std::ranges::any_of(result.checked, &CheckedProcess::hasSystemImages);
    return options.isEnabled(entry.rule) && options.filter.images.empty() && !isForOtherSlices(entry, result) &&
           options.filter.passes(entry.className, Side::Instance, {}, entry.methodsCovered()) &&
           (entry.rule != "dropped-category" || !options.linkedFrom.empty()) &&
           (entry.rule != "replaces-system-method" || hasSystem ||
            ApiTable::declaresAnywhere(llvm::StringRef(entry.method).substr(1)));
}

/// The reason of the closest entry that has one.
std::string reasonFor(const Entry& entry, const Entries& related) {
    const auto closeness = [&](const Entry* old) {
        return std::tuple(!old->reason.empty(), old->rule == entry.rule,
                          compareWinners(old->providers, entry.providers) == WinnerComparison::Same);
    };
    return related.empty() ? "" : std::ranges::max(related, {}, closeness)->reason;
}

} // namespace

std::string Entry::description() const {
    const std::string name = displayName(className);
    return fmt::format("{} {}", rule,
                       !method.empty() && className.empty() ? method.substr(1)
                       : !method.empty()   ? fmt::format("{}[{} {}]", method[0], name, method.substr(1))
                       : className.empty() ? subject
                                           : implementationName(className, subject));
}

Baseline::Outcome Baseline::apply(CheckResult& result, const CheckOptions& options) const {
    StoredNames names;
    const std::vector<Entry> found = entriesFor(result, names);
    const Matcher matcher(entries_, found);
    Outcome outcome;
    std::set<const Entry*> used;
    std::vector<Finding> remaining;
    for (std::size_t index = 0; index < found.size(); ++index) {
        const Verdict verdict = matcher.judge(found[index]);
        used.insert(verdict.related.begin(), verdict.related.end());
        if (verdict.accepted) {
            ++outcome.accepted;
            outcome.unverified += verdict.verified ? 0 : 1;
            continue;
        }
        remaining.push_back(std::move(result.findings[index]));
        if (const Entry* other = verdict.otherWinner)
            remaining.back().summary +=
                fmt::format(" (the baseline accepted {} as the winner)",
                            describe(other->className, other->providers.front(), other->providers.front().image));
        else if (verdict.hasNewLoser)
            remaining.back().summary += " (one of the losers is new since the baseline)";
    }
    result.findings = std::move(remaining);
    for (const Entry& entry : entries_)
        if (!used.contains(&entry) && wasChecked(entry, options, result))
            outcome.stale.push_back(&entry);
    return outcome;
}

Baseline Baseline::accepting(const CheckResult& result, const CheckOptions& options, const Baseline& previous) {
    Baseline baseline;
    const auto names = std::make_shared<StoredNames>();
    baseline.owners_ = previous.owners_;
    baseline.owners_.push_back(names);
    const std::vector<Entry> found = entriesFor(result, *names);
    const Matcher matcher(previous.entries_, found);
    const EntryIndex siblings(found);
    std::set<std::string_view> archs;
    for (const CheckedProcess& process : result.checked)
        archs.insert(process.arch);

    std::set<const Entry*> replaced;
    std::set<const Entry*> kept;
    for (const Entry& finding : found) {
        const Verdict verdict = matcher.judge(finding);
        // A stripped build must not erase the winners that one with symbols recorded.
        if (verdict.accepted && (!verdict.verified || !isNamed(finding)) &&
            std::ranges::all_of(verdict.related, [](const Entry* old) { return isNamed(*old); })) {
            kept.insert(verdict.related.begin(), verdict.related.end());
            continue;
        }
        replaced.insert(verdict.related.begin(), verdict.related.end());
        Entry& entry = baseline.entries_.emplace_back(finding);
        entry.reason = reasonFor(entry, verdict.related);
        // Places are recorded only where they tell entries apart, so that renaming an app or adding a slice changes
        // nothing.
        const auto anyOther = [&](const Entries& entries, auto list) {
            return std::ranges::any_of(entries, [&](const Entry* other) {
                return hasSameRule(*other, finding) && !(other->*list).empty() && other->*list != finding.*list;
            });
        };
        if (finding.archs.size() == archs.size() && !anyOther(verdict.related, &Entry::archs))
            entry.archs.clear();
        if (!anyOther(siblings.on(finding, finding.methodsCovered().front()), &Entry::processes))
            entry.processes.clear();
    }
    for (const Entry& entry : previous.entries_)
        if (isForOtherSlices(entry, result) ||
            (!replaced.contains(&entry) && (kept.contains(&entry) || !wasChecked(entry, options, result))))
            baseline.entries_.push_back(entry);
    std::ranges::stable_sort(baseline.entries_, {}, [](const Entry& entry) {
        return std::tie(entry.className, entry.method, entry.subject, entry.rule, entry.archs, entry.processes);
    });
    return baseline;
}

} // namespace catscan
