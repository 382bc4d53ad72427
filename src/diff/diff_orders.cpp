// The order of +load methods, and of images.
#include "diff/diff_parts.h"
#include "support/format.h"

#include <algorithm>
#include <map>
#include <set>

namespace catscan {
namespace {

using Kind = Change::Kind;

constexpr std::size_t kUnmatched = SIZE_MAX;

/// Only a +load that the linker merged into its class can lose its name.
bool isNameless(const Provider& provider) {
    return provider.category.empty() && provider.evidence != Provider::Evidence::Confirmed;
}

/// For each new +load, the position of the old one that it is.
std::vector<std::size_t> matchLoads(const std::vector<LoadBehaviour>& before, const std::vector<LoadBehaviour>& after) {
    std::vector<std::size_t> matches(after.size(), kUnmatched);
    std::vector<bool> taken(before.size());
    for (const bool byName : {true, false}) {
        const auto keyOf = [&](const LoadBehaviour& load) {
            return std::tuple(load.className, load.provider.image, byName ? load.provider.category : "");
        };
        std::multimap<decltype(keyOf(before.front())), std::size_t> open;
        for (std::size_t index = 0; index < before.size(); ++index)
            if (!taken[index])
                open.emplace(keyOf(before[index]), index);
        for (std::size_t index = 0; index < after.size(); ++index) {
            const auto old = open.lower_bound(keyOf(after[index]));
            if (matches[index] != kUnmatched || old == open.end() || old->first != keyOf(after[index]))
                continue;

            if (byName || isNameless(before[old->second].provider) || isNameless(after[index].provider)) {
                taken[matches[index] = old->second] = true;
                open.erase(old);
            }
        }
    }
    return matches;
}

/// Marks a longest run of matches that kept their order. The others are the fewest moves that explain the change.
std::vector<bool> longestOrderedRun(const std::vector<std::size_t>& matches) {
    std::vector<std::size_t> tails;
    std::vector<std::size_t> previous(matches.size(), kUnmatched);
    for (std::size_t index = 0; index < matches.size(); ++index) {
        if (matches[index] == kUnmatched)
            continue;
        const auto place =
            std::ranges::lower_bound(tails, matches[index], {}, [&](std::size_t tail) { return matches[tail]; });
        if (place != tails.begin())
            previous[index] = place[-1];
        if (place == tails.end())
            tails.push_back(index);
        else
            *place = index;
    }
    std::vector<bool> inRun(matches.size());
    for (std::size_t index = tails.empty() ? kUnmatched : tails.back(); index != kUnmatched; index = previous[index])
        inRun[index] = true;
    return inRun;
}

std::string nameOf(const LoadBehaviour& load) {
    return fmt::format("+[{} load]", implementationName(load.className, load.provider.category));
}

Change changeFor(Kind kind, const LoadBehaviour& load, const ProcessBehaviour& process, std::string_view what) {
    const std::string image(process.nameOfImage(load.provider.image));
    return {.kind = kind,
            .className = std::string(load.className),
            .category = std::string(load.provider.category),
            .selector = "load",
            .side = Side::Class,
            .image = image,
            .message = fmt::format("{} in {} {}", nameOf(load), image, what)};
}

} // namespace

void compareLoads(const ProcessPair& pair, Differences& found) {
    const std::vector<LoadBehaviour>& before = pair.before.loads;
    const std::vector<LoadBehaviour>& after = pair.after.loads;
    const std::vector<std::size_t> matches = matchLoads(before, after);
    const std::vector<bool> stayed = longestOrderedRun(matches);
    const auto placeOf = [](const std::vector<LoadBehaviour>& loads, std::size_t index) {
        return index == 0 ? "first" : "after " + nameOf(loads[index - 1]);
    };
    std::vector<bool> kept(before.size());
    for (std::size_t index = 0; index < after.size(); ++index) {
        if (matches[index] == kUnmatched) {
            found.changes.push_back(
                changeFor(Kind::LoadAdded, after[index], pair.after, "is new, and runs " + placeOf(after, index)));
            continue;
        }
        kept[matches[index]] = true;
        if (isNameless(after[index].provider) || isNameless(before[matches[index]].provider)) {
            found.unknowns.push_back(
                {Unknown::Question::Supplier, changeFor(Kind::LoadMoved, after[index], pair.after, "")});
            found.unknowns.back().about.message = nameOf(after[index]);
        }
        if (!stayed[index])
            found.changes.push_back(changeFor(
                Kind::LoadMoved, after[index], pair.after,
                fmt::format("now runs {}; it ran {}", placeOf(after, index), placeOf(before, matches[index]))));
    }
    for (std::size_t index = 0; index < before.size(); ++index)
        if (!kept[index])
            found.changes.push_back(changeFor(Kind::LoadRemoved, before[index], pair.before, "no longer runs"));
}

void compareImageOrder(const ProcessPair& pair, Differences& found) {
    std::map<std::string_view, std::size_t> oldPlaces;
    for (const ProcessBehaviour::ImageName& image : pair.before.images)
        oldPlaces.try_emplace(image.role, oldPlaces.size());
    std::vector<std::size_t> matches;
    matches.reserve(pair.after.images.size());
    for (const ProcessBehaviour::ImageName& image : pair.after.images)
        matches.push_back(oldPlaces.contains(image.role) ? oldPlaces[image.role] : kUnmatched);
    const std::vector<bool> stayed = longestOrderedRun(matches);
    for (std::size_t index = 0; index < matches.size(); ++index)
        if (matches[index] != kUnmatched && !stayed[index])
            found.changes.push_back(
                {.kind = Kind::ImageOrderChanged,
                 .changesBehaviour = false,
                 .image = std::string(pair.after.images[index].name),
                 .message = fmt::format("{} moved from place {} to place {} in the images' priority",
                                        pair.after.images[index].name, matches[index] + 1, index + 1)});
}

} // namespace catscan
