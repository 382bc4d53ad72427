#pragma once

#include "macho/exports.h"
#include "macho/shared_space.h"

namespace catscan {

/// One Mach-O image as an address space.
class Slice {
    // Unused by an image in a shared cache. They are first because the members below refer to them.
    Budget ownBudget_;
    std::optional<AddressSpace> ownSpace_;

public:
    /// `sharedCache` is null unless the image is in one.
    Slice(const LoadCommands& loadCommands, const SharedSpace* sharedCache);

    [[nodiscard]] Pointer pointerAt(std::uint64_t address, Field field) const {
        return pointers->read(space.at(address, commands.pointerSize, field), 0, field);
    }
    [[nodiscard]] const Import& importOf(Pointer pointer) const { return pointers->imports[pointer.import]; }

    /// Where a pointer leads in this image, if it does. An image can bind to a symbol of its own.
    [[nodiscard]] std::optional<std::uint64_t> localTarget(Pointer pointer) const {
        if (pointer.kind == Pointer::Kind::Import) [[unlikely]]
            return ownDefinition(pointer);
        return pointer.kind == Pointer::Kind::Null ? std::nullopt : std::optional(pointer.value);
    }

    /// A function's address as its symbol has it, without the bit that marks Thumb code.
    [[nodiscard]] std::uint64_t codeAddress(std::uint64_t target) const {
        return commands.cpuType == llvm::MachO::CPU_TYPE_ARM ? target & ~std::uint64_t{1} : target;
    }

    /// The static initializers, in call order.
    [[nodiscard]] std::vector<std::uint64_t> initializers() const;

    const LoadCommands& commands;
    const SharedSpace* const cache;
    const Budget& budget;
    const AddressSpace& space;
    const SymbolTable symbols;
    const Exports exports;
    const std::shared_ptr<const PointerReader> pointers;

private:
    [[nodiscard]] std::optional<std::uint64_t> ownDefinition(Pointer pointer) const;
};

} // namespace catscan
