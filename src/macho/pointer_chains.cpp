#include "macho/pointer_chains.h"

#include "support/format.h"

#include <llvm/BinaryFormat/MachO.h>
#include <llvm/Support/MathExtras.h>

namespace catscan {
namespace {

using namespace llvm::MachO;

constexpr std::uint64_t bits(std::uint64_t value, unsigned first, unsigned count) {
    return value >> first & ((std::uint64_t{1} << count) - 1);
}

} // namespace

PointerChains::PointerChains(const LoadCommands& commands, unsigned format, std::uint32_t maxValidPointer)
    : imageBase_(commands.imageBase()), maxValidPointer_(maxValidPointer), onChain_(commands.file.size()) {
    switch (format) {
    case DYLD_CHAINED_PTR_64: break;
    case DYLD_CHAINED_PTR_64_OFFSET: rebaseBase_ = imageBase_; break;
    case DYLD_CHAINED_PTR_32: layout_ = Layout::Generic32; break;
    case DYLD_CHAINED_PTR_ARM64E: layout_ = Layout::Arm64e; break;
    case DYLD_CHAINED_PTR_ARM64E_USERLAND24: importBits_ = 24; [[fallthrough]];
    case DYLD_CHAINED_PTR_ARM64E_USERLAND:
        layout_ = Layout::Arm64e;
        rebaseBase_ = imageBase_;
        break;
    default:
        throw Error(
            fmt::format("chained pointer format {} is {}, which catscan does not read", format,
                        format != 0 && format <= 14 ? "for shared caches, kernels or firmware" : "an unknown format"));
    }
    if ((layout_ == Layout::Generic32) != (commands.pointerSize == 4))
        throw Error(fmt::format("chained pointer format {} does not fit the image's pointer size", format));
}

void PointerChains::walk(const Bytes& segment, std::uint64_t offset) {
    for (;;) {
        const std::uint64_t slot = slotAt(segment, offset, {"fixup chain", "next"});
        const std::uint64_t step = layout_ == Layout::Generic64 ? 4 * bits(slot, 51, 12)
                                   : layout_ == Layout::Arm64e  ? 8 * bits(slot, 51, 11)
                                                                : 4 * bits(slot, 26, 5);
        // Chains that join have been walked from here on.
        if (!onChain_.insert(segment.base() + offset) || step == 0)
            return;
        offset += step;
    }
}

Pointer PointerChains::bind(std::uint64_t import, std::int64_t addend, std::uint64_t where, Field field) const {
    if (import >= imports.size())
        fail(field, where, fmt::format("binds to import {}, but there are only {}", import, imports.size()));
    return {static_cast<std::uint64_t>(imports[import].addend) + static_cast<std::uint64_t>(addend),
            static_cast<std::uint32_t>(import), Pointer::Kind::Import};
}

Pointer PointerChains::read(const Bytes& bytes, std::uint64_t offset, Field field) const {
    const std::uint64_t slot = slotAt(bytes, offset, field);
    const std::uint64_t where = bytes.base() + offset;
    if (!onChain_.contains(where)) {
        if (slot != 0)
            fail(field, where, "holds a value but is on no fixup chain");
        return {};
    }
    if (layout_ == Layout::Generic64) {
        if (bits(slot, 63, 1) != 0)
            return bind(bits(slot, 0, 24), static_cast<std::int64_t>(bits(slot, 24, 8)), where, field);
        return Pointer::to(rebaseBase_ + bits(slot, 0, 36));
    }
    if (layout_ == Layout::Arm64e) {
        const bool authenticated = bits(slot, 63, 1) != 0;
        if (bits(slot, 62, 1) != 0)
            return bind(bits(slot, 0, importBits_), authenticated ? 0 : llvm::SignExtend64<19>(slot >> 32), where,
                        field);
        return Pointer::to(authenticated ? imageBase_ + bits(slot, 0, 32) : rebaseBase_ + bits(slot, 0, 43));
    }
    if (bits(slot, 31, 1) != 0)
        return bind(bits(slot, 0, 20), static_cast<std::int64_t>(bits(slot, 20, 6)), where, field);
    const std::uint64_t target = bits(slot, 0, 26);
    if (target <= maxValidPointer_)
        return Pointer::to(target);
    // A chain can pass through a small integer, such as a null pointer, to bridge a gap.
    const auto integer = static_cast<std::uint32_t>(target - ((std::uint64_t{64} << 20) + maxValidPointer_) / 2);
    return integer == 0 ? Pointer() : Pointer::to(integer);
}

std::uint32_t PointerChains::integer(const Bytes& bytes, std::uint64_t offset, Field field) const {
    if (layout_ == Layout::Generic32 && bytes.holds(offset, 4) && onChain_.contains(bytes.base() + offset))
        return static_cast<std::uint32_t>(read(bytes, offset, field).value);
    return bytes.read<std::uint32_t>(offset, field);
}

} // namespace catscan
