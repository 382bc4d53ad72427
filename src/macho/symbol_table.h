#pragma once

#include "macho/load_commands.h"
#include "support/limits.h"

#include <llvm/BinaryFormat/MachO.h>

namespace catscan {

struct Symbol {
    std::uint64_t address;
    std::uint32_t nameOffset;
    std::uint16_t description;
    std::uint8_t type;
    std::uint8_t section; ///< From 1.

    [[nodiscard]] bool isDebug() const { return (type & llvm::MachO::N_STAB) != 0; }
    [[nodiscard]] bool isDefined() const { return !isDebug() && (type & llvm::MachO::N_TYPE) == llvm::MachO::N_SECT; }
    [[nodiscard]] bool isExternal() const { return !isDebug() && (type & llvm::MachO::N_EXT) != 0; }
};

/// The library that an undefined symbol is imported from.
inline int libraryOrdinalOf(const Symbol& symbol, const LoadCommands& commands) {
    using namespace llvm::MachO;
    const int ordinal = GET_LIBRARY_ORDINAL(symbol.description);
    if (commands.isObject() || (commands.flags & MH_TWOLEVEL) == 0 || ordinal == DYNAMIC_LOOKUP_ORDINAL)
        return kFlatOrdinal;
    return ordinal == EXECUTABLE_ORDINAL ? kExecutableOrdinal : ordinal;
}

/// Reads nlist entries in place: LLVM's iterator checks neither names nor indexes, and is several times slower.
class SymbolTable {
public:
    explicit SymbolTable(const LoadCommands& commands)
        : symbols_(commands.symbols), strings_(commands.strings), is64_(commands.pointerSize == 8) {}

    [[nodiscard]] std::uint64_t size() const {
        return symbols_.size() / (is64_ ? sizeof(llvm::MachO::nlist_64) : sizeof(llvm::MachO::nlist));
    }

    Symbol operator[](std::uint64_t index) const {
        return is64_ ? read<llvm::MachO::nlist_64>(index) : read<llvm::MachO::nlist>(index);
    }

    /// Any number of symbols can share a name, so one that is too long to be a class's is cut short.
    [[nodiscard]] std::string_view name(const Symbol& symbol) const {
        constexpr Field kName{"nlist", "n_strx"};
        constexpr std::size_t kLongest = limits::kNameBytes + 64;
        const std::string_view start = strings_.from(symbol.nameOffset, kName).view().substr(0, kLongest);
        return start.size() < kLongest ? strings_.string(symbol.nameOffset, kName) : start.substr(0, start.find('\0'));
    }

    /// For names that only explain: never throws, and cuts a long or damaged one short.
    [[nodiscard]] std::string_view boundedName(const Symbol& symbol) const {
        const std::string_view rest =
            strings_.view().substr(std::min<std::size_t>(symbol.nameOffset, strings_.size()), limits::kNameBytes);
        return rest.substr(0, rest.find('\0'));
    }

    [[nodiscard]] Bytes strings() const { return strings_; }

private:
    template <typename Entry>
    [[nodiscard]] Symbol read(std::uint64_t index) const {
        const auto entry = symbols_.read<Entry>(index * sizeof(Entry), {"nlist"});
        return {entry.n_value, entry.n_strx, static_cast<std::uint16_t>(entry.n_desc), entry.n_type, entry.n_sect};
    }

    Bytes symbols_;
    Bytes strings_;
    bool is64_;
};

} // namespace catscan
