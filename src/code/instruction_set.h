#pragma once

#include "code/step.h"

#include <array>
#include <span>
#include <string_view>

namespace catscan {

/// An instruction that refers to an address: a call, a jump, a load, or the making of a pointer.
struct Reference {
    std::uint64_t from;
    std::uint64_t to;
};

/// The same, as a scan finds it. An image has millions of these.
struct ShortReference {
    std::uint32_t offset; ///< In the code that was scanned.
    std::uint32_t to;     ///< The low half of the address.
};

struct TargetRange {
    [[nodiscard]] bool contains(std::uint64_t address) const { return address - first <= last - first; }

    std::uint64_t first;
    std::uint64_t last;
};

/// What differs between instruction sets.
struct InstructionSet {
    /// Appends the steps of the instructions in `code`, and returns false if some bytes are not any.
    bool (*decode)(std::string_view code, std::uint64_t address, std::vector<Step>& steps);
    /// Appends the references to the wanted addresses, in any order. It matches patterns in raw bytes, which is a
    /// hundred times quicker than decoding, and now and then it finds one that is not there.
    void (*scan)(std::string_view code, std::uint64_t address, TargetRange wanted, std::vector<ShortReference>& found);

    std::span<const Register> arguments;
    Register result;
    unsigned callerSavedCount;   ///< They are the first registers.
    unsigned returnAddressBytes; ///< What a call pushes.
    bool passesVariadicsOnStack;
};

extern const InstructionSet kArm64;
extern const InstructionSet kX86_64;

} // namespace catscan
