#include "launch/state.h"

#include <algorithm>
#include <utility>

namespace catscan {

void State::assume(Value value, bool isNull) {
    const Value known = isNull ? Value::of(0) : value.orNull(false);
    std::ranges::replace(registers, value, known);
    vectorHalves.replace(value, known);
    stack.replace(value, known);
    memory.replace(value, known);
    if (flags.a == value)
        flags.a = known;
}

namespace {

/// A change that only one path made is conditional.
void joinChanges(llvm::SmallVectorImpl<MethodChange>& own, std::span<const MethodChange> other) {
    llvm::SmallVector<bool> isShared(own.size());
    std::size_t from = 0;
    for (MethodChange change : other) {
        std::size_t twin = from;
        while (twin < isShared.size() && (isShared[twin] || !own[twin].hasEffectOf(change)))
            ++twin;
        if (twin == isShared.size()) {
            change.isConditional = true;
            own.push_back(change);
            continue;
        }
        isShared[twin] = true;
        own[twin].isConditional |= change.isConditional;
        if (twin == from)
            ++from;
    }
    for (std::size_t index = 0; index < isShared.size(); ++index)
        own[index].isConditional |= !isShared[index];
}

} // namespace

void State::join(const State& other, llvm::function_ref<Value(std::uint64_t)> unwritten) {
    for (std::size_t index = 0; index < registers.size(); ++index)
        if (registers[index] != other.registers[index])
            registers[index] = catscan::join(registers[index], other.registers[index]);
    if (flags != other.flags)
        flags = {};
    furthestExit = std::min(furthestExit, other.furthestExit);
    vectorHalves.joinOrForget(other.vectorHalves);
    stack.joinOrForget(other.stack);
    memory.merge(other.memory, [&](std::uint64_t key, const Value* a, const Value* b) {
        return catscan::join(a != nullptr ? *a : unwritten(key), b != nullptr ? *b : unwritten(key));
    });

    if (changes.sharesWith(other.changes) && methods == other.methods)
        return;
    // The methods are those of the path that hooked more, so that the two halves of an exchange stay together.
    const bool prefersOther = other.changes.all().size() > changes.all().size();
    methods.merge(other.methods, [&](std::uint64_t, const Value* a, const Value* b) {
        return (a == nullptr || (prefersOther && b != nullptr) ? *b : *a).orNull();
    });
    const auto fewer = prefersOther ? std::exchange(changes, other.changes) : other.changes;
    joinChanges(changes.edit(), fewer.all());
}

bool State::isSameAs(const State& other) const {
    return registers == other.registers && vectorHalves == other.vectorHalves && stack == other.stack &&
           memory == other.memory;
}

} // namespace catscan
