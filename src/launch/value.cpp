#include "launch/value.h"

#include <llvm/Support/MathExtras.h>

namespace catscan {
namespace {

using Kind = Value::Kind;
using Op = Step::Op;

std::uint64_t lowBytes(std::uint64_t number, unsigned size, bool isSigned) {
    return isSigned ? static_cast<std::uint64_t>(llvm::SignExtend64(number, 8 * size))
                    : number & llvm::maskTrailingOnes<std::uint64_t>(8 * size);
}

std::uint64_t computeNumber(Op op, std::uint64_t a, std::uint64_t b, unsigned size, bool isSigned) {
    const std::uint64_t shift = b % (size == 8 ? 64 : 32);
    switch (op) {
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::ShiftLeft: return a << shift;
    default: break;
    }
    a = lowBytes(a, size, isSigned);
    return isSigned ? static_cast<std::uint64_t>(static_cast<std::int64_t>(a) >> shift) : a >> shift;
}

bool numbersHold(Condition condition, std::uint64_t a, std::uint64_t b, unsigned size) {
    const auto asSigned = [&](std::uint64_t number) { return llvm::SignExtend64(number, 8 * size); };
    a = lowBytes(a, size, false);
    b = lowBytes(b, size, false);
    switch (condition) {
    case Condition::Equal: return a == b;
    case Condition::Below: return a < b;
    case Condition::Above: return a > b;
    case Condition::Less: return asSigned(a) < asSigned(b);
    case Condition::Greater: return asSigned(a) > asSigned(b);
    case Condition::Negative: return asSigned(a - b) < 0;
    default: return !numbersHold(opposite(condition), a, b, size);
    }
}

/// For two references that are not null.
std::optional<bool> areSame(Value a, Value b) {
    if (a.is(Kind::Unlisted) || b.is(Kind::Unlisted))
        return std::nullopt;
    // A Method is the same one, whichever subclass it was asked of.
    if (a.is(Kind::Method) && b.is(Kind::Method))
        return ((a.taint | b.taint) & (Value::PerhapsInherited | Value::PerhapsAdded)) != 0
                   ? std::nullopt
                   : std::optional(a.id == b.id);
    // Two implementations may be one function, and two strings one object.
    const auto mayHaveTwin = [](Value value) { return value.is(Kind::Imp) || value.is(Kind::Text); };
    return a != b && (mayHaveTwin(a) || mayHaveTwin(b)) ? std::nullopt : std::optional(a == b);
}

std::optional<bool> areEqual(Value a, Value b) {
    // dispatch_once tests its token inline. One that is not known has not run, or else its block is of no interest.
    if ((a.taint & Value::FromVariable) != 0 && b == Value::of(~std::uint64_t{0}))
        return false;
    if (a.is(Kind::Unknown) || b.is(Kind::Unknown))
        return std::nullopt;
    if (!a.isReference() || !b.isReference())
        return a.mayBeNull || b.mayBeNull ? std::nullopt : std::optional(a == b);
    const auto same = areSame(a.orNull(false), b.orNull(false));
    const bool hangsOnNull = same == true ? a.mayBeNull || b.mayBeNull : a.mayBeNull && b.mayBeNull;
    return hangsOnNull ? std::nullopt : same;
}

} // namespace

Value join(Value a, Value b) {
    if (a == b)
        return a;
    if (a.isReference() && (b.isNull() || a.orNull() == b.orNull()))
        return a.orNull();
    if (b.isReference() && a.isNull())
        return b.orNull();
    return Value::unknown(a.taint | b.taint);
}

Value truncate(Value value, unsigned size, bool isSigned, unsigned pointerSize) {
    if (value.is(Kind::Number))
        return (value.unknownBytes & llvm::maskTrailingOnes<unsigned>(size)) == 0
                   ? Value::of(lowBytes(value.number, size, isSigned))
                   : Value::unknown();
    return size >= pointerSize ? value : Value::unknown(value.taint);
}

Value compute(Op op, Value a, Value b, unsigned size, bool isSigned) {
    if (a.isNumber() && b.isNumber())
        return Value::of(computeNumber(op, a.number, b.number, size, isSigned));
    if (a.isNumber() && op != Op::Subtract && op != Op::ShiftLeft && op != Op::ShiftRight)
        std::swap(a, b);
    if (b.isNull())
        return op == Op::And || op == Op::Multiply ? b : a;
    // And aligns the stack, and Or adds to an address that is aligned.
    const bool movesPointer = op == Op::Add || op == Op::Subtract || op == Op::Or ||
                              (op == Op::And && static_cast<std::int64_t>(b.number) < 0);
    if (a.is(Kind::Pointer) && b.isNumber() && movesPointer)
        return Value::pointer(a.id, computeNumber(op, a.number, b.number, size, isSigned));
    if (op == Op::Subtract && a.is(Kind::Pointer) && b.is(Kind::Pointer) && a.id == b.id)
        return Value::of(a.number - b.number);
    const bool isNearAddress = op == Op::Add && (a.is(Kind::Pointer) || b.is(Kind::Pointer));
    return Value::unknown(((a.taint | b.taint) & Value::FromArgument) | (isNearAddress ? Value::FromAddress : 0));
}

std::optional<bool> Flags::hold(Condition condition) const {
    const bool isEquality = condition <= Condition::NotEqual;
    const bool needsCarry = !isEquality && condition <= Condition::BelowOrEqual;
    if (condition >= Condition::Overflow || (needsCarry && !knowsCarry))
        return std::nullopt;
    if (a.isNumber() && b.isNumber())
        return numbersHold(condition, a.number, b.number, size);
    if (a.is(Kind::Pointer) && b.is(Kind::Pointer) && a.id == b.id && !a.mayBeNull && !b.mayBeNull)
        return numbersHold(condition, a.number, b.number, 8);
    const auto equal = isEquality ? areEqual(a, b) : std::nullopt;
    return equal ? std::optional(*equal == (condition == Condition::Equal)) : std::nullopt;
}

} // namespace catscan
