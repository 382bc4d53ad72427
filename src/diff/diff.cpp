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
    NoProcess() {
        initializers.emplace();
        swizzles.emplace();
    }
    [[nodiscard]] std::optional<std::vector<std::string_view>>
    selectorsReferredToBy(std::string_view /*role*/) const override {
        return std::nullopt;
    }
    [[nodiscard]] std::vector<MethodBehaviour> methodsOf(std::size_t /*index*/) const override { return {}; }
};

/// An architecture and, where builds have several, a platform.
using Slice = std::pair<std::string_view, std::string_view>;
using Slices = std::map<Slice, Processes>;

bool isChosen(const ProcessBehaviour& process, std::string_view arch) {
    return arch.empty() || arch == "all" || process.arch == arch;
}

/// A snapshot that records no platform was taken of the one that is chosen by default, which is listed first.
std::string_view platformOf(const ProcessBehaviour& process, const Snapshot& other) {
    if (!process.platform.empty())
        return process.platform;
    for (const auto& candidate : other.processes())
        if (candidate->arch == process.arch && candidate->os == process.os)
            return candidate->platform;
    return other.processes().empty() ? "" : other.processes().front()->platform;
}

bool hasSeveralPlatforms(const Snapshot& snapshot) {
    return std::ranges::any_of(snapshot.processes(), [&](const auto& process) {
        return process->platform != snapshot.processes().front()->platform;
    });
}

Slices slicesOf(const Snapshot& snapshot, const Snapshot& other, std::string_view arch) {
    const bool byPlatform = hasSeveralPlatforms(snapshot) || hasSeveralPlatforms(other);
    Slices slices;
    for (const auto& process : snapshot.processes())
        if (isChosen(*process, arch))
            slices[{process->arch, byPlatform ? platformOf(*process, other) : ""}].push_back(process.get());
    return slices;
}

std::string nameOf(const Slice& slice) {
    return slice.second.empty() ? std::string(slice.first) : fmt::format("{} {}", slice.second, slice.first);
}

template <typename List, typename Item>
void addOnce(List& list, const Item& item) {
    if (!item.empty() && std::ranges::count(list, item) == 0)
        list.emplace_back(item);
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

constexpr unsigned kMostCompared = 64;

/// Sorts the changes, and makes one of those that several slices or processes share.
std::vector<Change> mergeShared(std::vector<Change> changes) {
    const auto keyOf = [](const Change& change) {
        return std::tie(change.kind, change.className, change.side, change.selector, change.category, change.image);
    };
    std::ranges::stable_sort(changes, {}, keyOf);
    std::vector<Change> merged;
    for (Change& change : changes) {
        // Its message may differ between slices, but two in one slice are two changes.
        auto same = merged.rbegin();
        const auto isRepeat = [&](const Change& other) {
            return other.message == change.message || (change.kind <= Change::Kind::ImageOrderChanged &&
                                                       std::ranges::count(other.archs, change.archs.front()) == 0);
        };
        for (unsigned tried = 1; same != merged.rend() && (keyOf(*same) != keyOf(change) || !isRepeat(*same)); ++tried)
            same = keyOf(*same) == keyOf(change) && tried < kMostCompared ? same + 1 : merged.rend();
        if (same == merged.rend()) {
            merged.push_back(std::move(change));
            continue;
        }
        same->changesBehaviour |= change.changesBehaviour;
        addOnce(same->archs, change.archs.front());
        for (const std::string& platform : change.platforms)
            addOnce(same->platforms, platform);
    }
    std::ranges::stable_partition(merged, &Change::changesBehaviour);
    return merged;
}

void describeUnknowns(const std::vector<Unknown>& unknowns, const Filter& filter, std::vector<std::string>& into) {
    constexpr std::size_t kMostNamed = 5;
    constexpr std::array kQuestions{
        "nothing that was recorded tells the rivals apart, so it is unknown whether the winner changed for",
        "a build is stripped, so it is unknown whether a merged category's method is the one that now overrides or is "
        "uncovered for"};
    std::array<std::set<std::string_view>, kQuestions.size()> messages;
    for (const Unknown& unknown : unknowns)
        if (passes(unknown.about, filter))
            messages[static_cast<std::size_t>(unknown.question)].insert(unknown.about.message);
    for (std::size_t question = 0; question < messages.size(); ++question)
        if (!messages[question].empty())
            into.push_back(fmt::format("{} {}", kQuestions[question], firstFew(messages[question], kMostNamed)));
}

void compareProcesses(const ProcessPair& pair, const Slice& slice, Differences& found, Diff& result) {
    const std::size_t first = found.changes.size();
    for (const auto compare : {compareClasses, compareLoads, compareInitializers, compareSwizzles, compareImageOrder})
        compare(pair, found);
    for (Change& change : std::span(found.changes).subspan(first)) {
        change.archs = {std::string(slice.first)};
        addOnce(change.platforms, slice.second);
        if (change.cause.empty())
            change.cause = change.message;
    }
    if (pair.before.os != pair.after.os && !pair.before.os.empty() && !pair.after.os.empty())
        result.unknowns.push_back(fmt::format("{} ({}) is compared across releases: {} before, {} after",
                                              pair.after.name, nameOf(slice), pair.before.os, pair.after.os));
    if (!pair.before.swizzles || !pair.after.swizzles)
        addOnce(
            result.unknowns,
            std::string_view(
                "a snapshot of version 1 has no initializers or swizzles, so those were not compared; take it again"));
    for (const ProcessBehaviour* process : {&pair.before, &pair.after}) {
        for (const std::string& gap : process->gaps)
            addOnce(result.unknowns, gap);
        for (const std::string& assumption : process->assumptions)
            addOnce(result.assumptions, assumption);
    }
}

} // namespace

