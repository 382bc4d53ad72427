// arm64 instructions to steps. Those that make addresses, move data, count and branch are modelled. Any other makes its
// result unknown.
#include "code/arm64_patterns.h"
#include "code/arm64_scan.h"
#include "code/capstone_handle.h"
#include "code/instruction_set.h"
#include "code/step_writer.h"

#include <llvm/ADT/DenseMap.h>

#include <optional>

namespace catscan {
namespace {

using Op = Step::Op;

struct SizedRegister {
    Register number = kScratch; ///< What is written to the zero register goes here.
    unsigned size = 8;
    bool isZero = false;

    [[nodiscard]] bool isVector() const { return number >= kFirstVectorHalf; }
    [[nodiscard]] Operand value() const { return isZero ? Operand::number(0) : Operand::in(number); }
};

SizedRegister registerOf(unsigned reg) {
    struct Bank {
        unsigned first, count, size;
        bool isVector;
    };
    constexpr std::array<Bank, 8> kBanks{{{ARM64_REG_X0, 29, 8, false},
                                          {ARM64_REG_W0, 31, 4, false},
                                          {ARM64_REG_Q0, 32, 16, true},
                                          {ARM64_REG_V0, 32, 16, true},
                                          {ARM64_REG_D0, 32, 8, true},
                                          {ARM64_REG_S0, 32, 4, true},
                                          {ARM64_REG_H0, 32, 2, true},
                                          {ARM64_REG_B0, 32, 1, true}}};
    for (const Bank& bank : kBanks)
        if (const unsigned number = reg - bank.first; number < bank.count)
            return {static_cast<Register>(bank.isVector ? kFirstVectorHalf + 2 * number : number), bank.size};
    switch (reg) {
    case ARM64_REG_X29: return {29};
    case ARM64_REG_X30: return {30};
    case ARM64_REG_SP: return {kStackPointer};
    case ARM64_REG_WSP: return {kStackPointer, 4};
    default: return {kScratch, reg == ARM64_REG_WZR ? 4U : 8U, true};
    }
}

Condition conditionOf(arm64_cc code) {
    switch (code) {
    case ARM64_CC_EQ: return Condition::Equal;
    case ARM64_CC_NE: return Condition::NotEqual;
    case ARM64_CC_HS: return Condition::AboveOrEqual;
    case ARM64_CC_LO: return Condition::Below;
    case ARM64_CC_MI: return Condition::Negative;
    case ARM64_CC_PL: return Condition::NotNegative;
    case ARM64_CC_HI: return Condition::Above;
    case ARM64_CC_LS: return Condition::BelowOrEqual;
    case ARM64_CC_GE: return Condition::GreaterOrEqual;
    case ARM64_CC_LT: return Condition::Less;
    case ARM64_CC_GT: return Condition::Greater;
    case ARM64_CC_LE: return Condition::LessOrEqual;
    default: return Condition::Overflow;
    }
}

class Translator {
public:
    Translator(const cs_insn& decoded, StepWriter& out)
        : decoded_(decoded), detail_(decoded.detail->arm64), operands_(detail_.operands, detail_.op_count), out_(out) {
        if (!operands_.empty() && operands_[0].type == ARM64_OP_REG)
            first_ = registerOf(operands_[0].reg);
    }

    void translate() {
        if (control() || operands_.empty() || memory() || (first_.isVector() ? vector() : integer() || conditional()))
            return;
        if (operands_[0].type == ARM64_OP_REG && decoded_.id != ARM64_INS_FCMP && decoded_.id != ARM64_INS_FCCMP)
            forget(first_);
        if (detail_.update_flags || decoded_.id == ARM64_INS_FCMP || decoded_.id == ARM64_INS_FCCMP)
            out_.forgetFlags();
    }

private:
    void forget(SizedRegister reg) {
        out_.forget(reg.number);
        if (reg.isVector())
            out_.forget(reg.number + 1);
    }

