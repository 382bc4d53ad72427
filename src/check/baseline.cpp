#include "check/rules.h"
#include "check/stored_json.h"
#include "input/file_contents.h"
#include "support/format.h"

#include <catscan/baseline.h>

#include <algorithm>
#include <map>
#include <set>

namespace catscan {
namespace {

using Entry = Baseline::Entry;

constexpr unsigned kVersion = 1;

/// The names in providers, as they come back from a file.
using StoredNames = std::set<std::string>;

Entry entryFor(const Finding& finding, StoredNames& names) {
    Entry entry{std::string(finding.rule->name), finding.severity, asUtf8(finding.className),
                finding.selector.empty() ? "" : signOf(finding.side) + asUtf8(finding.selector),
                asUtf8(finding.subject)};
    for (const std::string& method : finding.methods)
        entry.methods.push_back(asUtf8(method));
    for (const Party& party : finding.hasWinner ? finding.parties : std::span<const Party>())
        entry.providers.push_back({*names.insert(asUtf8(party.provider.image)).first,
                                   *names.insert(asUtf8(party.provider.category)).first,
                                   *names.insert(asUtf8(party.provider.types)).first, party.provider.evidence});
    return entry;
}

bool isConflict(const Entry& entry) {
    return entry.rule == "category-conflict" || entry.rule == "replaces-own-method" || entry.rule == "linked-twice";
}

bool isNamed(const Entry& entry) {
    return std::ranges::all_of(
        entry.providers, [](const Provider& provider) { return provider.evidence == Provider::Evidence::Confirmed; });
}

/// Without symbols, the three conflict rules cannot be told apart, so each then stands for the others.
bool isAboutTheSame(const Entry& stored, const Entry& found) {
    if (stored.rule == found.rule)
        return stored.method == found.method && stored.subject == found.subject;
    return isConflict(stored) && isConflict(found) && !(isNamed(stored) && isNamed(found));
}

/// The methods that an entry is about, or an empty one if it is about none.
std::span<const std::string> methodsOf(const Entry& entry) {
    return entry.methods.empty() ? std::span(&entry.method, 1) : entry.methods;
}

class EntryIndex {
public:
    explicit EntryIndex(const std::vector<Entry>& entries) {
        for (const Entry& entry : entries)
            for (const std::string& method : methodsOf(entry))
                entries_[keyOf(entry, method)].push_back(&entry);
    }

    [[nodiscard]] std::vector<const Entry*> about(const Entry& found, const std::string& method) const {
        std::vector<const Entry*> same;
        if (const auto candidates = entries_.find(keyOf(found, method)); candidates != entries_.end())
            std::ranges::copy_if(candidates->second, std::back_inserter(same),
                                 [&](const Entry* stored) { return isAboutTheSame(*stored, found); });
        return same;
    }

private:
    using Key = std::pair<std::string_view, std::string_view>;
    static Key keyOf(const Entry& entry, const std::string& method) {
        return {entry.className, method.empty() ? entry.subject : method};
    }

