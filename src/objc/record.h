#pragma once

#include "macho/slice.h"

namespace catscan {

/// The fields of one runtime structure or list, whatever the pointer size and encoding.
class Record {
public:
    Record(const Slice& slice, std::uint64_t address, std::uint64_t size, const char* structure)
        : slice_(slice), bytes_(slice.space.at(address, size, {structure})), address_(address), structure_(structure) {}

    [[nodiscard]] std::uint32_t integer(std::uint64_t offset, const char* field) const {
        return slice_.pointers->integer(bytes_, offset, {structure_, field});
    }

    [[nodiscard]] Pointer pointer(std::uint64_t offset, const char* field) const {
        return slice_.pointers->read(bytes_, offset, {structure_, field});
    }

    /// A pointer into this image that must not be null.
    [[nodiscard]] std::uint64_t address(std::uint64_t offset, const char* field) const {
        return targetOf(pointer(offset, field), offset, field);
    }

    /// 0 for a null pointer, and for one into another image.
    [[nodiscard]] std::uint64_t addressOrZero(std::uint64_t offset, const char* field) const {
        const Pointer found = pointer(offset, field);
        return found.kind == Pointer::Kind::Import ? slice_.localTarget(found).value_or(0) : found.value;
    }

    [[nodiscard]] ListRef list(std::uint64_t offset, const char* field) const {
        const Pointer found = pointer(offset, field);
        if (found.kind == Pointer::Kind::Null)
            return {};
        const std::uint64_t target = targetOf(found, offset, field);
        if (!slice_.space.isStored(target))
            fail({structure_, field}, address_ + offset, "points outside the image");
        return {target};
    }

    [[nodiscard]] std::string_view string(std::uint64_t offset, const char* field) const {
        return slice_.space.string(address(offset, field), {structure_, field});
    }

    /// Empty for a null pointer.
    [[nodiscard]] std::string_view optionalString(std::uint64_t offset, const char* field) const {
        const Pointer found = pointer(offset, field);
        if (found.kind == Pointer::Kind::Null)
            return {};
        return slice_.space.string(targetOf(found, offset, field), {structure_, field});
    }

    /// The target of a 32-bit offset from the field itself; nothing for an offset of 0.
    [[nodiscard]] std::optional<std::uint64_t> relative(std::uint64_t offset, const char* field) const {
        const std::int64_t distance = slice_.pointers->distance(bytes_, offset, {structure_, field});
        return distance == 0 ? std::nullopt : std::optional(address_ + offset + static_cast<std::uint64_t>(distance));
    }

private:
    [[nodiscard]] std::uint64_t targetOf(Pointer found, std::uint64_t offset, const char* field) const {
        if (found.kind == Pointer::Kind::Address) [[likely]]
            return found.value;
        const auto target = slice_.localTarget(found);
        if (!target)
            fail({structure_, field}, address_ + offset, "is null or points into another image");
        return *target;
    }
    const Slice& slice_;
    Bytes bytes_;
    std::uint64_t address_;
    const char* structure_;
};

} // namespace catscan
