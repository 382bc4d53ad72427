#pragma once

#include "macho/load_commands.h"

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

    /// `hint` carries where the last search ended. A list's methods mostly follow each other, which saves the search.
    [[nodiscard]] std::span<const Entry> at(std::uint64_t address, std::size_t& hint) const;
    [[nodiscard]] std::span<const Entry> at(std::uint64_t address) const {
        std::size_t hint = 0;
        return at(address, hint);
    }

    /// Empty if the name is damaged or absurdly long.
    [[nodiscard]] std::string_view name(const Entry& entry) const;
    [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
    [[nodiscard]] std::uint64_t base() const { return base_; }

private:
    std::uint64_t base_ = 0;
    std::vector<Entry> entries_;
    std::string_view text_;
    char terminator_ = '\0';
};

} // namespace catscan
