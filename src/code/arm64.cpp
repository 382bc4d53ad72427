#include "code/capstone_handle.h"
#include "code/decoder.h"

#include <cstring>
#include <span>

namespace catscan {
namespace {

using Kind = Instruction::Kind;

int numberOf(unsigned reg) {
    if (reg >= ARM64_REG_X0 && reg <= ARM64_REG_X28)
        return static_cast<int>(reg - ARM64_REG_X0);
    if (reg >= ARM64_REG_W0 && reg <= ARM64_REG_W28)
        return static_cast<int>(reg - ARM64_REG_W0);
    return kNoRegister; // The frame, link and stack registers never hold what is being followed.
}

bool isZero(const cs_arm64_op& operand) {
    return operand.type == ARM64_OP_REG && (operand.reg == ARM64_REG_XZR || operand.reg == ARM64_REG_WZR);
}

bool isFollowed(const cs_arm64_op& operand) {
    return operand.type == ARM64_OP_REG && numberOf(operand.reg) != kNoRegister &&
           operand.shift.type == ARM64_SFT_INVALID && operand.ext == ARM64_EXT_INVALID;
}

bool isImmediate(const cs_arm64_op& operand) {
    return operand.type == ARM64_OP_IMM &&
           (operand.shift.type == ARM64_SFT_INVALID || operand.shift.type == ARM64_SFT_LSL);
}

std::uint64_t immediateOf(const cs_arm64_op& operand) {
    return static_cast<std::uint64_t>(operand.imm) << (operand.shift.type == ARM64_SFT_LSL ? operand.shift.value : 0);
}

/// What an instruction puts in its first operand, for the few forms that build constants and addresses.
std::optional<Operand> assignedValue(unsigned id, std::span<const cs_arm64_op> operands, bool writeback) {
    const cs_arm64_op& last = operands.back();
    const bool isMove = id == ARM64_INS_MOV || id == ARM64_INS_MOVZ || id == ARM64_INS_ADR || id == ARM64_INS_ADRP;
    if (operands.size() == 2 && isMove) {
        if (isImmediate(last))
            return Operand{.offset = immediateOf(last)};
        if (isZero(last) || isFollowed(last))
            return Operand{.base = numberOf(last.reg)};
    } else if (operands.size() == 3 && isImmediate(last)) {
        if (id == ARM64_INS_ORR && isZero(operands[1]))
            return Operand{.offset = immediateOf(last)};
        if (id == ARM64_INS_ADD && isFollowed(operands[1]))
            return Operand{.base = numberOf(operands[1].reg), .offset = immediateOf(last)};
    } else if (operands.size() == 2 && id == ARM64_INS_LDR && !writeback) {
        if (isImmediate(last))
            return Operand{.offset = immediateOf(last), .isLoad = true};
        if (last.type == ARM64_OP_MEM && last.mem.index == ARM64_REG_INVALID && numberOf(last.mem.base) != kNoRegister)
            return Operand{
                .base = numberOf(last.mem.base), .offset = static_cast<std::uint64_t>(last.mem.disp), .isLoad = true};
    }
    return std::nullopt;
}

bool writesNoRegister(unsigned id) {
    return id == ARM64_INS_STR || id == ARM64_INS_STUR || id == ARM64_INS_STP || id == ARM64_INS_STRB ||
           id == ARM64_INS_CMP || id == ARM64_INS_TST;
}

void translate(const cs_insn& decoded, Instruction& instruction) {
    const cs_arm64& detail = decoded.detail->arm64;
    const std::span operands(detail.operands, detail.op_count);
    const auto goTo = [&](Kind kind) {
        instruction.kind = kind;
        // A register that is not followed is given as the last one, which is never known.
        const int base = operands.back().type == ARM64_OP_REG ? numberOf(operands.back().reg) : kNoRegister;
        instruction.operand = operands.back().type == ARM64_OP_IMM
                                  ? Operand{.offset = immediateOf(operands.back())}
                                  : Operand{.base = base == kNoRegister ? kRegisterCount - 1 : base};
    };
    if (decoded.id == ARM64_INS_RET || decoded.id == ARM64_INS_BRK)
        instruction.kind = Kind::Stop;
    if (instruction.kind == Kind::Stop || operands.empty())
        return;
    switch (decoded.id) {
    case ARM64_INS_BL:
    case ARM64_INS_BLR: goTo(Kind::Call); return;
    case ARM64_INS_BR: goTo(Kind::Jump); return;
    case ARM64_INS_B: goTo(detail.cc == ARM64_CC_INVALID ? Kind::Jump : Kind::Branch); return;
    case ARM64_INS_CBZ:
    case ARM64_INS_CBNZ:
    case ARM64_INS_TBZ:
    case ARM64_INS_TBNZ: goTo(Kind::Branch); return;
    default: break;
    }
    if (const auto value =
            isFollowed(operands[0]) ? assignedValue(decoded.id, operands, detail.writeback) : std::nullopt) {
        instruction.kind = decoded.id == ARM64_INS_ADRP ? Kind::Page : Kind::Assign;
        instruction.destination = numberOf(operands[0].reg);
        instruction.narrow = operands[0].reg >= ARM64_REG_W0 && operands[0].reg <= ARM64_REG_W28;
        instruction.operand = *value;
        return;
    }
    // Capstone 4 is wrong about which operands some instructions write, so every one is assumed to be.
    for (const cs_arm64_op& operand : operands) {
        const int changed = operand.type == ARM64_OP_REG && !writesNoRegister(decoded.id) ? numberOf(operand.reg)
                            : operand.type == ARM64_OP_MEM && detail.writeback            ? numberOf(operand.mem.base)
                                                                                          : kNoRegister;
        if (changed != kNoRegister)
            instruction.clobbered |= 1U << changed;
    }
}

std::uint32_t wordAt(std::string_view code, std::size_t offset) {
    std::uint32_t word = 0;
    std::memcpy(&word, code.data() + offset, sizeof word);
    return word;
}

/// Capstone 4 predates arm64e. Its authenticated branches go where the plain ones do.
std::uint32_t withoutAuthentication(std::uint32_t word) {
    return (word & 0xFE9FF800) == 0xD61F0800 ? word & 0xFEFF03E0 : word;
}

bool decode(std::string_view code, std::uint64_t address, std::vector<Instruction>& instructions) {
    thread_local CapstoneHandle capstone(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN);
    for (std::size_t offset = 0; offset + 4 <= code.size(); offset += 4) {
        Instruction& instruction = instructions.emplace_back(Instruction{.address = address + offset, .size = 4});
        const std::uint32_t word = withoutAuthentication(wordAt(code, offset));
        if (const cs_insn* decoded = capstone.decode(&word, 4, instruction.address))
            translate(*decoded, instruction);
        else
            instruction.clobbered = ~0U; // Instructions have one size, so the next can still be read.
    }
    return true;
}

/// Has no early exit, so that the compiler tests several words at once.
template <typename Matches>
bool anyWord(std::string_view code, std::uint32_t wordsToTarget, Matches matches) {
    std::uint32_t found = 0;
    for (std::size_t index = 0; index < code.size() / 4; ++index)
        found |= matches(wordAt(code, 4 * index), wordsToTarget--) ? 1 : 0;
    return found != 0;
}

bool mayReferTo(std::string_view code, std::uint64_t address, std::uint64_t target, bool isPointer) {
    const auto words = static_cast<std::uint32_t>((target - address) / 4);
    if (!isPointer) // b or bl at that distance.
        return anyWord(code, words, [](std::uint32_t word, std::uint32_t distance) {
            return (word & 0x7FFFFFFF) == (0x14000000 | (distance & 0x3FFFFFF));
        });
    const auto inPage = static_cast<std::uint32_t>(target & 0xFFF);
    const auto isLiteralLoad = [](std::uint32_t word, std::uint32_t distance) {
        return (word & 0xBFFFFFE0) == (0x18000000 | (distance & 0x7FFFF) << 5);
    };
    const auto isAdrpOfPage = [&](std::uint32_t word, std::uint32_t distance) {
        const auto pages = static_cast<std::uint32_t>(static_cast<std::int32_t>(distance + (0xFFF - inPage) / 4) >> 10);
        return (word & 0xFFFFFFE0) == (0x90000000 | (pages & 3) << 29 | (pages >> 2 & 0x7FFFF) << 5);
    };
    const auto isLoadOrAddOfOffset = [&](std::uint32_t word, std::uint32_t /*distance*/) {
        const std::uint32_t form = word & 0xFFFFFC00;
        return form == (0xF9400000 | inPage / 8 << 10) || form == (0xB9400000 | inPage / 4 << 10) ||
               form == (0x91000000 | inPage << 10);
    };
    return anyWord(code, words, isLiteralLoad) ||
           (anyWord(code, words, isAdrpOfPage) && anyWord(code, words, isLoadOrAddOfOffset));
}

} // namespace

const InstructionSet kArm64{decode, mayReferTo, {0, 1, 2, 3}, 0x7FFFF};

} // namespace catscan
