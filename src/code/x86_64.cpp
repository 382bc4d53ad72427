// x86_64 instructions to steps. Those that make addresses, move data, count and branch are modelled. Any other makes
// its result unknown.
#include "code/capstone_handle.h"
#include "code/instruction_set.h"
#include "code/step_writer.h"

#include <llvm/Support/Endian.h>

#include <optional>

namespace catscan {
namespace {

using Op = Step::Op;

/// The names of each register by width. The caller-saved ones come first, and the arguments first among those.
constexpr std::array<std::array<x86_reg, 4>, 15> kRegisters{{
    {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL},
    {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL},
    {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL},
    {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL},
    {X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B},
    {X86_REG_R9, X86_REG_R9D, X86_REG_R9W, X86_REG_R9B},
    {X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL},
    {X86_REG_R10, X86_REG_R10D, X86_REG_R10W, X86_REG_R10B},
    {X86_REG_R11, X86_REG_R11D, X86_REG_R11W, X86_REG_R11B},
    {X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL},
    {X86_REG_R12, X86_REG_R12D, X86_REG_R12W, X86_REG_R12B},
    {X86_REG_R13, X86_REG_R13D, X86_REG_R13W, X86_REG_R13B},
    {X86_REG_R14, X86_REG_R14D, X86_REG_R14W, X86_REG_R14B},
    {X86_REG_R15, X86_REG_R15D, X86_REG_R15W, X86_REG_R15B},
    {X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL},
}};
constexpr std::array<Register, 6> kArguments{0, 1, 2, 3, 4, 5};
constexpr Register kRax = 6;
constexpr Register kRbp = 14;
constexpr unsigned kCallerSavedCount = 9;

/// Nothing for a register that is not followed, such as ah.
std::optional<Register> numberOf(unsigned reg) {
    if (reg == X86_REG_RSP)
        return kStackPointer;
    if (const unsigned vector = reg - X86_REG_XMM0; vector < 16)
        return kFirstVectorHalf + 2 * vector;
    for (std::size_t number = 0; number < kRegisters.size(); ++number)
        if (std::ranges::count(kRegisters[number], reg) != 0)
            return static_cast<Register>(number);
    return std::nullopt;
}

/// From what follows j, set or cmov in a mnemonic.
Condition conditionOf(std::string_view suffix) {
    constexpr std::array<std::string_view, 12> kInOrder{"e", "ne", "b", "ae", "a", "be",
                                                        "l", "ge", "g", "le", "s", "ns"};
    return static_cast<Condition>(std::ranges::find(kInOrder, suffix) - kInOrder.begin());
}

class Translator {
public:
    Translator(const cs_insn& decoded, StepWriter& out)
        : decoded_(decoded), operands_(decoded.detail->x86.operands, decoded.detail->x86.op_count), out_(out),
          size_(operands_.empty() ? 8 : operands_[0].size) {}

    void translate() {
        if (control() || conditional() || (!operands_.empty() && (movement() || arithmetic())) ||
            (operands_.size() == 2 && vector()))
            return;
        // Capstone 4 is wrong about which operands some instructions write, so every register is assumed to be.
        for (const cs_x86_op& operand : operands_)
            if (operand.type == X86_OP_REG)
                forget(operand.reg);
        if (operands_.size() > 1 && operands_[0].type == X86_OP_MEM)
            write(0, Operand::unknown());
        for (const unsigned reg : std::span(decoded_.detail->regs_write, decoded_.detail->regs_write_count))
            forget(reg);
        out_.forgetFlags();
    }

private:
    void forget(unsigned reg) {
        const Register number = numberOf(reg).value_or(kScratch);
        out_.forget(number);
        if (number >= kFirstVectorHalf)
            out_.forget(number + 1);
    }

    static Operand valueOf(unsigned reg) {
        if (reg == X86_REG_INVALID)
            return Operand::number(0);
        const auto number = numberOf(reg);
        return number ? Operand::in(*number) : Operand::unknown();
    }

    Operand addressOf(const x86_op_mem& memory) {
        const auto displacement = static_cast<std::uint64_t>(memory.disp);
        if (memory.base == X86_REG_RIP)
            return Operand::address(decoded_.address + decoded_.size + displacement);
        if (memory.segment == X86_REG_GS)
            return Operand::unknown();
        Operand base = valueOf(memory.base);
        if (memory.index != X86_REG_INVALID) {
            const Operand scaled = memory.scale == 1 ? valueOf(memory.index)
                                                     : out_.compute(Op::Multiply, kSecondScratch, valueOf(memory.index),
                                                                    Operand::number(memory.scale));
            base = out_.compute(Op::Add, kSecondScratch, base, scaled);
        }
        return out_.compute(Op::Add, kSecondScratch, base, Operand::number(displacement));
    }

