#pragma once

#include "code/step.h"

#include <cstring>
#include <optional>
#include <type_traits>

namespace catscan {

/// What a register or a word of memory holds, as far as is known.
struct Value {
    enum class Kind : std::uint8_t {
        Unknown,
        Number,
        Pointer,  ///< To the offset `number` in the space `id`: an image, the stack or an allocation.
        Import,   ///< The address of the name `id`, in a library that was not read.
        Class,    ///< The Program's receiver `id`. A class stands for its instances, and a metaclass for its class.
        Selector, ///< The name `id`.
        Text,     ///< A string that was made at run time, with the name `id` as its text.
        Method,   ///< The Program's slot `id`.
        Imp,      ///< The Program's implementation `id`.
        Unlisted, ///< Any method that the list `id` does not name, or that method's name. See method_lists.h.
    };

    /// Where a value came from.
    enum Taint : std::uint8_t {
        FromArgument = 1, ///< A caller might know it.
        FromVariable = 2,
        FromAddress = 4,       ///< It is somewhere near a known address, as in a jump table.
        NotADelegate = 8,      ///< An object that was passed in, or was declared with a class and not as `id`.
        PerhapsInherited = 16, ///< A Method of an unread or unknown class, which is only assumed to be its own.
        PerhapsAdded = 32,     ///< A Method that only some paths added. On the others it is a superclass's.
    };

    static Value unknown(std::uint8_t taint = 0) { return {.taint = taint}; }
    static Value of(std::uint64_t number) { return {.kind = Kind::Number, .number = number}; }
    static Value of(Kind kind, std::uint32_t id) { return {.kind = kind, .id = id}; }
    static Value pointer(std::uint32_t space, std::uint64_t offset) {
        return {.kind = Kind::Pointer, .id = space, .number = offset};
    }

    [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
    [[nodiscard]] bool isNumber() const { return kind == Kind::Number && unknownBytes == 0; }
    [[nodiscard]] bool isNull() const { return isNumber() && number == 0; }
    /// Whether it is one of the kinds that stand for an address, and so is not 0.
    [[nodiscard]] bool isReference() const { return kind > Kind::Number; }
    /// Whether it is a class, a selector, a string, a method or an implementation: what a hook is made of.
    [[nodiscard]] bool isName() const { return kind >= Kind::Class; }
    [[nodiscard]] Value plus(std::uint64_t offset) const {
        return is(Kind::Pointer) ? pointer(id, number + offset) : unknown(taint);
    }
    [[nodiscard]] Value orNull(bool may = true) const {
        Value copy = *this;
        copy.mayBeNull = isReference() && may;
        return copy;
    }

    /// The fields leave no padding, so this takes two comparisons, not six.
    bool operator==(const Value& other) const { return std::memcmp(this, &other, sizeof other) == 0; }

    Kind kind = Kind::Unknown;
    bool mayBeNull = false; ///< It is this on some paths, and 0 on others.
    std::uint8_t taint = 0;
    std::uint8_t unknownBytes = 0; ///< For a number in memory that was written in parts, a bit for each byte.
    std::uint32_t id = 0;
    std::uint64_t number = 0;
};

static_assert(std::has_unique_object_representations_v<Value>);

/// What is known where two paths meet.
Value join(Value a, Value b);

/// 1, 0 or unknown.
inline Value isNotNull(Value value) {
    if (value.isNull() || (value.isReference() && !value.mayBeNull))
        return Value::of(value.isNull() ? 0 : 1);
    return Value::unknown();
}

/// The low `size` bytes. Part of a reference is unknown.
Value truncate(Value value, unsigned size, bool isSigned, unsigned pointerSize);

/// One of the steps from Add to ShiftRight, before truncation.
Value compute(Step::Op op, Value a, Value b, unsigned size, bool isSigned);

/// The processor's flags, kept as the comparison that set them.
struct Flags {
    /// Nothing if it cannot be decided.
    [[nodiscard]] std::optional<bool> hold(Condition condition) const;

    bool operator==(const Flags&) const = default;

    Value a;
    Value b;
    std::uint8_t size = 8;
    bool knowsCarry = true;
};

} // namespace catscan
