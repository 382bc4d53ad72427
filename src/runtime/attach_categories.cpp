#include "runtime/attach_categories.h"

#include "runtime/realized_class.h"
#include "support/parallel.h"
#include "support/string_map.h"

#include <algorithm>

namespace catscan {
namespace {

template <typename T, typename ListOf, typename Read>
List<Attached<T>> concatenate(llvm::ArrayRef<ListOwner> owners, ListOf listOf, Read read) {
    List<Attached<T>> all;
    for (const ListOwner& from : owners) {
        const List<T> list = read(*from.image, listOf(*from.owner));
        all.complete &= list.complete && listOf(*from.owner);
        for (const T& value : list.entries)
            all.entries.push_back({from, value});
    }
    return all;
}

} // namespace

MethodOrder::MethodOrder(const RuntimeClass& cls, Side side) : side(side) {
    const auto owners = methodListsOf(cls, side);
    lists.resize(owners.size());
    parallelFor(owners.size(), 256, [&](std::size_t index) {
        lists[index] = {owners[index], owners[index].image->methods(*owners[index].owner, side)};
    });
    // A list that repeats a selector is marked as merged.
    if (lists.size() > 1 || (lists.size() == 1 && lists.front().methods.merged))
        findContests();
}

/// getMethodNoSuper_nolock takes the first match in the first list that has one.
void MethodOrder::findContests() {
    llvm::SmallVector<Position, 128> positions;
    for (std::uint32_t list = 0; list < lists.size(); ++list)
        for (std::uint32_t index = 0; index < lists[list].methods.entries.size(); ++index)
            positions.push_back({list, index});
    FirstSeen selectors(positions.size());
    for (const Position position : positions) {
        const Position winner = positions[selectors.add(method(position).selector)];
        if (winner == position || method(position).selector == kUnreadable)
            continue;
        if (contestNumbers_.empty())
            for (const AttachedMethods& list : lists)
                contestNumbers_.emplace_back(list.methods.entries.size());
        std::uint32_t& number = contestNumbers_[winner.list][winner.index];
        if (number == 0) {
            contests.push_back({winner});
            number = static_cast<std::uint32_t>(contests.size());
        }
        contests[number - 1].push_back(position);
        contestNumbers_[position.list][position.index] = number;
    }
}

bool MethodOrder::isComplete() const {
    return std::ranges::all_of(lists, [](const AttachedMethods& list) { return list.methods.complete; });
}

List<Attached<Property>> propertyOrder(const RuntimeClass& cls, Side side) {
    return concatenate<Property>(
        propertyListsOf(cls, side), [&](const Implementation& owner) { return owner.properties[side]; },
        [](const Image& image, ListRef list) { return image.properties(list); });
}

List<Attached<std::string_view>> protocolOrder(const RuntimeClass& cls, Side side, const OSRelease& os) {
    const auto listOf = [&](const Implementation& owner) {
        if (side == Side::Instance)
            return owner.protocols;
        if (&owner == cls.definition)
            return cls.definition->metaclassProtocols;
        return os.addsProtocolsToMetaclass ? owner.protocols : ListRef();
    };
    const auto owners = attachCategories(
        cls, [&](const Implementation& owner) { return listOf(owner) || !owner.complete; },
        [](const PreattachedPlaces& places) { return places.protocols; });
    return concatenate<std::string_view>(owners, listOf,
                                         [](const Image& image, ListRef list) { return image.protocols(list); });
}

bool hasContest(const RuntimeClass& cls) {
    return std::ranges::any_of(kSides, [&](Side side) {
        llvm::SmallVector<std::string_view, 128> selectors;
        for (const ListOwner& from : methodListsOf(cls, side))
            llvm::append_range(selectors, from.image->selectors(*from.owner, side).entries);
        FirstSeen seen(selectors.size());
        std::uint32_t number = 0;
        return std::ranges::any_of(selectors,
                                   [&](std::string_view selector) { return seen.add(selector) != number++; });
    });
}

bool hasCategory(const RuntimeClass& cls) {
    if (std::ranges::any_of(cls.categories, [](const ListOwner& category) { return !category.image->info().isSystem; }))
        return true;
    if (cls.isExternal() || cls.isSystem())
        return false;
    return static_cast<const RealizedClass&>(cls).hasMergedList.get([&](bool& isMerged) {
        isMerged =
            std::ranges::any_of(kSides, [&](Side side) { return cls.image->methods(*cls.definition, side).merged; });
    });
}

std::string implementationName(std::string_view className, std::string_view category, Origin origin) {
    std::string name = displayName(className);
    if (origin == Origin::Unknown)
        category = "?";
    if (!category.empty())
        ((name += '(') += category) += ')';
    return name;
}

std::string MethodEntry::name() const {
    std::string text{signOf(side), '['};
    text += implementationName(owner->className, method.category, method.origin);
    return ((text += ' ') += method.selector) += ']';
}

} // namespace catscan
