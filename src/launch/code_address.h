#pragma once

#include <llvm/ADT/DenseMapInfo.h>

#include <compare>
#include <cstdint>

namespace catscan {

/// A place in one of the Program's images.
struct CodeAddress {
    std::uint32_t image = 0;
    std::uint64_t address = 0;

    auto operator<=>(const CodeAddress&) const = default;
};

} // namespace catscan

template <>
struct llvm::DenseMapInfo<catscan::CodeAddress> {
    using CodeAddress = catscan::CodeAddress;

    static CodeAddress getEmptyKey() { return {UINT32_MAX, 0}; }
    static CodeAddress getTombstoneKey() { return {UINT32_MAX, 1}; }
    static unsigned getHashValue(CodeAddress place) {
        return DenseMapInfo<std::uint64_t>::getHashValue(place.address + place.image);
    }
    static bool isEqual(CodeAddress a, CodeAddress b) { return a == b; }
};
