#include "code/capstone_handle.h"
#include "code/decoder.h"

#include <cstring>
#include <span>

namespace catscan {
namespace {

using Kind = Instruction::Kind;

/// The names of each register by width. The caller-saved ones come first.
constexpr std::array<std::array<x86_reg, 5>, 14> kRegisters{{
    {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL},
    {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL},
    {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH},
    {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH},
    {X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH},
    {X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B},
    {X86_REG_R9, X86_REG_R9D, X86_REG_R9W, X86_REG_R9B},
    {X86_REG_R10, X86_REG_R10D, X86_REG_R10W, X86_REG_R10B},
    {X86_REG_R11, X86_REG_R11D, X86_REG_R11W, X86_REG_R11B},
    {X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH},
    {X86_REG_R12, X86_REG_R12D, X86_REG_R12W, X86_REG_R12B},
    {X86_REG_R13, X86_REG_R13D, X86_REG_R13W, X86_REG_R13B},
    {X86_REG_R14, X86_REG_R14D, X86_REG_R14W, X86_REG_R14B},
    {X86_REG_R15, X86_REG_R15D, X86_REG_R15W, X86_REG_R15B},
}};
constexpr std::uint32_t kCallerSaved = 0x1FF;
constexpr int kNeverKnown = kRegisterCount - 1;

int numberOf(unsigned reg) {
    static constexpr auto kNumbers = [] {
        std::array<std::uint8_t, X86_REG_ENDING> numbers{};
        numbers.fill(kNeverKnown);
        for (std::size_t number = 0; number < kRegisters.size(); ++number)
            for (const x86_reg name : kRegisters[number])
                if (name != X86_REG_INVALID)
                    numbers[name] = static_cast<std::uint8_t>(number);
        return numbers;
    }();
    return reg < kNumbers.size() ? kNumbers[reg] : kNeverKnown;
}

Operand operandOf(const cs_x86_op& operand, std::uint64_t nextAddress) {
    if (operand.type == X86_OP_IMM)
        return {.offset = static_cast<std::uint64_t>(operand.imm)};
    if (operand.type == X86_OP_REG)
        return {.base = numberOf(operand.reg)};
    if (operand.type == X86_OP_MEM && operand.mem.base == X86_REG_RIP)
        return {.offset = nextAddress + static_cast<std::uint64_t>(operand.mem.disp), .isLoad = true};
    return {.base = kNeverKnown};
}

void translate(const CapstoneHandle& capstone, const cs_insn& decoded, Instruction& instruction) {
    const std::span operands(decoded.detail->x86.operands, decoded.detail->x86.op_count);
    const std::uint64_t next = decoded.address + decoded.size;
    const unsigned id = decoded.id;
    const bool isLoop = id == X86_INS_LOOP || id == X86_INS_LOOPE || id == X86_INS_LOOPNE;
    if (id == X86_INS_RET || id == X86_INS_UD2) {
        instruction.kind = Kind::Stop;
    } else if (!operands.empty() && (id == X86_INS_CALL || isLoop || capstone.isIn(CS_GRP_JUMP))) {
        instruction.kind = id == X86_INS_CALL ? Kind::Call : id == X86_INS_JMP ? Kind::Jump : Kind::Branch;
        instruction.operand = operandOf(operands[0], next);
        instruction.clobbered = isLoop ? ~0U : 0;
    } else if (const bool zeroes = id == X86_INS_XOR && operands.size() == 2 && operands[0].type == X86_OP_REG &&
                                   operands[1].type == X86_OP_REG && operands[0].reg == operands[1].reg;
               operands.size() == 2 && operands[0].type == X86_OP_REG && operands[0].size >= 4 &&
               numberOf(operands[0].reg) != kNeverKnown &&
               (zeroes || id == X86_INS_MOV || id == X86_INS_MOVABS || id == X86_INS_LEA)) {
        instruction.kind = Kind::Assign;
        instruction.destination = numberOf(operands[0].reg);
        instruction.narrow = operands[0].size == 4;
        instruction.operand = zeroes ? Operand() : operandOf(operands[1], next);
        instruction.operand.isLoad &= id != X86_INS_LEA;
    } else if (id != X86_INS_CMP && id != X86_INS_TEST && id != X86_INS_PUSH &&
               !(id == X86_INS_MOV && operands[0].type == X86_OP_MEM)) {
        // Capstone 4 is wrong about which operands some instructions write, so every one is assumed to be.
        for (const cs_x86_op& operand : operands)
            if (operand.type == X86_OP_REG)
                instruction.clobbered |= 1U << numberOf(operand.reg);
        for (const unsigned reg : std::span(decoded.detail->regs_write, decoded.detail->regs_write_count))
            instruction.clobbered |= 1U << numberOf(reg);
        if (decoded.detail->x86.prefix[0] != 0 || id == X86_INS_SYSCALL) // rep counts in rcx.
            instruction.clobbered |= kCallerSaved;
    }
}

bool decode(std::string_view code, std::uint64_t address, std::vector<Instruction>& instructions) {
    thread_local CapstoneHandle capstone(CS_ARCH_X86, CS_MODE_64);
    for (std::size_t offset = 0; offset < code.size();) {
        const cs_insn* decoded = capstone.decode(code.data() + offset, code.size() - offset, address + offset);
        if (decoded == nullptr)
            return code.find_first_not_of('\0', offset) == std::string_view::npos; // Padding before the next function.
        translate(capstone, *decoded,
                  instructions.emplace_back(Instruction{.address = address + offset, .size = decoded->size}));
        offset += decoded->size;
    }
    return true;
}

/// Calls, jumps and loads all end in a 32-bit distance from the end of the instruction.
bool mayReferTo(std::string_view code, std::uint64_t address, std::uint64_t target, bool /*isPointer*/) {
    std::uint32_t found = 0;
    auto distance = static_cast<std::uint32_t>(target - address - 4);
    for (std::size_t offset = 0; offset + 4 <= code.size(); ++offset) {
        std::uint32_t word = 0;
        std::memcpy(&word, code.data() + offset, sizeof word);
        found |= word == distance-- ? 1 : 0;
    }
    return found != 0;
}

} // namespace

const InstructionSet kX86_64{decode, mayReferTo, {0, 1, 2, 3}, kCallerSaved};

} // namespace catscan
