#pragma once

#include "launch/cells.h"
#include "launch/code_address.h"

#include <array>

namespace catscan {

/// One call that changed what a class's selector runs.
struct MethodChange {
    enum class Kind : std::uint8_t { Exchange, Set, Add };

    /// Whether the two paths of a test did the same thing, though perhaps by different calls.
    [[nodiscard]] bool hasEffectOf(const MethodChange& other) const {
        return slot == other.slot && after == other.after;
    }

    Kind kind = Kind::Set;
    std::uint32_t slot = 0;  ///< The method_t that was changed.
    std::uint32_t asked = 0; ///< The class and selector that the code named, of which that may be a superclass's.
    Value before;            ///< What the message ran. Null if nothing.
    Value after;
    std::uint32_t partner = 0; ///< For an exchange, the other slot.
    bool isSecond = false;     ///< For an exchange, which argument it was.
    CodeAddress site;          ///< The function that called the runtime.
    bool isConditional = false;
};

/// The machine on one path through the code, or on several that have met.
struct State {
    /// Replaces a value that may be null everywhere, once a test has shown which it is.
    void assume(Value value, bool isNull);
    /// Makes this the state of both paths. `unwritten` gives a word of `memory` that only one has written.
    void join(const State& other, llvm::function_ref<Value(std::uint64_t key)> unwritten);
    /// Whether running on from here would do anything that running on from the other did not.
    [[nodiscard]] bool isSameAs(const State& other) const;

    [[nodiscard]] Value read(Register reg) const {
        return reg < kFirstVectorHalf ? registers[reg] : vectorHalves.valueOrUnknown(reg);
    }
    void write(Register reg, Value value) {
        if (reg < kFirstVectorHalf)
            registers[reg] = value;
        else
            vectorHalves.setOrForget(reg, value);
    }

    std::array<Value, kFirstVectorHalf> registers;
    Cells vectorHalves; ///< Few are ever known, and they would be most of what a copy takes.
    Flags flags;
    Cells stack;   ///< By depth.
    Cells memory;  ///< Variables and allocations, where this run has written them.
    Cells methods; ///< The implementation of each slot that this run has changed. One that may be null is in doubt.
    CopyOnWrite<MethodChange, 0> changes;
    /// The furthest that a decided branch could have gone since the last turn of a loop.
    std::uint32_t furthestExit = 0;
};

} // namespace catscan
