#pragma once

#include <catscan/runtime_class.h>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace catscan {

/// objc4's attachCategories and attachLists, for one kind of list. Returns the lists in the order searched.
///
/// Each category's list goes in front of those that the class already has, so the last to arrive is first and the
/// class's own is last. A null list takes no place. The runtime does this in batches of 64, at once for a realized
/// class and later for a lazy one, and none of that changes the order.
template <typename HasList>
llvm::SmallVector<ListOwner, 4> attachCategories(const RuntimeClass& cls, HasList hasList) {
    llvm::SmallVector<ListOwner, 4> lists;
    for (const ListOwner& category : llvm::reverse(cls.categories))
        if (hasList(*category.owner))
            lists.push_back(category);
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
    return attachCategories(cls, [&](const Implementation& owner) { return owner.methods[side] || !owner.complete; });
}

} // namespace catscan
