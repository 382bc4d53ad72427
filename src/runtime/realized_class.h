#pragma once

#include "support/lazy.h"
#include "support/string_map.h"

#include <catscan/runtime_class.h>

#include <deque>

namespace catscan {

/// Where each selector is in the lists of a class or metaclass.
struct MethodIndex {
    struct List {
        ListOwner from;
        LazyPointer<MethodList> methods; ///< Read when a lookup first ends here, since that takes symbols.
    };

    std::deque<List> lists;
    ViewMap<llvm::SmallVector<MethodOrder::Position, 1>> positions;
};

/// What every RuntimeClass really is.
struct RealizedClass : RuntimeClass {
    enum class State : std::uint8_t { New, Linking, Linked, Missing };

    RealizedClass(RuntimeClass cls, State initial) : RuntimeClass(std::move(cls)), state(initial) {}

    State state;
    BySide<LazyPointer<MethodIndex>> methods;
};

} // namespace catscan
