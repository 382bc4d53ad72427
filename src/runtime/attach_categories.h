#pragma once

#include <catscan/runtime_class.h>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <ranges>

namespace catscan {

/// objc4's attachCategories and attachLists, for one kind of list. Returns the lists in the order searched.
///
/// Each category's list goes in front of those that the class already has, so the last to arrive is first and the
/// class's own is last. A null list takes no place. The runtime does this in batches of 64, at once for a realized
/// class and later for a lazy one, and none of that changes the order.
///
/// A class in a shared cache starts with its pre-attached lists. `placeOf` picks this kind from PreattachedPlaces.
template <typename HasList, typename PlaceOf>
llvm::SmallVector<ListOwner, 4> attachCategories(const RuntimeClass& cls, HasList hasList, PlaceOf placeOf) {
    const std::span<const ListOwner> categories = cls.categories;
    llvm::SmallVector<ListOwner, 4> lists;
    for (const ListOwner& category : categories.subspan(cls.preattachedCount) | std::views::reverse)
        if (hasList(*category.owner))
            lists.push_back(category);

    const std::size_t firstPreattached = lists.size();
    for (const ListOwner& category : categories.first(cls.preattachedCount))
        if (hasList(*category.owner))
            lists.push_back(category);
    std::ranges::stable_sort(lists.begin() + firstPreattached, lists.end(), {}, [&](const ListOwner& category) {
        return placeOf(*static_cast<const Category*>(category.owner)->preattached);
    });

    if (!cls.isExternal() && hasList(*cls.definition))
        lists.push_back({cls.image, cls.definition});
    return lists;
}

/// False only if the list certainly lacks the selector.
inline bool mayImplement(const ListOwner& from, Side side, std::string_view selector) {
    const List<std::string_view> list = from.image->selectors(*from.owner, side);
    return !list.complete || llvm::is_contained(list.entries, selector);
}

/// Whether the class has two entries for any selector. Most have none, and this tells without reading symbols.
bool hasContest(const RuntimeClass& cls);

/// A damaged class or category may have had a list, which is then shown as unread.
inline llvm::SmallVector<ListOwner, 4> methodListsOf(const RuntimeClass& cls, Side side) {
    return attachCategories(
        cls, [&](const Implementation& owner) { return owner.methods[side] || !owner.complete; },
        [&](const PreattachedPlaces& places) { return places.methods[side]; });
}

inline llvm::SmallVector<ListOwner, 4> propertyListsOf(const RuntimeClass& cls, Side side) {
    return attachCategories(
        cls, [&](const Implementation& owner) { return owner.properties[side] || !owner.complete; },
        [&](const PreattachedPlaces& places) { return places.properties[side]; });
}

} // namespace catscan