std::string_view nameOf(Change::Kind kind) {
    constexpr std::array kNames{"winner-changed",      "category-removed",   "method-removed",  "load-removed",
                                "load-moved",          "load-added",         "category-added",  "method-added",
                                "image-order-changed", "swizzle-added",      "swizzle-removed", "swizzle-moved",
                                "initializer-added",   "initializer-removed"};
    return kNames[static_cast<std::size_t>(kind)];
}

bool Diff::changesBehaviour() const {
    return std::ranges::any_of(changes, &Change::changesBehaviour);
}

Diff diff(const Snapshot& before, const Snapshot& after, const Filter& filter, std::string_view arch) {
    const Slices oldSlices = slicesOf(before, after, arch);
    const Slices newSlices = slicesOf(after, before, arch);
    Diff result;
    Differences found;
    for (const auto& [slice, oldProcesses] : oldSlices) {
        if (!newSlices.contains(slice)) {
            result.unknowns.push_back(
                fmt::format("the {} slice is only in the old build, and was not compared", nameOf(slice)));
            continue;
        }
        addOnce(result.archs, slice.first);
        addOnce(result.platforms, slice.second);
        for (const ProcessPair& pair : pairProcesses(oldProcesses, newSlices.at(slice)))
            compareProcesses(pair, slice, found, result);
    }
    if (result.archs.empty()) {
        const auto listed = [](const Slices& slices) {
            return slices.empty() ? "none"
                                  : joined(slices | std::views::keys |
                                           std::views::transform([](const Slice& slice) { return nameOf(slice); }));
        };
        throw Error(fmt::format("the two builds have no architecture in common: the old has {}, the new has {}",
                                listed(oldSlices), listed(newSlices)));
    }
    std::vector<std::string> onlyNew;
    for (const Slice& slice : newSlices | std::views::keys)
        if (!oldSlices.contains(slice))
            onlyNew.push_back(nameOf(slice));
    if (!onlyNew.empty())
        result.unknowns.push_back(
            fmt::format("the {} slice is only in the new build, and was not compared", joined(onlyNew)));
    std::erase_if(found.changes, [&](const Change& change) { return !passes(change, filter); });
    result.changes = mergeShared(std::move(found.changes));
    describeUnknowns(found.unknowns, filter, result.unknowns);
    return result;
}

} // namespace catscan
