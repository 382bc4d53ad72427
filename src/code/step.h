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

    static Operand number(std::uint64_t value) { return {value, Kind::Number}; }
    static Operand in(Register reg) { return {reg, Kind::InRegister}; }
    static Operand address(std::uint64_t value) { return {value, Kind::Address}; }
    static Operand page(std::uint64_t value) { return {value, Kind::Page}; }
    static Operand unknown() { return {0, Kind::Unknown}; }

    bool operator==(const Operand&) const = default;

    std::uint64_t value = 0;
    Kind kind = Kind::Number;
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

    // An app takes hundreds of thousands of steps, so the small fields fill the operands' padding.
    [[no_unique_address]] Operand a;
    Op op = Op::Move;
    Register to = kScratch;
    std::uint8_t size = 8; ///< The bytes that count. The rest of a result is zeros or, if `isSigned`, its sign.
    bool isSigned = false;
    Condition condition = Condition::Equal;
    std::uint8_t length = 0; ///< Of the instruction.
    [[no_unique_address]] Operand b;
    /// For a branch or jump within the function, the index of the step that it goes to.
    std::uint32_t target = kElsewhere;
    std::uint64_t address = 0; ///< Of the instruction.
};

} // namespace catscan
