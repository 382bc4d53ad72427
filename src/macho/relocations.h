#pragma once

#include "macho/symbol_table.h"

namespace catscan {

/// relocation_info, or the parts of scattered_relocation_info that it shares.
struct Relocation {
    std::uint32_t offset;
    std::uint32_t symbolNumber;
    unsigned type;
    unsigned size;
    bool pcRelative;
    bool external;

    static Relocation at(const Bytes& table, std::uint64_t index) {
        const auto [first, second] = table.read<llvm::MachO::any_relocation_info>(8 * index, {"relocation_info"});
        if ((first & llvm::MachO::R_SCATTERED) != 0)
            return {first & 0xFFFFFF, 0, first >> 24 & 15, 1U << (first >> 28 & 3), (first >> 30 & 1) != 0, false};
        return {first,
                second & 0xFFFFFF,
                second >> 28,
                1U << (second >> 25 & 3),
                (second >> 24 & 1) != 0,
                (second >> 27 & 1) != 0};
    }
};

} // namespace catscan
