// Machine instructions, reduced to what following constants and calls needs.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace catscan {

inline constexpr int kNoRegister = -1;
inline constexpr int kRegisterCount = 32;

/// `base + offset`, or what memory holds there.
struct Operand {
    int base = kNoRegister;
    std::uint64_t offset = 0;
    bool isLoad = false;
    std::string_view import; ///< In an object file, an undefined symbol that the operand stands for.
};

struct Instruction {
    enum class Kind : std::uint8_t {
        Other,  ///< Changes at most the `clobbered` registers.
        Assign, ///< `destination = operand`
        Page,   ///< The same, but only half of an address.
        Call,
        Jump,
        Branch, ///< Goes to `operand` or on to the next instruction.
        Stop,
    };

    std::uint64_t address = 0;
    unsigned size = 0;
    Kind kind = Kind::Other;
    int destination = kNoRegister;
    bool narrow = false; ///< The result is cut to 32 bits.
    Operand operand;
    std::uint32_t clobbered = 0; ///< A bit for each register.
};

/// What differs between instruction sets.
struct InstructionSet {
    /// Appends the instructions in `code`, and returns false if some bytes are not any.
    bool (*decode)(std::string_view code, std::uint64_t address, std::vector<Instruction>& instructions);
    /// A quick test on raw bytes that is never false for code that refers to `target`, a stub or its pointer.
    bool (*mayReferTo)(std::string_view code, std::uint64_t address, std::uint64_t target, bool isPointer);
    std::array<int, 4> arguments;
    std::uint32_t callerSaved;
};

extern const InstructionSet kArm64;
extern const InstructionSet kX86_64;

} // namespace catscan