    /// An instruction has one memory operand at most, so one scratch register does for it.
    Operand read(std::size_t index) {
        if (index >= operands_.size())
            return Operand::unknown();
        const cs_x86_op& operand = operands_[index];
        if (operand.type == X86_OP_IMM)
            return Operand::number(static_cast<std::uint64_t>(operand.imm));
        if (operand.type == X86_OP_REG)
            return valueOf(operand.reg);
        return out_.compute(Op::Load, kScratch, addressOf(operand.mem), {}, std::min<unsigned>(operand.size, 8));
    }

    bool write(std::size_t index, Operand value) {
        const cs_x86_op& operand = operands_[index];
        const unsigned size = std::min<unsigned>(operand.size, 8);
        if (operand.type == X86_OP_REG) {
            out_.move(numberOf(operand.reg).value_or(kScratch), value, size);
        } else if (operand.type == X86_OP_MEM) {
            out_.move(kScratch, value);
            out_.add(Op::Store, kScratch, addressOf(operand.mem), {}, size);
        }
        return true;
    }

    Operand destination() {
        const Operand target = read(0);
        return target.kind == Operand::Kind::Number ? Operand::address(target.value) : target;
    }

    void pop(Register to) {
        out_.add(Op::Load, to, Operand::in(kStackPointer));
        out_.add(Op::Add, kStackPointer, Operand::in(kStackPointer), Operand::number(8));
    }

    bool control() {
        switch (decoded_.id) {
        case X86_INS_NOP: return true;
        case X86_INS_RET: out_.add(Op::Return); return true;
        case X86_INS_UD2:
        case X86_INS_HLT:
        case X86_INS_INT3: out_.add(Op::Trap); return true;
        case X86_INS_CALL: out_.add(Op::Call, kScratch, destination()); return true;
        case X86_INS_JMP: out_.add(Op::Jump, kScratch, destination()); return true;
        case X86_INS_CDQE: out_.move(kRax, Operand::in(kRax), 4, true); return true;
        case X86_INS_LEAVE:
            out_.move(kStackPointer, Operand::in(kRbp));
            pop(kRbp);
            return true;
        default: return false;
        }
    }

    bool conditional() {
        const std::string_view name = decoded_.mnemonic;
        if (name.starts_with('j')) {
            out_.add(Op::Branch, kScratch, destination()).condition = conditionOf(name.substr(1));
            return true;
        }
        if (name.starts_with("set"))
            out_.select(conditionOf(name.substr(3)), kScratch, Operand::number(1), {}, 1);
        else if (name.starts_with("cmov"))
            out_.select(conditionOf(name.substr(4)), kScratch, read(1), read(0), 8);
        else
            return false;
        return !operands_.empty() && write(0, Operand::in(kScratch));
    }

    bool movement() {
        switch (decoded_.id) {
        case X86_INS_MOV:
        case X86_INS_MOVABS: return write(0, read(1));
        case X86_INS_MOVZX:
        case X86_INS_MOVSX:
        case X86_INS_MOVSXD:
            return write(
                0, out_.compute(Op::Move, kScratch, read(1), {}, operands_.back().size, decoded_.id != X86_INS_MOVZX));
        case X86_INS_LEA: return write(0, addressOf(operands_.back().mem));
        case X86_INS_PUSH:
            out_.move(kScratch, read(0));
            out_.add(Op::Subtract, kStackPointer, Operand::in(kStackPointer), Operand::number(8));
            out_.add(Op::Store, kScratch, Operand::in(kStackPointer));
            return true;
        case X86_INS_POP: pop(kScratch); return write(0, Operand::in(kScratch));
        default: return false;
        }
    }

    bool binary(Op op, Operand b, bool isSigned = false) {
        const Operand a = read(0);
        if (op == Op::Subtract)
            out_.compare(a, b, size_);
        const Operand result = out_.compute(op, kScratch, a, b, size_, isSigned);
        if (op != Op::Subtract)
            out_.compareResult(result, size_);
        return write(0, result);
    }

    [[nodiscard]] bool hasOneRegisterTwice() const {
        return operands_.size() == 2 && operands_[0].type == X86_OP_REG && operands_[1].type == X86_OP_REG &&
               operands_[0].reg == operands_[1].reg;
    }

