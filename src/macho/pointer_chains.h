#pragma once

#include "macho/pointers.h"

namespace catscan {

/// Pointers that hold their own fixup and the distance to the next: chained fixups, and the threaded binds that came
/// before them.
class PointerChains : public PointerReader {
public:
    /// Throws for a format that no user-space image has.
    PointerChains(const LoadCommands& commands, unsigned format, std::uint32_t maxValidPointer = 0);

    /// Marks the slots on the chain that starts at `offset` in `segment`. Only those are pointers.
    void walk(const Bytes& segment, std::uint64_t offset);
    [[nodiscard]] bool isFixedUp(std::uint64_t offset) const override { return onChain_.contains(offset); }
    [[nodiscard]] Pointer read(const Bytes& bytes, std::uint64_t offset, Field field) const override;
    [[nodiscard]] std::uint32_t integer(const Bytes& bytes, std::uint64_t offset, Field field) const override;

private:
    enum class Layout : std::uint8_t { Generic64, Arm64e, Generic32 };

    [[nodiscard]] std::uint64_t slotAt(const Bytes& bytes, std::uint64_t offset, Field field) const {
        return layout_ == Layout::Generic32 ? bytes.read<std::uint32_t>(offset, field)
                                            : bytes.read<std::uint64_t>(offset, field);
    }
    [[nodiscard]] Pointer bind(std::uint64_t import, std::int64_t addend, std::uint64_t where, Field field) const;

    Layout layout_ = Layout::Generic64;
    unsigned importBits_ = 16;
    std::uint64_t imageBase_;
    std::uint64_t rebaseBase_ = 0; ///< The image base where targets are offsets, 0 where they are addresses.
    std::uint32_t maxValidPointer_;
    SlotSet onChain_;
};

} // namespace catscan
