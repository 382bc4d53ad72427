// What runs at launch, in what order, and what it hooks.
#include "diff/diff_parts.h"
#include "diff/matching.h"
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

Matching<LoadBehaviour> matchLoads(const std::vector<LoadBehaviour>& before, const std::vector<LoadBehaviour>& after) {
    Matching<LoadBehaviour> matching(before, after);
    matching.pairBy([](const LoadBehaviour& load) {
        return std::tie(load.className, load.provider.image, load.provider.category, load.provider.code);
    });
    matching.pairBy([](const LoadBehaviour& load) {
        return std::tie(load.className, load.provider.image, load.provider.category);
    });
    matching.pairBy([](const LoadBehaviour& load) { return std::tie(load.className, load.provider.category); });
    matching.pairBy([](const LoadBehaviour& load) { return std::tie(load.className, load.provider.code); },
                    [](const LoadBehaviour& old, const LoadBehaviour&) { return old.provider.code != 0; });
    // A class's only +load is the same one whatever its category is called.
    ViewMap<std::array<std::size_t, 2>> counts;
    for (const LoadBehaviour& load : before)
        ++counts[load.className][0];
    for (const LoadBehaviour& load : after)
        ++counts[load.className][1];
    matching.pairBy([](const LoadBehaviour& load) { return load.className; },
                    [&](const LoadBehaviour& old, const LoadBehaviour& now) {
                        return counts[old.className] == std::array<std::size_t, 2>{1, 1} ||
                               (old.provider.image == now.provider.image &&
                                (isNameless(old.provider) || isNameless(now.provider)));
                    });
    return matching;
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
    const Matching<LoadBehaviour> matching = matchLoads(before, after);
    const std::vector<std::size_t>& matches = matching.partners();
    const std::vector<bool> stayed = longestOrderedRun(matches);
    const auto placeOf = [](const std::vector<LoadBehaviour>& loads, std::size_t index) {
        return index == 0 ? "first" : "after " + nameOf(loads[index - 1]);
    };

    for (std::size_t index = 0; index < after.size(); ++index) {
        if (matches[index] == kUnmatched) {
            found.changes.push_back(
                changeFor(Kind::LoadAdded, after[index], pair.after, "is new, and runs " + placeOf(after, index)));
            continue;
        }

        if (!stayed[index])
            found.changes.push_back(changeFor(
                Kind::LoadMoved, after[index], pair.after,
                fmt::format("now runs {}; it ran {}", placeOf(after, index), placeOf(before, matches[index]))));
    }
    for (const LoadBehaviour* load : matching.removed())
        found.changes.push_back(changeFor(Kind::LoadRemoved, *load, pair.before, "no longer runs"));
}

void compareInitializers(const ProcessPair& pair, Differences& found) {
    if (!pair.before.initializers || !pair.after.initializers)
        return;
    using Item = InitializerBehaviour;
    Matching<Item> matching(*pair.before.initializers, *pair.after.initializers);
    matching.pairBy([](const Item& item) { return std::tie(item.name, item.provider.code); },
                    [](const Item& old, const Item&) { return !old.name.empty() || old.provider.code != 0; });
    matching.pairBy([](const Item& item) { return item.name; },
                    [](const Item& old, const Item&) { return !old.name.empty(); });
    matching.pairBy([](const Item& item) { return item.provider.code; },
                    [](const Item& old, const Item&) { return old.provider.code != 0; });
    // Without a name, one that was edited cannot be told from another.
    const auto eitherIsNameless = [](const Item& old, const Item& now) { return old.name.empty() || now.name.empty(); };
    matching.pairBy([](const Item& item) { return item.provider.image; }, eitherIsNameless);

    const auto report = [&](Kind kind, const Item& item, const ProcessBehaviour& process, std::string_view what) {
        const std::string image(process.nameOfImage(item.provider.image));
        found.changes.push_back(
            {.kind = kind,
             .image = image,
             .message = fmt::format("{} in {} {}",
                                    item.name.empty() ? "an initializer" : fmt::format("the initializer {}", item.name),
                                    image, what)});
    };
    for (const Item* item : matching.added())
        report(Kind::InitializerAdded, *item, pair.after, "is new");
    for (const Item* item : matching.removed())
        report(Kind::InitializerRemoved, *item, pair.before, "no longer runs");
}

void compareSwizzles(const ProcessPair& pair, Differences& found) {
    if (!pair.before.swizzles || !pair.after.swizzles)
        return;
    using Item = SwizzleBehaviour;
    const std::vector<Item>& after = *pair.after.swizzles;
    Matching<Item> matching(*pair.before.swizzles, after);
    matching.pairBy([](const Item& item) {
        return std::tuple(item.key(), item.provider.image, item.provider.category, item.provider.code);
    });
    matching.pairBy(
        [](const Item& item) { return std::tuple(item.key(), item.provider.image, item.provider.category); });
    matching.pairBy([](const Item& item) { return item.key(); },
                    [](const Item& old, const Item& now) {
                        const Provider& a = old.provider;
                        const Provider& b = now.provider;
                        return a.image == b.image || (a.code != 0 && a.code == b.code) ||
                               (!a.category.empty() && a.category == b.category) ||
                               (!old.by.empty() && old.by == now.by);
                    });

    const auto report = [&](Kind kind, const Item& item, const ProcessBehaviour& process, std::string_view what) {
        const std::string image(process.nameOfImage(item.provider.image));
        const Swizzle swizzle{.className = item.className,
                              .side = item.className.empty() ? std::nullopt : std::optional(item.side),
                              .selector = item.selector};
        found.changes.push_back(
            {.kind = kind,
             .className = std::string(item.className),
             .selector = std::string(item.selector),
             .side = item.side,
             .image = image,
             .message = fmt::format("{} is {} {} by {}{}{}", swizzle.target(), what,
                                    item.when == Swizzle::When::Launch ? "at launch" : "after launch", item.by,
                                    item.by.empty() ? "" : " in ", image),
             .isOnSystemClass =
                 !item.className.empty() && std::ranges::none_of(process.classes, [&](const ClassIdentity& cls) {
                     return cls.name == item.className && !cls.image.empty();
                 })});
    };
    for (const Item* item : matching.added())
        report(Kind::SwizzleAdded, *item, pair.after, "now hooked");
    for (const Item* item : matching.removed())
        report(Kind::SwizzleRemoved, *item, pair.before, "no longer hooked");
    // The hook that is installed last runs first.
    std::map<decltype(after.front().key()), std::size_t> latest;
    for (std::size_t index = 0; index < after.size(); ++index) {
        const std::size_t old = matching.partners()[index];
        if (old == kUnmatched || after[index].when != Swizzle::When::Launch)
            continue;
        if (const auto [known, isNew] = latest.try_emplace(after[index].key(), old);
            std::exchange(known->second, std::max(known->second, old)) > old)
            report(Kind::SwizzleMoved, after[index], pair.after, "hooked later than before, over another hook,");
    }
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
