#pragma once

#include "macho/load_commands.h"
#include "support/limits.h"

#include <algorithm>
#include <ranges>
#include <span>

namespace catscan {

/// Finds the names at an address in a symbol table or a link map. No name is touched until it is asked for.
class NamesByAddress {
public:
    struct Entry {
        std::uint32_t offset; ///< From the base address.
        std::uint32_t name;   ///< Where the name starts in the text.
    };

    NamesByAddress() = default;
    NamesByAddress(std::uint64_t base, std::vector<Entry> entries, std::string_view text, char terminator);
    /// The symbols defined in code sections, or those defined in all others.
    static NamesByAddress ofSymbols(const LoadCommands& commands, bool inCode);

    [[nodiscard]] std::span<const Entry> at(std::uint64_t address) const {
        const std::uint64_t offset = address - base_;
        const std::uint64_t block = offset >> blockBits_;
        if (block >= blockStarts_.size() - 1)
            return {};
        const Entry* first = entries_.data() + blockStarts_[block];
        const Entry* last = entries_.data() + blockStarts_[block + 1];
        if (last - first > 16)
            return std::ranges::equal_range(first, last, offset, {}, &Entry::offset);
        first = std::find_if(first, last, [&](const Entry& entry) { return entry.offset >= offset; });
        return {first, std::find_if(first, last, [&](const Entry& entry) { return entry.offset != offset; })};
    }
    /// The next address that has an entry.
    [[nodiscard]] std::optional<std::uint64_t> firstAfter(std::uint64_t address) const {
        const auto next = std::ranges::upper_bound(entries_, address - base_, {}, &Entry::offset);
        return next == entries_.end() ? std::nullopt : std::optional(addressOf(*next));
    }

    /// The last entry at or before an address, or null.
    [[nodiscard]] const Entry* lastUpTo(std::uint64_t address) const {
        const auto next = std::ranges::upper_bound(entries_, address - base_, {}, &Entry::offset);
        return address < base_ || next == entries_.begin() ? nullptr : &next[-1];
    }
    [[nodiscard]] std::uint64_t addressOf(const Entry& entry) const { return base_ + entry.offset; }

    /// The text from the start of the name on, for comparing it without measuring it.
    [[nodiscard]] std::string_view textAt(const Entry& entry) const {
        return text_.substr(std::min<std::size_t>(entry.name, text_.size()), limits::kNameBytes);
    }
    /// Empty if the name is damaged or absurdly long.
    [[nodiscard]] std::string_view name(const Entry& entry) const;
    [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

private:
    std::uint64_t base_ = 0;
    std::vector<Entry> entries_;
    /// Addresses are cut into blocks of a few entries each, since a binary search of them all misses the cache.
    std::vector<std::uint32_t> blockStarts_{0};
    unsigned blockBits_ = 0;
    std::string_view text_;
    char terminator_ = '\0';
};

} // namespace catscan
