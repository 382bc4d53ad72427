#pragma once

#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include <cstdint>
#include <string_view>

namespace catscan {

/// One arm64 instruction, for the few patterns that are matched without a disassembler.
struct Arm64Word {
    static Arm64Word at(std::string_view code, std::size_t offset) {
        return {llvm::support::endian::read32le(code.data() + offset)};
    }

    [[nodiscard]] unsigned rd() const { return bits & 31; }
    [[nodiscard]] unsigned rn() const { return bits >> 5 & 31; }

    /// Any branch, call or return, or a system instruction other than nop.
    [[nodiscard]] bool mayBranch() const { return (bits & 0x1C000000) == 0x14000000 && bits != 0xD503201F; }
    /// b or bl
    [[nodiscard]] constexpr bool isBranch() const { return (bits & 0x7C000000) == 0x14000000; }
    [[nodiscard]] bool links() const { return bits >> 31 != 0; }
    [[nodiscard]] std::uint64_t branchTarget(std::uint64_t address) const {
        return address + llvm::SignExtend64<28>(std::uint64_t{bits} << 2);
    }

    [[nodiscard]] constexpr bool isAdr() const { return (bits & 0x9F000000) == 0x10000000; }
    [[nodiscard]] constexpr bool isAdrp() const { return (bits & 0x9F000000) == 0x90000000; }
    [[nodiscard]] std::uint64_t adrDistance() const {
        return llvm::SignExtend64<21>((bits >> 5 & 0x7FFFF) << 2 | (bits >> 29 & 3));
    }
    [[nodiscard]] std::uint64_t adrpPage(std::uint64_t address) const {
        return (address & ~std::uint64_t{0xFFF}) + (adrDistance() << 12);
    }

    /// ldr of a general register from a distance, as the linker makes of adrp and ldr.
    [[nodiscard]] constexpr bool isLoadLiteral() const { return (bits & 0xBF000000) == 0x18000000; }
    /// b.cond, cbz or cbnz
    [[nodiscard]] bool isNearBranch() const {
        return (bits & 0xFF000010) == 0x54000000 || (bits & 0x7E000000) == 0x34000000;
    }
    /// For either of those two.
    [[nodiscard]] std::uint64_t nearDistance() const { return llvm::SignExtend64<21>((bits >> 5 & 0x7FFFF) << 2); }
    [[nodiscard]] Arm64Word withNoDistance() const { return {bits & 0xFF00001F}; }

    /// add xd, xn, #offset
    [[nodiscard]] constexpr bool isAddImmediate() const { return (bits & 0xFFC00000) == 0x91000000; }
    [[nodiscard]] std::uint64_t addOffset() const { return bits >> 10 & 0xFFF; }

    /// ldr xd or wd, [xn, #offset]
    [[nodiscard]] constexpr bool isLoadImmediate() const { return (bits & 0xBFC00000) == 0xB9400000; }
    [[nodiscard]] std::uint64_t loadOffset() const { return addOffset() << (bits >> 30); }

    /// braa, blraa, retab and their kin.
    [[nodiscard]] bool isAuthenticatedBranch() const { return (bits & 0xFE9FF800) == 0xD61F0800; }
    [[nodiscard]] Arm64Word asPlainBranch() const { return {bits & 0xFEFF03E0}; }
    /// pacia, autda, xpaci and their kin, which leave a pointer meaning what it did.
    [[nodiscard]] bool isPointerSigning() const { return (bits & 0xFFFF8000) == 0xDAC10000; }
    [[nodiscard]] bool isUndefined() const { return bits >> 16 == 0; }

    /// ldadd, swp and their kin, which put the old value in rd. ldapr has their form, and is only a load.
    [[nodiscard]] bool isAtomicUpdate() const { return (bits & 0x3F200C00) == 0x38200000 && (bits >> 12 & 15) != 12; }
    /// cas, which puts it in rs.
    [[nodiscard]] bool isCompareAndSwap() const { return (bits & 0x3FA07C00) == 0x08A07C00; }
    [[nodiscard]] unsigned rs() const { return bits >> 16 & 31; }
    [[nodiscard]] unsigned accessBytes() const { return 1U << (bits >> 30); }
    /// ldraa or ldrab
    [[nodiscard]] bool isAuthenticatedLoad() const { return (bits & 0xFF200400) == 0xF8200400; }

    std::uint32_t bits;
};

} // namespace catscan