    bool arithmetic() {
        const Operand one = Operand::number(1);
        switch (decoded_.id) {
        case X86_INS_ADD: return binary(Op::Add, read(1));
        case X86_INS_SUB: return binary(Op::Subtract, read(1));
        case X86_INS_INC: return binary(Op::Add, one);
        case X86_INS_DEC: return binary(Op::Subtract, one);
        case X86_INS_AND: return binary(Op::And, read(1));
        case X86_INS_OR: return binary(Op::Or, read(1));
        case X86_INS_XOR: return hasOneRegisterTwice() ? binary(Op::And, Operand::number(0)) : binary(Op::Xor, read(1));
        case X86_INS_NOT: return write(0, out_.compute(Op::Xor, kScratch, read(0), Operand::number(~std::uint64_t{0})));
        case X86_INS_SHL: return binary(Op::ShiftLeft, read(1));
        case X86_INS_SHR: return binary(Op::ShiftRight, read(1));
        case X86_INS_SAR: return binary(Op::ShiftRight, read(1), true);
        case X86_INS_IMUL:
            if (operands_.size() == 3)
                return write(0, out_.compute(Op::Multiply, kScratch, read(1), read(2)));
            return operands_.size() == 2 && binary(Op::Multiply, read(1));
        case X86_INS_CMP: out_.compare(read(0), read(1), size_); return true;
        case X86_INS_TEST:
            out_.compare(hasOneRegisterTwice() ? read(0) : out_.compute(Op::And, kScratch, read(0), read(1)), {},
                         size_);
            return true;
        default: return false;
        }
    }

    [[nodiscard]] std::optional<Register> vectorAt(std::size_t index) const {
        const auto number = operands_[index].type == X86_OP_REG ? numberOf(operands_[index].reg) : std::nullopt;
        return number >= kFirstVectorHalf ? number : std::nullopt;
    }

    bool moveVector(unsigned size) {
        const auto to = vectorAt(0);
        const auto from = vectorAt(1);
        if (to && operands_[1].type == X86_OP_MEM)
            out_.transfer(Op::Load, *to, addressOf(operands_[1].mem), 0, size);
        else if (from && operands_[0].type == X86_OP_MEM)
            out_.transfer(Op::Store, *from, addressOf(operands_[0].mem), 0, size);
        else if (to)
            out_.moveHalves(*to, read(1), from && size == 16 ? Operand::in(*from + 1) : Operand());
        else
            return from && write(0, Operand::in(*from));
        return true;
    }

    bool vector() {
        const auto to = vectorAt(0);
        switch (decoded_.id) {
        case X86_INS_MOVAPS:
        case X86_INS_MOVAPD:
        case X86_INS_MOVUPS:
        case X86_INS_MOVUPD:
        case X86_INS_MOVDQA:
        case X86_INS_MOVDQU: return moveVector(16);
        case X86_INS_MOVQ:
        case X86_INS_MOVSD: return moveVector(8);
        case X86_INS_MOVD: return (operands_[0].size == 8 || operands_[1].size == 8) && moveVector(8);
        case X86_INS_PXOR:
        case X86_INS_XORPS:
        case X86_INS_XORPD: return to && hasOneRegisterTwice() && setHalves(*to, {}, {});
        case X86_INS_PUNPCKLQDQ:
        case X86_INS_MOVLHPS:
        case X86_INS_MOVHPS: return to && setHalves(*to, Operand::in(*to), read(1));
        default: return false;
        }
    }

    bool setHalves(Register to, Operand low, Operand high) {
        out_.moveHalves(to, low, high);
        return true;
    }

    const cs_insn& decoded_;
    std::span<const cs_x86_op> operands_;
    StepWriter& out_;
    unsigned size_;
};

bool decode(std::string_view code, std::uint64_t address, std::vector<Step>& steps) {
    thread_local CapstoneHandle capstone(CS_ARCH_X86, CS_MODE_64);
    for (std::size_t offset = 0; offset < code.size();) {
        const cs_insn* decoded = capstone.decode(code.data() + offset, code.size() - offset, address + offset);
        if (decoded == nullptr)
            return code.find_first_not_of('\0', offset) == std::string_view::npos; // Padding before the next function.
        StepWriter out(steps, address + offset, decoded->size);
        Translator(*decoded, out).translate();
        offset += decoded->size;
    }
    return true;
}

bool isCallOrJump(std::uint8_t opcode) {
    return opcode == 0xE8 || opcode == 0xE9;
}

bool isRipRelative(std::uint8_t modRM) {
    return (modRM & 0xC7) == 0x05;
}

/// Calls, jumps and loads all end in a 32-bit distance from the end of the instruction.
void scan(std::string_view code, std::uint64_t address, TargetRange wanted, std::vector<ShortReference>& found) {
    for (std::size_t offset = 1; offset + 4 <= code.size(); ++offset) {
        if (const auto before = static_cast<std::uint8_t>(code[offset - 1]);
            !isCallOrJump(before) && !isRipRelative(before))
            continue;
        const auto distance = static_cast<std::int32_t>(llvm::support::endian::read32le(code.data() + offset));
        if (const std::uint64_t to = address + offset + 4 + static_cast<std::uint64_t>(distance); wanted.contains(to))
            found.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(to)});
    }
}

} // namespace

const InstructionSet kX86_64{.decode = decode,
                             .scan = scan,
                             .arguments = kArguments,
                             .result = kRax,
                             .callerSavedCount = kCallerSavedCount,
                             .returnAddressBytes = 8,
                             .passesVariadicsOnStack = false};

} // namespace catscan
