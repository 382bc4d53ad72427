#include "macho/pointers.h"

namespace catscan {

SlotSet::SlotSet(std::uint64_t sliceSize)
    : words_(static_cast<std::uint64_t*>(std::calloc(sliceSize / 256 + 1, sizeof(std::uint64_t))), std::free) {
    if (!words_)
        throw std::bad_alloc();
}

SlotTable::SlotTable(const LoadCommands& commands) : is64_(commands.pointerSize == 8), marked_(commands.file.size()) {}

void SlotSet::number() {
    std::uint32_t count = 0;
    before_.reserve(endWord_ - std::min(firstWord_, endWord_));
    for (std::uint64_t word = firstWord_; word < endWord_; ++word) {
        before_.push_back(count);
        count += words_[word] == 0 ? 0 : std::popcount(words_[word]);
    }
}

void SlotTable::finish() {
    marked_.number();
    entries_.resize(pending_.size());
    for (const auto& [offset, entry] : pending_)
        entries_[marked_.numberOf(offset)] = entry;
    pending_ = decltype(pending_)();
}

Pointer SlotTable::read(const Bytes& bytes, std::uint64_t offset, Field field) const {
    const std::uint64_t slot =
        is64_ ? bytes.read<std::uint64_t>(offset, field) : bytes.read<std::uint32_t>(offset, field);
    if (!has(bytes.base() + offset)) [[likely]]
        return slot == 0 ? Pointer() : Pointer::to(slot);
    return apply(bytes.base() + offset, slot);
}

Pointer SlotTable::apply(std::uint64_t offset, std::uint64_t slot) const {
    const Entry* entry = entryAt(offset);
    switch (entry->kind) {
    case Entry::Kind::Import:
        return {static_cast<std::uint64_t>(imports[entry->index].addend), entry->index, Pointer::Kind::Import};
    case Entry::Kind::ImportPlusSlot: return {slot, entry->index, Pointer::Kind::Import};
    case Entry::Kind::Coalesced:
        return {slot, entry->index, slot == 0 ? Pointer::Kind::Import : Pointer::Kind::Coalesced};
    case Entry::Kind::SymbolPlusSlot: break;
    }
    const std::uint64_t address = symbolValues[entry->index] + slot;
    return Pointer::to(is64_ ? address : static_cast<std::uint32_t>(address));
}

std::int64_t SlotTable::distance(const Bytes& bytes, std::uint64_t offset, Field field) const {
    const auto slot = bytes.read<std::uint32_t>(offset, field);
    const Entry* entry = entryAt(bytes.base() + offset);
    if (entry != nullptr && entry->kind != Entry::Kind::SymbolPlusSlot)
        fail(field, bytes.base() + offset, "is relative to a symbol in another file");
    return static_cast<std::int32_t>(entry == nullptr ? slot : slot + symbolValues[entry->index]);
}

} // namespace catscan