    /// A register's value after the operand's extension and shift.
    Operand adjusted(Operand value, const cs_arm64_op& operand) {
        if (operand.ext != ARM64_EXT_INVALID) {
            const unsigned kind = operand.ext - ARM64_EXT_UXTB; // uxtb, uxth, uxtw, uxtx, and then the signed four.
            value = out_.compute(Op::Move, kSecondScratch, value, {}, 1U << kind % 4, kind >= 4);
        }
        const Operand amount = Operand::number(operand.shift.value);
        switch (operand.shift.type) {
        case ARM64_SFT_INVALID: return value;
        case ARM64_SFT_LSL: return out_.compute(Op::ShiftLeft, kSecondScratch, value, amount);
        case ARM64_SFT_LSR:
        case ARM64_SFT_ASR:
            return out_.compute(Op::ShiftRight, kSecondScratch, value, amount, first_.size,
                                operand.shift.type == ARM64_SFT_ASR);
        default: return Operand::unknown();
        }
    }

    Operand read(std::size_t index) {
        if (index >= operands_.size())
            return Operand::unknown();
        const cs_arm64_op& operand = operands_[index];
        if (operand.type == ARM64_OP_IMM)
            return Operand::number(static_cast<std::uint64_t>(operand.imm) << operand.shift.value % 64);
        if (operand.type != ARM64_OP_REG)
            return Operand::unknown();
        const SizedRegister reg = registerOf(operand.reg);
        if (operand.vector_index < 0)
            return adjusted(reg.value(), operand);
        return isHalf(operand) ? Operand::in(reg.number + operand.vector_index) : Operand::unknown();
    }

    /// v0.d[1]
    [[nodiscard]] bool isHalf(const cs_arm64_op& operand) const {
        return operand.vector_index >= 0 && operand.vector_index < 2 &&
               std::string_view(decoded_.op_str).find(".d[") != std::string_view::npos;
    }

    Operand destination() {
        const Operand last = read(operands_.size() - 1);
        return last.kind == Operand::Kind::Number ? Operand::address(last.value) : last;
    }

    bool control() {
        const unsigned id = decoded_.id;
        const Condition onZero = id == ARM64_INS_CBZ || id == ARM64_INS_TBZ ? Condition::Equal : Condition::NotEqual;
        switch (id) {
        case ARM64_INS_RET: out_.add(Op::Return); return true;
        case ARM64_INS_BRK:
        case ARM64_INS_HLT: out_.add(Op::Trap); return true;
        case ARM64_INS_BLR: out_.add(Op::Call, kScratch, destination()); return true;
        case ARM64_INS_BR:
        case ARM64_INS_B:
            out_.add(detail_.cc == ARM64_CC_INVALID || detail_.cc >= ARM64_CC_AL ? Op::Jump : Op::Branch, kScratch,
                     destination())
                .condition = conditionOf(detail_.cc);
            return true;
        case ARM64_INS_CBZ:
        case ARM64_INS_CBNZ:
            out_.add(Op::BranchOnValue, kScratch, destination(), read(0), first_.size).condition = onZero;
            return true;
        case ARM64_INS_TBZ:
        case ARM64_INS_TBNZ: {
            const Operand bit =
                out_.compute(Op::And, kScratch, read(0), Operand::number(std::uint64_t{1} << read(1).value % 64));
            out_.add(Op::BranchOnValue, kScratch, destination(), bit).condition = onZero;
            return true;
        }
        default: return false;
        }
    }