    std::map<Key, std::vector<const Entry*>> entries_;
};

/// Whether this run would have found it. Entries do not record every image's name, so `--image` leaves all in doubt.
bool wasChecked(const Entry& entry, const CheckOptions& options, const CheckResult& result) {
    const bool hasSystem =
        std::ranges::any_of(result.processes, [](const auto& process) { return process->hasSystemImages(); });
    return options.isEnabled(entry.rule) && options.filter.images.empty() &&
           options.filter.passes(entry.className, Side::Instance, {}, methodsOf(entry)) &&
           (entry.rule != "dropped-category" || !options.linkedFrom.empty()) &&
           (entry.rule != "replaces-system-method" || hasSystem);
}

Entry readEntry(const Stored& stored) {
    stored.allowOnly({"rule", "severity", "class", "method", "subject", "methods", "winner", "over", "reason"});
    Entry entry{.rule = std::string(stored["rule"].string()),
                .className = std::string(stored.text("class")),
                .method = std::string(stored.text("method")),
                .subject = std::string(stored.text("subject")),
                .reason = std::string(stored.text("reason"))};
    if (std::ranges::count(rules(), entry.rule, &Rule::name) == 0)
        stored["rule"].fail(formatted("is \"{}\", which is not a rule", entry.rule));
    constexpr std::array kSeverities{Severity::Note, Severity::Warning, Severity::Error};
    const auto severity =
        std::ranges::find(kSeverities, stored["severity"].string(), [](Severity value) { return nameOf(value); });
    if (severity == kSeverities.end())
        stored["severity"].fail("must be note, warning or error");
    entry.severity = *severity;
    for (const std::string_view method : stored.strings("methods"))
        entry.methods.emplace_back(method);
    for (const std::string& method : methodsOf(entry))
        if (!method.empty() || !entry.methods.empty())
            readSignedSelector(stored, method);
    if (const auto winner = stored.find("winner")) {
        entry.providers.push_back(readProvider(*winner));
        for (const Stored& loser : stored.items("over"))
            entry.providers.push_back(readProvider(loser));
    }
    return entry;
}

void writeEntry(Json& json, const Entry& entry) {
    constexpr std::size_t kIndent = 6;
    json.line(4)
        .beginObject()
        .line(kIndent)
        .key("rule")
        .string(entry.rule)
        .line(kIndent)
        .key("severity")
        .string(nameOf(entry.severity));
    if (!entry.className.empty())
        json.line(kIndent).key("class").string(entry.className);
    if (!entry.method.empty())
        json.line(kIndent).key("method").string(entry.method);
    if (!entry.subject.empty())
        json.line(kIndent).key("subject").string(entry.subject);
    if (!entry.methods.empty())
        json.line(kIndent).key("methods").strings(entry.methods);
    if (!entry.providers.empty()) {
        const bool withTypes = anyTypesDiffer(entry.providers);
        writeProvider(json.line(kIndent).key("winner"), entry.providers.front(), withTypes);
        json.line(kIndent).key("over").array(entry.providers | std::views::drop(1),
                                             [&](const Provider& loser) { writeProvider(json, loser, withTypes); });
    }
    json.line(kIndent).key("reason").string(entry.reason).lineBeforeEnd(4).endObject();
}

} // namespace

std::string Entry::description() const {
    const std::string name = displayName(className);
    return formatted("{} {}", rule,
                     !method.empty()     ? formatted("{}[{} {}]", method[0], name, method.substr(1))
                     : className.empty() ? subject
                                         : implementationName(className, subject));
}

Baseline Baseline::read(const std::string& path) {
    const Stored top = Stored::parse(readTextFile(path).bytes.view(), path, "baseline", kVersion);
    top.allowOnly({"format", "version", "accepted"});
    static_cast<void>(top["accepted"]);
    Baseline baseline;
    baseline.owners_.push_back(top.owner());
    for (const Stored& stored : top.items("accepted"))
        baseline.entries_.push_back(readEntry(stored));
    return baseline;
}

Baseline::Outcome Baseline::apply(CheckResult& result, const CheckOptions& options) const {
    Outcome outcome;
    const EntryIndex index(entries_);
    std::set<const Entry*> used;
    std::vector<Finding> remaining;
    StoredNames names;
    for (Finding& finding : result.findings) {
        const Entry found = entryFor(finding, names);
        bool accepted = true;
        bool verified = true;
        std::string remark;
        for (const std::string& method : methodsOf(found)) {
            bool covered = method == "+load" && found.methods.size() > 1; // No conflict stands for it.
            for (const Entry* stored : index.about(found, method)) {
                used.insert(stored);
                const WinnerComparison winners = compareWinners(stored->providers, found.providers);
                // Where no name shows who wins, one more rival is the only sign that a new one may.
                const bool grew = winners == WinnerComparison::Unknowable && !isNamed(*stored) &&
                                  found.providers.size() > stored->providers.size();
                if (winners == WinnerComparison::Changed && !stored->providers.empty())
                    remark = formatted(
                        " (the baseline accepted {} as the winner)",
                        describe(found.className, stored->providers.front(), stored->providers.front().image));
                if (winners != WinnerComparison::Changed && !grew && found.severity <= stored->severity) {
                    covered = true;
                    verified &= winners == WinnerComparison::Same;
                }
            }
            accepted &= covered;
        }
        outcome.accepted += accepted ? 1 : 0;
        outcome.unverified += accepted && !verified ? 1 : 0;
        if (!accepted) {
            finding.summary += remark;
            remaining.push_back(std::move(finding));
        }
    }
    result.findings = std::move(remaining);
    for (const Entry& entry : entries_)
        if (!used.contains(&entry) && wasChecked(entry, options, result))
            outcome.stale.push_back(&entry);
    return outcome;
}

Baseline Baseline::accepting(const CheckResult& result, const CheckOptions& options, const Baseline& previous) {
    Baseline baseline;
    baseline.owners_ = previous.owners_;
    const auto names = std::make_shared<StoredNames>();
    baseline.owners_.push_back(names);
    const EntryIndex index(previous.entries_);
    std::set<const Entry*> replaced;
    for (const Finding& finding : result.findings) {
        Entry entry = entryFor(finding, *names);
        std::vector<const Entry*> same;
        for (const std::string& method : methodsOf(entry))
            llvm::append_range(same, index.about(entry, method));
        replaced.insert(same.begin(), same.end());
        // The closest entry with a reason gives it.
        const auto closeness = [&](const Entry* old) {
            return std::tuple(!old->reason.empty(), old->rule == entry.rule,
                              compareWinners(old->providers, entry.providers) == WinnerComparison::Same);
        };
        if (!same.empty())
            entry.reason = std::ranges::max(same, {}, closeness)->reason;
        baseline.entries_.push_back(std::move(entry));
    }
    for (const Entry& entry : previous.entries_)
        if (!replaced.contains(&entry) && !wasChecked(entry, options, result))
            baseline.entries_.push_back(entry);
    std::ranges::stable_sort(baseline.entries_, {}, [](const Entry& entry) {
        return std::tie(entry.className, entry.method, entry.subject, entry.rule);
    });
    return baseline;
}

std::string Baseline::text() const {
    Buffer buffer;
    Json json(buffer);
    json.beginObject().line(2).key("format").string("catscan-baseline").line(2).key("version").number(kVersion);
    json.line(2).key("accepted").beginArray();
    for (const Entry& entry : entries_)
        writeEntry(json, entry);
    json.lineBeforeEnd(2).endArray().lineBeforeEnd().endObject().lineBeforeEnd();
    return std::string(buffer.view());
}

} // namespace catscan
