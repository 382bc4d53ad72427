#include "diff/diff_parts.h"
#include "support/format.h"

#include <algorithm>
#include <map>
#include <set>

namespace catscan {
namespace {

using Processes = std::vector<const ProcessBehaviour*>;

/// Stands in for a process that only the other side has.
struct NoProcess final : ProcessBehaviour {
    [[nodiscard]] std::vector<MethodBehaviour> methodsOf(std::size_t /*index*/) const override { return {}; }
};

std::map<std::string_view, Processes> byArch(const Snapshot& snapshot, std::string_view only) {
    std::map<std::string_view, Processes> groups;
    for (const auto& process : snapshot.processes())
        if (only.empty() || only == "all" || process->arch == only)
            groups[process->arch].push_back(process.get());
    return groups;
}

/// Processes are paired by name, and then the first ones, which are the main executables, whatever they are called.
std::vector<ProcessPair> pairProcesses(const Processes& before, const Processes& after) {
    static const NoProcess kNone;
    Processes unpaired = before; // Null once it is paired.
    std::vector<const ProcessBehaviour*> partners(after.size(), &kNone);
    std::multimap<std::string_view, std::size_t> byName;
    for (std::size_t index = 0; index < before.size(); ++index)
        byName.emplace(before[index]->name, index);
    for (std::size_t index = 0; index < after.size(); ++index)
        if (const auto old = byName.lower_bound(after[index]->name);
            old != byName.end() && old->first == after[index]->name)
            partners[index] = std::exchange(unpaired[byName.extract(old).mapped()], nullptr);
    if (partners.front() == &kNone && unpaired.front() != nullptr)
        partners.front() = std::exchange(unpaired.front(), nullptr);
    std::erase(unpaired, nullptr);

    std::vector<ProcessPair> pairs;
    pairs.reserve(after.size() + unpaired.size());
    for (std::size_t index = 0; index < after.size(); ++index)
        pairs.push_back({*partners[index], *after[index]});
    for (const ProcessBehaviour* old : unpaired)
        pairs.push_back({*old, kNone});
    return pairs;
}

bool passes(const Change& change, const Filter& filter) {
    return filter.passes(change.className, change.side, change.selector, change.methods) &&
           (filter.passesImage(change.image) || (!change.otherImage.empty() && filter.passesImage(change.otherImage)));
}

/// Sorts the changes, and makes one of those that several slices or processes share.
std::vector<Change> mergeShared(std::vector<Change> changes) {
    const auto keyOf = [](const Change& change) {
        return std::tie(change.kind, change.className, change.side, change.selector, change.category, change.image);
    };
    std::ranges::stable_sort(changes, {}, keyOf);
    std::vector<Change> merged;
    for (Change& change : changes) {
        const bool isNewSlice = !merged.empty() && std::ranges::count(merged.back().archs, change.archs.front()) == 0;
        if (merged.empty() || keyOf(merged.back()) != keyOf(change) ||
            (!isNewSlice && merged.back().message != change.message)) {
            merged.push_back(std::move(change));
            continue;
        }
        merged.back().changesBehaviour |= change.changesBehaviour;
        if (isNewSlice)
            merged.back().archs.push_back(change.archs.front());
    }
    std::ranges::stable_partition(merged, &Change::changesBehaviour);
    return merged;
}

void describeUnknowns(const std::vector<Unknown>& unknowns, const Filter& filter, std::vector<std::string>& into) {
    constexpr std::size_t kMostNamed = 5;
    constexpr std::string_view kStripped = "a side is stripped";
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kQuestions{
        {{kStripped, "the winner changed for"},
         {kStripped, "a merged category is what now hides the inherited method for"},
         {kStripped, "another merged category now supplies"},
         {"a class is over the limit of 256 superclasses", "an inherited method is now hidden by"}}};
    std::array<std::set<std::string_view>, kQuestions.size()> messages;
    for (const Unknown& unknown : unknowns)
        if (passes(unknown.about, filter))
            messages[static_cast<std::size_t>(unknown.question)].insert(unknown.about.message);
    for (std::size_t question = 0; question < messages.size(); ++question)
        if (const std::size_t count = messages[question].size(); count > 0)
            into.push_back(fmt::format("{}, so it is unknown whether {} {}{}", kQuestions[question].first,
                                       kQuestions[question].second,
                                       joined(messages[question] | std::views::take(kMostNamed)),
                                       count > kMostNamed ? fmt::format(" and {} more", count - kMostNamed) : ""));
}

} // namespace

std::string_view nameOf(Change::Kind kind) {
    constexpr std::array kNames{"winner-changed", "category-removed", "method-removed",
                                "load-removed",   "load-moved",       "load-added",
                                "category-added", "method-added",     "image-order-changed"};
    return kNames[static_cast<std::size_t>(kind)];
}

bool Diff::changesBehaviour() const {
    return std::ranges::any_of(changes, &Change::changesBehaviour);
}

Diff diff(const Snapshot& before, const Snapshot& after, const Filter& filter, std::string_view arch) {
    const auto oldArchs = byArch(before, arch);
    const auto newArchs = byArch(after, arch);
    Diff result;
    Differences found;

    for (const auto& [name, oldProcesses] : oldArchs) {
        if (!newArchs.contains(name)) {
            result.unknowns.push_back(fmt::format("the {} slice is only in the old build, and was not compared", name));
            continue;
        }
        result.archs.emplace_back(name);
        const std::size_t first = found.changes.size();
        for (const ProcessPair& pair : pairProcesses(oldProcesses, newArchs.at(name))) {
            compareClasses(pair, found);
            compareLoads(pair, found);
            compareImageOrder(pair, found);
            if (pair.before.os != pair.after.os && !pair.before.os.empty() && !pair.after.os.empty())
                result.unknowns.push_back(fmt::format("{} ({}) is compared across releases: {} before, {} after",
                                                      pair.after.name, name, pair.before.os, pair.after.os));
        }
        for (Change& change : std::span(found.changes).subspan(first))
            change.archs = {std::string(name)};
    }
    if (result.archs.empty()) {
        const auto listed = [](const auto& archs) { return archs.empty() ? "none" : joined(archs | std::views::keys); };
        throw Error(fmt::format("the two builds have no architecture in common: the old has {}, the new has {}",
                                listed(oldArchs), listed(newArchs)));
    }
    for (const std::string_view name : newArchs | std::views::keys)
        if (!oldArchs.contains(name))
            result.unknowns.push_back(fmt::format("the {} slice is only in the new build, and was not compared", name));
    std::erase_if(found.changes, [&](const Change& change) { return !passes(change, filter); });
    result.changes = mergeShared(std::move(found.changes));
    describeUnknowns(found.unknowns, filter, result.unknowns);
    return result;
}

} // namespace catscan