    /// The mnemonic tells the rest: ld or st, then s for a sign extension, then b, h or w for the size.
    bool memory() {
        const std::string_view name = decoded_.mnemonic;
        const bool isLoad = name.starts_with("ld");
        if (!isLoad && !name.starts_with("st"))
            return false;
        const bool isSigned = isLoad && name[name.size() - 2] == 's';
        const auto sizeOf = [&](SizedRegister reg) {
            return name.back() == 'b' ? 1 : name.back() == 'h' ? 2 : name.back() == 'w' ? 4 : reg.size;
        };
        const auto place = std::ranges::find(operands_, ARM64_OP_MEM, &cs_arm64_op::type);
        if (place == operands_.end()) {
            out_.transfer(Op::Load, first_.number, destination(), 0, sizeOf(first_), isSigned);
            return true;
        }

        // The address is kept aside if the base is to be updated, or the first of two loads overwrites it.
        const Register base = registerOf(place->mem.base).number;
        const Operand offset = place->mem.index == ARM64_REG_INVALID
                                   ? Operand::number(static_cast<std::uint64_t>(place->mem.disp))
                                   : adjusted(registerOf(place->mem.index).value(), *place);
        std::span registers(operands_.begin(), place);
        const bool isPlain = offset.kind == Operand::Kind::Number && !detail_.writeback &&
                             place + 1 == operands_.end() && (registers.size() == 1 || first_.number != base);
        const Operand address =
            isPlain ? Operand::in(base) : out_.compute(Op::Add, kSecondScratch, Operand::in(base), offset);
        if (!isLoad &&
            name.find('x') != std::string_view::npos) { // A store-exclusive's first register gets its status.
            out_.move(first_.number, Operand::number(0));
            registers = registers.subspan(1);
        }
        const bool isByLanes = name[2] >= '1' && name[2] <= '4';
        std::uint64_t at = isPlain ? offset.value : 0;
        for (const cs_arm64_op& operand : registers) {
            const SizedRegister reg = registerOf(operand.reg);
            if (isByLanes)
                forget(reg);
            else if (reg.isZero && !isLoad)
                out_.move(kScratch, Operand::number(0));
            if (!isByLanes || !isLoad)
                out_.transfer(isLoad ? Op::Load : Op::Store, reg.number, address, at, sizeOf(reg), isSigned);
            if (isSigned && reg.size == 4)
                out_.move(reg.number, reg.value(), 4);
            at += sizeOf(reg);
        }
        if (place + 1 != operands_.end())
            out_.add(Op::Add, base, address, read(operands_.size() - 1));
        else if (detail_.writeback)
            out_.move(base, address);
        return true;
    }

    bool binary(Op op, bool isSigned = false, bool inverts = false) {
        const Operand a = read(1);
        Operand b = read(2);
        if (inverts)
            b = out_.compute(Op::Xor, kSecondScratch, b, Operand::number(~std::uint64_t{0}));
        if (detail_.update_flags && op == Op::Subtract)
            out_.compare(a, b, first_.size);
        out_.add(op, first_.number, a, b, first_.size, isSigned);
        if (isSigned && first_.size == 4)
            out_.move(first_.number, first_.value(), 4);
        if (detail_.update_flags && op != Op::Subtract)
            out_.compareResult(Operand::in(first_.number), first_.size);
        return true;
    }

    bool extend(unsigned size, bool isSigned) {
        return set(out_.compute(Op::Move, kScratch, read(1), {}, size, isSigned));
    }

    bool set(Operand value) {
        out_.move(first_.number, value, first_.size);
        return true;
    }

    bool integer() {
        const Operand allOnes = Operand::number(~std::uint64_t{0});
        switch (decoded_.id) {
        case ARM64_INS_MOV:
        case ARM64_INS_FMOV:
        case ARM64_INS_UMOV:
        case ARM64_INS_MOVZ: return set(read(1));
        case ARM64_INS_MOVN:
        case ARM64_INS_MVN: return set(out_.compute(Op::Xor, kScratch, read(1), allOnes));
        case ARM64_INS_MOVK: {
            const Operand others = Operand::number(~(std::uint64_t{0xFFFF} << operands_[1].shift.value % 64));
            return set(out_.compute(Op::Or, kScratch, out_.compute(Op::And, kScratch, read(0), others), read(1)));
        }
        case ARM64_INS_NEG: return !detail_.update_flags && set(out_.compute(Op::Subtract, kScratch, {}, read(1)));
        case ARM64_INS_ADD: return binary(Op::Add);
        case ARM64_INS_SUB: return binary(Op::Subtract);
#if CS_API_MAJOR >= 5 // Before that, they went by the names of those that set no flags.
        case ARM64_INS_ADDS: return binary(Op::Add);
        case ARM64_INS_SUBS: return binary(Op::Subtract);
        case ARM64_INS_ANDS: return binary(Op::And);
        case ARM64_INS_BICS: return binary(Op::And, false, true);
#endif
        case ARM64_INS_MUL: return binary(Op::Multiply);
        case ARM64_INS_AND: return binary(Op::And);
        case ARM64_INS_BIC: return binary(Op::And, false, true);
        case ARM64_INS_ORR: return binary(Op::Or);
        case ARM64_INS_ORN: return binary(Op::Or, false, true);
        case ARM64_INS_EOR: return binary(Op::Xor);
        case ARM64_INS_LSL: return binary(Op::ShiftLeft);
        case ARM64_INS_LSR: return binary(Op::ShiftRight);
        case ARM64_INS_ASR: return binary(Op::ShiftRight, true);
        case ARM64_INS_UMADDL:
        case ARM64_INS_MADD:
            return set(
                out_.compute(Op::Add, kScratch, out_.compute(Op::Multiply, kScratch, read(1), read(2)), read(3)));
        case ARM64_INS_UXTB: return extend(1, false);
        case ARM64_INS_UXTH: return extend(2, false);
        case ARM64_INS_SXTB: return extend(1, true);
        case ARM64_INS_SXTH: return extend(2, true);
        case ARM64_INS_SXTW: return extend(4, true);
        case ARM64_INS_CMP: out_.compare(read(0), read(1), first_.size); return true;
        case ARM64_INS_CMN:
            out_.compare(read(0), out_.compute(Op::Subtract, kScratch, {}, read(1)), first_.size);
            return true;
        case ARM64_INS_TST:
            out_.compareResult(out_.compute(Op::And, kScratch, read(0), read(1)), first_.size);
            return true;
        default: return false;
        }
    }

