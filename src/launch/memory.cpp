#include "launch/memory.h"

#include <llvm/Support/MathExtras.h>

namespace catscan {
namespace {

using Kind = Value::Kind;

/// A word's key is its space, and then its offset in this many bits.
constexpr unsigned kOffsetBits = 40;
constexpr std::uint32_t kMostSpaces = (1U << (64 - kOffsetBits)) - 1;
/// Most of what a function fills in through a pointer lies within this.
constexpr unsigned kFilledBytes = 256;
constexpr unsigned kLongestCopy = 2048;

/// The stack grows down, and Cells grow best upwards.
std::uint64_t depthOf(std::uint64_t key) {
    return ~key;
}

std::uint8_t byteMask(unsigned first, unsigned count) {
    return static_cast<std::uint8_t>(llvm::maskTrailingOnes<unsigned>(count) << first);
}

/// A word, with `size` bytes of it replaced.
Value withBytes(Value word, Value part, unsigned first, unsigned size) {
    if (!word.is(Kind::Number))
        word = {.kind = Kind::Number, .unknownBytes = 0xFF};
    const std::uint64_t bits = llvm::maskTrailingOnes<std::uint64_t>(8 * size) << 8 * first;
    word.number = (word.number & ~bits) | (part.isNumber() ? part.number << 8 * first & bits : 0);
    word.unknownBytes =
        part.isNumber() ? word.unknownBytes & ~byteMask(first, size) : word.unknownBytes | byteMask(first, size);
    return word;
}

Value bytesOf(Value word, unsigned first, unsigned size) {
    if (!word.is(Kind::Number) || (word.unknownBytes & byteMask(first, size)) != 0)
        return Value::unknown(word.taint);
    return Value::of(word.number >> 8 * first & llvm::maskTrailingOnes<std::uint64_t>(8 * size));
}

} // namespace

Memory::Memory(Program& program, Variables variables)
    : program_(program), variables_(variables),
      pointerSize_(program.images().empty() ? 8 : program.code(0).pointerSize()), flags_(program.allocate({})) {}

std::optional<std::uint64_t> Memory::keyOf(Value address) const {
    if (address.number >> kOffsetBits != 0 || address.id >= kMostSpaces)
        return std::nullopt;
    return std::uint64_t{address.id} << kOffsetBits | address.number;
}

Value Memory::unwritten(std::uint64_t key) {
    const auto [place, isNew] = words_.try_emplace(key);
    if (isNew)
        place->second = initialWord(key);
    const bool mayHaveChanged = variables_ == Variables::Unknown && place->second.mayBeWritten;
    return mayHaveChanged ? Value::unknown(Value::FromVariable) : place->second.value;
}

Memory::LastingWord Memory::initialWord(std::uint64_t key) {
    const Value address = Value::pointer(static_cast<std::uint32_t>(key >> kOffsetBits),
                                         key & llvm::maskTrailingOnes<std::uint64_t>(kOffsetBits));
    if (const Allocation* allocation = program_.allocationOf(address))
        return {allocation->isZeroed ? Value::of(0) : Value::unknown()};
    const Value initial = program_.initialValue({address.id, address.number}, pointerSize_);
    return {initial, !initial.isReference() && program_.code(address.id).isVariable(address.number)};
}

Value Memory::wordAt(const State& state, Value address) {
    const auto key = keyOf(address);
    if (!key) // An object file's made-up GOT is that far up.
        return program_.isInImage(address) ? program_.initialValue({address.id, address.number}, pointerSize_)
                                           : Value::unknown();
    if (program_.isOnStack(address))
        return state.stack.valueOrUnknown(depthOf(*key));
    const Value* written = state.memory.find(*key);
    return written != nullptr ? *written : unwritten(*key);
}

Value Memory::load(const State& state, Value address, unsigned size) {
    if (!address.is(Kind::Pointer))
        return Value::unknown(address.taint & Value::FromArgument);
    const unsigned first = address.number % pointerSize_;
    const Value word = wordAt(state, Value::pointer(address.id, address.number - first));
    if (size == pointerSize_ && first == 0 && !word.is(Kind::Number))
        return word;
    const unsigned inWord = std::min(size, pointerSize_ - first);
    Value low = bytesOf(word, first, inWord);
    // A constant can end within a word, at the end of its section.
    if (word.is(Kind::Unknown) && program_.isInImage(address) && !program_.code(address.id).isVariable(address.number))
        low = program_.initialValue({address.id, address.number}, inWord);
    if (inWord == size)
        return low;
    const Value high = load(state, address.plus(inWord), size - inWord);
    return low.isNumber() && high.isNumber() ? Value::of(low.number | high.number << 8 * inWord) : Value::unknown();
}

void Memory::store(State& state, Value address, Value value, unsigned size) {
    if (!address.is(Kind::Pointer))
        return;
    const unsigned first = address.number % pointerSize_;
    const Value start = Value::pointer(address.id, address.number - first);
    const auto key = keyOf(start);
    if (!key)
        return;
    const unsigned inWord = std::min(size, pointerSize_ - first);
    const Value word = inWord == pointerSize_ ? truncate(value, inWord, false, pointerSize_)
                                              : withBytes(wordAt(state, start), value, first, inWord);
    if (program_.isOnStack(address)) {
        state.stack.setOrForget(depthOf(*key), word);
    } else {
        state.memory.set(*key, word);
        writes.push_back({start, word, program_.isInImage(start)});
    }
    if (inWord < size)
        store(state, address.plus(inWord), value.isNumber() ? Value::of(value.number >> 8 * inWord) : Value::unknown(),
              size - inWord);
}

void Memory::copy(State& state, Value to, Value from, std::uint64_t size) {
    for (std::uint64_t offset = 0; offset < std::min<std::uint64_t>(size, kLongestCopy); offset += pointerSize_) {
        const auto part = static_cast<unsigned>(std::min<std::uint64_t>(pointerSize_, size - offset));
        store(state, to.plus(offset), load(state, from.plus(offset), part), part);
    }
}

void Memory::forget(State& state, Value address, std::uint64_t size) {
    copy(state, address, Value::unknown(), size);
}

void Memory::forgetNumbersAt(State& state, Value address) {
    if (program_.isInImage(address) && program_.code(address.id).isVariable(address.number) &&
        loadPointer(state, address).isNumber())
        storePointer(state, address, Value::unknown());
    if (!program_.isOnStack(address))
        return;
    // An unwritten word is where another variable may start.
    for (Value word = Value::pointer(address.id, llvm::alignDown(address.number, pointerSize_));
         word.number < address.number + kFilledBytes && wordAt(state, word).is(Kind::Number);
         word = word.plus(pointerSize_))
        storePointer(state, word, Value::unknown());
}

void Memory::popStack(State& state) const {
    const Value top = state.registers[kStackPointer];
    if (const auto key = program_.isOnStack(top) ? keyOf(top) : std::nullopt)
        state.stack.eraseAbove(depthOf(*key));
}

Value Memory::flagAddress(Value key) const {
    constexpr std::uint64_t kKinds = 16;
    return flags_.plus(pointerSize_ * (key.id * kKinds + static_cast<std::uint64_t>(key.kind)));
}

Value Memory::flag(const State& state, Value key) {
    return loadPointer(state, flagAddress(key));
}

void Memory::setFlag(State& state, Value key) {
    storePointer(state, flagAddress(key), Value::of(1));
}

const Value* Memory::changedMethod(const State& state, std::uint32_t slot) const {
    if (const Value* changed = state.methods.find(slot))
        return changed;
    const auto committed = committedMethods_.find(slot);
    return committed != committedMethods_.end() ? &committed->second : nullptr;
}

void Memory::join(State& into, const State& other) {
    into.join(other, [&](std::uint64_t key) { return unwritten(key); });
}

void Memory::commit(const State& state) {
    for (const auto& [key, value] : state.memory.all())
        words_[key] = {value};
    for (const auto& [slot, imp] : state.methods.all())
        committedMethods_[slot] = imp;
}

} // namespace catscan
