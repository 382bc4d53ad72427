#pragma once

#include "macho/slice.h"
#include "objc/layouts.h"

namespace catscan {

/// The fields of one runtime structure or list entry, whatever the pointer size and encoding.
class Record {
public:
    Record(const Slice& slice, std::uint64_t address, std::uint64_t size, const char* structure)
        : Record(slice, slice.space.at(address, size, {structure}), address, structure) {}
    Record(const Slice& slice, std::uint64_t address, FieldLayout end)
        : Record(slice, address, end.offset(slice.commands.pointerSize), end.name) {}

    /// One entry of a list.
    [[nodiscard]] Record part(std::uint64_t offset, std::uint64_t size) const {
        return {slice_, bytes_.slice(offset, size, {structure_}), address_ + offset, structure_};
    }

    [[nodiscard]] std::uint64_t addressOf(FieldLayout field) const { return address_ + offsetOf(field); }

    [[nodiscard]] std::uint32_t integer(FieldLayout field) const {
        return slice_.pointers->integer(bytes_, offsetOf(field), nameOf(field));
    }

    [[nodiscard]] Pointer pointer(FieldLayout field) const {
        return slice_.pointers->read(bytes_, offsetOf(field), nameOf(field));
    }

    /// A pointer into this image that must not be null.
    [[nodiscard]] std::uint64_t address(FieldLayout field) const { return targetOf(pointer(field), field); }

    /// 0 for a null pointer, and for one into another image.
    [[nodiscard]] std::uint64_t addressOrZero(FieldLayout field) const {
        const Pointer found = pointer(field);
        return found.kind == Pointer::Kind::Import ? slice_.localTarget(found).value_or(0) : found.value;
    }

    [[nodiscard]] ListRef list(FieldLayout field) const {
        const Pointer found = pointer(field);
        if (found.kind == Pointer::Kind::Null)
            return {};
        const std::uint64_t target = targetOf(found, field);
        if (!slice_.space.isStored(target))
            fail(nameOf(field), addressOf(field), "points outside the image");
        return {target};
    }

    [[nodiscard]] std::string_view string(FieldLayout field) const {
        return slice_.space.string(address(field), nameOf(field));
    }

    /// Empty for a null pointer.
    [[nodiscard]] std::string_view optionalString(FieldLayout field) const {
        const Pointer found = pointer(field);
        if (found.kind == Pointer::Kind::Null)
            return {};
        return slice_.space.string(targetOf(found, field), nameOf(field));
    }

    /// The target of a 32-bit offset from the field itself; nothing for an offset of 0.
    [[nodiscard]] std::optional<std::uint64_t> relative(FieldLayout field) const {
        const std::int64_t distance = slice_.pointers->distance(bytes_, offsetOf(field), nameOf(field));
        return distance == 0 ? std::nullopt : std::optional(addressOf(field) + static_cast<std::uint64_t>(distance));
    }

private:
    Record(const Slice& slice, Bytes bytes, std::uint64_t address, const char* structure)
        : slice_(slice), bytes_(bytes), address_(address), structure_(structure) {}

    [[nodiscard]] std::uint64_t offsetOf(FieldLayout field) const { return field.offset(slice_.commands.pointerSize); }
    [[nodiscard]] Field nameOf(FieldLayout field) const { return {structure_, field.name}; }

    [[nodiscard]] std::uint64_t targetOf(Pointer found, FieldLayout field) const {
        if (found.kind == Pointer::Kind::Address) [[likely]]
            return found.value;
        const auto target = slice_.localTarget(found);
        if (!target)
            fail(nameOf(field), addressOf(field), "is null or points into another image");
        return *target;
    }

    const Slice& slice_;
    Bytes bytes_;
    std::uint64_t address_;
    const char* structure_;
};

} // namespace catscan