    bool conditional() {
        const Condition condition = conditionOf(detail_.cc);
        const auto select = [&](Operand a, Operand b) {
            out_.select(condition, first_.number, a, b, first_.size);
            return true;
        };
        const auto plusOne = [&](std::size_t index) {
            return out_.compute(Op::Add, kSecondScratch, read(index), Operand::number(1));
        };
        switch (decoded_.id) {
        case ARM64_INS_CSEL: return select(read(1), read(2));
        case ARM64_INS_CSET: return select(Operand::number(1), {});
        case ARM64_INS_CSETM: return select(Operand::number(~std::uint64_t{0}), {});
        case ARM64_INS_CINC: return select(plusOne(1), read(1));
        case ARM64_INS_CSINC: return select(read(1), plusOne(2));
        case ARM64_INS_CCMP: {
            const auto [a, b] = numbersThatGiveFlags(read(2).value);
            out_.select(condition, kScratch, read(0), Operand::number(a), 8);
            out_.select(condition, kSecondScratch, read(1), Operand::number(b), 8);
            out_.compare(Operand::in(kScratch), Operand::in(kSecondScratch), first_.size);
            return true;
        }
        case ARM64_INS_CCMN: out_.forgetFlags(); return true;
        default: return false;
        }
    }

    /// ccmp sets literal flags when its condition fails, and flags are kept as the two sides of a comparison.
    static std::pair<std::uint64_t, std::uint64_t> numbersThatGiveFlags(std::uint64_t nzcv) {
        enum Flag : std::uint8_t { Carry = 2, Zero = 4, Negative = 8 };
        if ((nzcv & Zero) != 0)
            return {0, 0};
        if ((nzcv & Negative) != 0)
            return {0, 1};
        if ((nzcv & Carry) != 0)
            return {1, 0};
        return {0, ~std::uint64_t{0}};
    }

    bool vector() {
        const unsigned id = decoded_.id;
        if (operands_.size() != 2)
            return false;
        const Operand from = read(1);
        const bool isMove = id == ARM64_INS_MOV || id == ARM64_INS_INS || id == ARM64_INS_FMOV;
        const bool isZeroing = id == ARM64_INS_MOVI && from == Operand::number(0);
        if (!isZeroing && from.kind != Operand::Kind::InRegister)
            return false;
        if (isZeroing || (id == ARM64_INS_DUP && operands_[0].vas == ARM64_VAS_2D))
            out_.moveHalves(first_.number, from, from);
        else if (isMove && isHalf(operands_[0]))
            out_.move(first_.number + operands_[0].vector_index, from);
        else if (isMove && std::string_view(decoded_.op_str).ends_with(".16b"))
            out_.moveHalves(first_.number, from, Operand::in(from.value + 1));
        else if (isMove && first_.size == 8)
            out_.moveHalves(first_.number, from, {});
        else
            return false;
        return true;
    }

