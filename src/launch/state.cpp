#include "launch/state.h"

#include <algorithm>
#include <utility>

namespace catscan {

const std::vector<Cells::Cell>& Cells::all() const {
    static const std::vector<Cell> kNone;
    return cells_ ? *cells_ : kNone;
}

std::vector<Cells::Cell>& Cells::edit() {
    if (cells_.use_count() != 1)
        cells_ = std::make_shared<std::vector<Cell>>(all());
    return *cells_;
}

const Value* Cells::find(std::uint64_t key) const {
    const auto cell = std::ranges::lower_bound(all(), key, {}, &Cell::first);
    return cell != all().end() && cell->first == key ? &cell->second : nullptr;
}

void Cells::set(std::uint64_t key, Value value) {
    std::vector<Cell>& cells = edit();
    const auto cell = std::ranges::lower_bound(cells, key, {}, &Cell::first);
    if (cell != cells.end() && cell->first == key)
        cell->second = value;
    else
        cells.insert(cell, {key, value});
}

void Cells::eraseBelow(std::uint64_t key) {
    if (all().empty() || all().front().first >= key)
        return;
    std::vector<Cell>& cells = edit();
    cells.erase(cells.begin(), std::ranges::lower_bound(cells, key, {}, &Cell::first));
}

void Cells::replace(Value old, Value now) {
    if (std::ranges::count(all(), old, &Cell::second) == 0)
        return;
    for (Cell& cell : edit())
        if (cell.second == old)
            cell.second = now;
}

void Cells::merge(const Cells& other, llvm::function_ref<Value(std::uint64_t, const Value*, const Value*)> merge) {
    if (*this == other)
        return;
    std::vector<Cell> merged;
    merged.reserve(std::max(all().size(), other.all().size()));
    auto own = all().begin();
    auto theirs = other.all().begin();
    while (own != all().end() || theirs != other.all().end()) {
        const std::uint64_t key = std::min(own != all().end() ? own->first : UINT64_MAX,
                                           theirs != other.all().end() ? theirs->first : UINT64_MAX);
        const Value* a = own != all().end() && own->first == key ? &(own++)->second : nullptr;
        const Value* b = theirs != other.all().end() && theirs->first == key ? &(theirs++)->second : nullptr;
        merged.emplace_back(key, a != nullptr && b != nullptr && *a == *b ? *a : merge(key, a, b));
    }
    cells_ = std::make_shared<std::vector<Cell>>(std::move(merged));
}

void State::assume(Value value, bool isNull) {
    const Value known = isNull ? Value::of(0) : value.orNull(false);
    std::ranges::replace(registers, value, known);
    stack.replace(value, known);
    memory.replace(value, known);
    if (flags.a == value)
        flags.a = known;
}

namespace {

/// A change that only one path made is conditional.
void joinChanges(std::vector<MethodChange>& own, const std::vector<MethodChange>& other) {
    std::vector<bool> isShared(own.size());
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
    stack.merge(other.stack, [](std::uint64_t, const Value* a, const Value* b) {
        return catscan::join(a != nullptr ? *a : Value(), b != nullptr ? *b : Value());
    });
    memory.merge(other.memory, [&](std::uint64_t key, const Value* a, const Value* b) {
        return catscan::join(a != nullptr ? *a : unwritten(key), b != nullptr ? *b : unwritten(key));
    });

    // The methods are those of the path that hooked more, so that the two halves of an exchange stay together.
    const bool prefersOther = other.changes.size() > changes.size();
    methods.merge(other.methods, [&](std::uint64_t, const Value* a, const Value* b) {
        return (a == nullptr || (prefersOther && b != nullptr) ? *b : *a).orNull();
    });
    if (prefersOther)
        joinChanges(changes, std::exchange(changes, other.changes));
    else
        joinChanges(changes, other.changes);
}

bool State::isSameAs(const State& other) const {
    return registers == other.registers && stack == other.stack && memory == other.memory;
}

} // namespace catscan
