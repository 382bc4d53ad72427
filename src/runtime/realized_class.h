#pragma once

#include "support/hash_index.h"
#include "support/lazy.h"

#include <catscan/runtime_class.h>

namespace catscan {

/// Where each selector is in the lists of a class or metaclass.
struct MethodIndex {
    struct List {
        ListOwner from;
        LazyPointer<MethodList> methods; ///< Read when a lookup first ends here, since that takes symbols.
    };

    struct Entry {
        std::string_view selector;
        MethodOrder::Position position;
    };

    /// `hash` is the selector's, which a lookup works out once for all the classes on its way.
    [[nodiscard]] bool has(std::string_view selector, std::uint64_t hash) const {
        return bySelector.search(hash, [&](std::size_t number) { return entries[number].selector == selector; });
    }

    std::vector<List> lists;
    std::vector<Entry> entries; ///< In the order searched.
    HashIndex bySelector;
};

/// What every RuntimeClass really is.
struct RealizedClass : RuntimeClass {
    enum class State : std::uint8_t { New, Linking, Linked, Missing };

    RealizedClass(RuntimeClass cls, State initial) : RuntimeClass(std::move(cls)), state(initial) {}

    State state;
    /// Whether every class on the way up was read, or is one of Apple's whose public methods are known.
    bool chainIsKnown = false;
    BySide<LazyPointer<MethodIndex>> methods;
    /// Whether its own lists show that the linker merged a category in. That takes its symbols to tell.
    LazyPointer<bool> hasMergedList;
};

} // namespace catscan