    const cs_insn& decoded_;
    const cs_arm64& detail_;
    std::span<const cs_arm64_op> operands_;
    StepWriter& out_;
    SizedRegister first_;
};

/// For a field in which 31 is the zero register.
Register destinationOf(unsigned field) {
    return field == kStackPointer ? kScratch : static_cast<Register>(field);
}

/// Code is made of few distinct words, and Capstone is slow. So each word is translated once, as if it were at kOrigin.
class Translations {
public:
    /// `distance` is added to the address that the word refers to.
    void append(Arm64Word word, std::uint64_t address, std::vector<Step>& steps, std::uint64_t distance = 0) {
        const auto [first, count] = find(word);
        for (const Step& step : std::span(steps_).subspan(first, count)) {
            steps.emplace_back(step).address = address;
            if (step.a.kind == Operand::Kind::Address)
                steps.back().a.value += address + distance - kOrigin;
        }
    }

private:
    static constexpr std::uint64_t kOrigin = std::uint64_t{1} << 32;
    static constexpr std::size_t kMostSteps = 1 << 14;
    using Span = std::pair<std::uint32_t, std::uint32_t>;

    Span find(Arm64Word word) {
        if (const auto known = spans_.find(word.bits); known != spans_.end())
            return known->second;
        if (steps_.size() > kMostSteps) {
            steps_.clear();
            spans_.clear();
        }
        const std::size_t first = steps_.size();
        StepWriter out(steps_, kOrigin, 4);
        // Capstone 4 does not know these, and in 5 their names make them look like plain loads and stores.
        if (word.isAtomicUpdate() || word.isCompareAndSwap()) {
            out.forget(kScratch);
            out.transfer(Op::Store, kScratch, Operand::in(word.rn()), 0, word.accessBytes());
            out.forget(destinationOf(word.isAtomicUpdate() ? word.rd() : word.rs()));
        } else if (const cs_insn* decoded =
                       word.isAuthenticatedLoad() ? nullptr : capstone_.decode(&word.bits, 4, kOrigin)) {
            Translator(*decoded, out).translate();
        } else {
            out.forget(destinationOf(word.rd()));
            out.forgetFlags();
        }
        return spans_[word.bits] = Span(first, steps_.size() - first);
    }

    CapstoneHandle capstone_{CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN};
    std::vector<Step> steps_;
    llvm::DenseMap<std::uint64_t, Span> spans_;
};

bool decode(std::string_view code, std::uint64_t start, std::vector<Step>& steps) {
    thread_local Translations translations;
    for (std::size_t offset = 0; offset + 4 <= code.size(); offset += 4) {
        const std::uint64_t address = start + offset;
        const Arm64Word word = Arm64Word::at(code, offset);
        StepWriter out(steps, address, 4);
        // The first few hold part of an address, so they are seldom the same word twice.
        if (word.isBranch())
            out.add(word.links() ? Op::Call : Op::Jump, kScratch, Operand::address(word.branchTarget(address)));
        else if (word.isAdrp())
            out.move(destinationOf(word.rd()), Operand::page(word.adrpPage(address)));
        else if (word.isAdr())
            out.move(destinationOf(word.rd()), Operand::address(address + word.adrDistance()));
        else if (word.isAddImmediate())
            out.add(Op::Add, word.rd(), Operand::in(word.rn()), Operand::number(word.addOffset()));
        else if (word.isLoadImmediate())
            out.transfer(Op::Load, destinationOf(word.rd()), Operand::in(word.rn()), word.loadOffset(),
                         word.accessBytes());
        else if (word.isNearBranch() || word.isLoadLiteral())
            translations.append(word.withNoDistance(), address, steps, word.nearDistance());
        else if (word.isUndefined())
            out.add(Op::Trap);
        else if (word.isAuthenticatedBranch()) // Capstone 4 predates arm64e.
            translations.append(word.asPlainBranch(), address, steps);
        else if (!word.isPointerSigning())
            translations.append(word, address, steps);
    }
    return true;
}

constexpr std::array<Register, 8> kArguments{0, 1, 2, 3, 4, 5, 6, 7};

} // namespace

const InstructionSet kArm64{.decode = decode,
                            .scan = scanArm64,
                            .arguments = kArguments,
                            .result = 0,
                            .callerSavedCount = 19,
                            .returnAddressBytes = 0,
                            .passesVariadicsOnStack = true};

} // namespace catscan
