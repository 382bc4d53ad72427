// Machine instructions, reduced to a few kinds of step that are the same for every instruction set.
#pragma once

#include <cstdint>
#include <vector>

namespace catscan {

/// The general registers come first, in each instruction set's own numbering.
using Register = std::uint8_t;
inline constexpr Register kStackPointer = 31;
/// For the intermediate results of one instruction.
inline constexpr Register kScratch = 32;
inline constexpr Register kSecondScratch = 33;
/// A vector register is two halves, the low one first. They matter because compilers copy pairs of pointers in them.
inline constexpr Register kFirstVectorHalf = 34;
inline constexpr unsigned kRegisterCount = kFirstVectorHalf + 2 * 32;

struct Operand {
    enum class Kind : std::uint8_t {
        Number,
        InRegister,
        Address, ///< In the function's image.
        Page,    ///< An address that the next instructions complete.
        Unknown,
    };

    static Operand number(std::uint64_t value) { return {Kind::Number, value}; }
    static Operand in(Register reg) { return {Kind::InRegister, reg}; }
    static Operand address(std::uint64_t value) { return {Kind::Address, value}; }
    static Operand unknown() { return {Kind::Unknown}; }

    bool operator==(const Operand&) const = default;

    Kind kind = Kind::Number;
    std::uint64_t value = 0;
};

/// How `a` stood to `b` in the last comparison. Each is next to its opposite.
enum class Condition : std::uint8_t {
    Equal,
    NotEqual,
    Below,
    AboveOrEqual,
    Above,
    BelowOrEqual,
    Less,
    GreaterOrEqual,
    Greater,
    LessOrEqual,
    Negative,
    NotNegative,
    Overflow,
    NoOverflow,
};

inline Condition opposite(Condition condition) {
    return static_cast<Condition>(static_cast<unsigned>(condition) ^ 1U);
}

struct Step {
    enum class Op : std::uint8_t {
        Move,  ///< to = a
        Load,  ///< to = memory[a + b]
        Store, ///< memory[a + b] = to
        // to = a OP b
        Add,
        Subtract,
        Multiply,
        And,
        Or,
        Xor,
        ShiftLeft,
        ShiftRight,
        Select,        ///< to = condition ? a : b
        Compare,       ///< Sets the flags from a and b.
        CompareResult, ///< Sets the flags from the result in a, which tells nothing of a carry.
        Branch,        ///< To a, on the condition.
        BranchOnValue, ///< To a, on the condition of b against zero. The flags stay.
        Jump,          ///< To a.
        Call,          ///< a
        Return,
        Trap,
    };
    static constexpr std::uint32_t kElsewhere = UINT32_MAX;

    [[nodiscard]] bool isBranch() const { return op == Op::Branch || op == Op::BranchOnValue; }
    [[nodiscard]] bool goesOn() const { return op != Op::Jump && op != Op::Return && op != Op::Trap; }
    [[nodiscard]] bool writesRegister() const { return op <= Op::Select && op != Op::Store; }

    Op op = Op::Move;
    Register to = kScratch;
    Operand a;
    Operand b;
    std::uint8_t size = 8; ///< The bytes that count. The rest of a result is zeros or, if `isSigned`, its sign.
    bool isSigned = false;
    Condition condition = Condition::Equal;
    std::uint8_t length = 0;   ///< Of the instruction.
    std::uint64_t address = 0; ///< Of the instruction.
    /// For a branch or jump within the function, the index of the step that it goes to.
    std::uint32_t target = kElsewhere;
};

} // namespace catscan
