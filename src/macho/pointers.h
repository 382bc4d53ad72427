// "What does this slot point at?", whichever way the file encodes it.
#pragma once

#include "macho/address_space.h"

#include <deque>
#include <memory>

namespace catscan {

struct Import {
    std::string_view symbol;
    std::int64_t addend = 0;
    int ordinal = 0;
    bool weak = false;
};

struct Pointer {
    enum class Kind : std::uint8_t {
        Null,
        Address,   ///< `value` is an address in this image; in an object file it can be 0.
        Import,    ///< `value` is the addend.
        Coalesced, ///< An address here, unless an earlier image defines the same weak symbol.
    };

    std::uint64_t value = 0;
    std::uint32_t import = 0;
    Kind kind = Kind::Null;

    static Pointer to(std::uint64_t address) { return {address, 0, Kind::Address}; }
};

class PointerReader {
public:
    virtual ~PointerReader() = default;

    /// Decodes the slot at `offset` in `bytes`, which came from the AddressSpace.
    [[nodiscard]] virtual Pointer read(const Bytes& bytes, std::uint64_t offset, Field field) const = 0;

    /// The 32-bit distance in a relative method list.
    [[nodiscard]] virtual std::int64_t distance(const Bytes& bytes, std::uint64_t offset, Field field) const {
        return bytes.read<std::int32_t>(offset, field);
    }

    /// A 32-bit number in a data segment, which a 32-bit chain may have borrowed as a link.
    [[nodiscard]] virtual std::uint32_t integer(const Bytes& bytes, std::uint64_t offset, Field field) const {
        return bytes.read<std::uint32_t>(offset, field);
    }

    /// Whether a fixup or relocation is known to apply at this offset in the slice.
    [[nodiscard]] virtual bool isFixedUp(std::uint64_t offset) const = 0;

    std::vector<Import> imports;
};

/// A bit for every four bytes of the slice.
class SlotSet {
public:
    explicit SlotSet(std::uint64_t sliceSize);

    /// Returns whether the slot is new.
    bool insert(std::uint64_t offset) {
        const bool isNew = !contains(offset);
        words_[offset / 256] |= std::uint64_t{1} << (offset / 4 % 64);
        firstWord_ = std::min(firstWord_, offset / 256);
        endWord_ = std::max(endWord_, offset / 256 + 1);
        return isNew;
    }
    [[nodiscard]] bool contains(std::uint64_t offset) const {
        return (words_[offset / 256] >> (offset / 4 % 64) & 1) != 0;
    }

    /// Numbers the slots in order, after the last is inserted. That stands in for a hash table, in far less memory.
    void number();
    [[nodiscard]] std::uint32_t numberOf(std::uint64_t offset) const {
        return before_[offset / 256 - firstWord_] +
               std::popcount(words_[offset / 256] & ((std::uint64_t{1} << (offset / 4 % 64)) - 1));
    }

private:
    std::uint64_t firstWord_ = UINT64_MAX;
    std::uint64_t endWord_ = 0;
    std::vector<std::uint32_t> before_; ///< How many slots come before each word.
    // calloc leaves the pages for code and symbols untouched.
    std::unique_ptr<std::uint64_t[], void (*)(void*)> words_;
};

/// Slots hold plain addresses, except those that a table says are bound or relocated.
class SlotTable : public PointerReader {
public:
    /// What a table says of one slot.
    struct Entry {
        enum class Kind : std::uint8_t {
            Import,         ///< `index` is the import.
            ImportPlusSlot, ///< The same, with the slot as the addend.
            Coalesced,      ///< `index` is the import, and the slot the local definition.
            SymbolPlusSlot, ///< `index` is in `symbolValues`.
        };
        std::uint32_t index;
        Kind kind;
    };

    explicit SlotTable(const LoadCommands& commands);

    /// `offset` is in the slice, and was checked. Nothing can be read before finish().
    void add(std::uint64_t offset, Entry entry) {
        marked_.insert(offset);
        pending_.emplace_back(static_cast<std::uint32_t>(offset), entry);
    }
    [[nodiscard]] bool has(std::uint64_t offset) const { return marked_.contains(offset); }
    void finish();

    [[nodiscard]] bool isFixedUp(std::uint64_t offset) const override { return has(offset); }

    [[nodiscard]] Pointer read(const Bytes& bytes, std::uint64_t offset, Field field) const override;
    [[nodiscard]] std::int64_t distance(const Bytes& bytes, std::uint64_t offset, Field field) const override;

    std::vector<std::uint64_t> symbolValues;

private:
    /// Apart from read(), which most slots leave at once.
    [[nodiscard, gnu::noinline]] Pointer apply(std::uint64_t offset, std::uint64_t slot) const;
    [[nodiscard]] const Entry* entryAt(std::uint64_t offset) const {
        return has(offset) ? &entries_[marked_.numberOf(offset)] : nullptr;
    }

    bool is64_;
    SlotSet marked_;
    std::deque<std::pair<std::uint32_t, Entry>> pending_;
    std::vector<Entry> entries_;
};

std::unique_ptr<PointerReader> readBindOpcodes(const LoadCommands& commands);
std::unique_ptr<PointerReader> readChainedFixups(const LoadCommands& commands);
std::unique_ptr<PointerReader> readExternalRelocations(const LoadCommands& commands, const AddressSpace& space);
std::unique_ptr<PointerReader> readObjectRelocations(const LoadCommands& commands);

} // namespace catscan
