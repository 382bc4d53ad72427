#pragma once

#include "code/step.h"

#include <algorithm>

namespace catscan {

/// Appends the steps of one instruction.
class StepWriter {
public:
    using Op = Step::Op;

    StepWriter(std::vector<Step>& steps, std::uint64_t address, unsigned length)
        : steps_(steps), address_(address), length_(length) {}

    Step& add(Op op, Register to = kScratch, Operand a = {}, Operand b = {}, unsigned size = 8, bool isSigned = false) {
        return steps_.emplace_back(Step{.a = a,
                                        .op = op,
                                        .to = to,
                                        .size = static_cast<std::uint8_t>(size),
                                        .isSigned = isSigned,
                                        .length = static_cast<std::uint8_t>(length_),
                                        .b = b,
                                        .address = address_});
    }

    /// The same, for a result that the next step uses.
    Operand compute(Op op, Register to, Operand a, Operand b = {}, unsigned size = 8, bool isSigned = false) {
        add(op, to, a, b, size, isSigned);
        return Operand::in(to);
    }

    void move(Register to, Operand from, unsigned size = 8, bool isSigned = false) {
        add(Op::Move, to, from, {}, size, isSigned);
    }
    void forget(Register reg) { move(reg, Operand::unknown()); }
    void compare(Operand a, Operand b, unsigned size) { add(Op::Compare, kScratch, a, b, size); }
    void compareResult(Operand result, unsigned size) { add(Op::CompareResult, kScratch, result, {}, size); }
    void forgetFlags() { compare(Operand::unknown(), Operand::unknown(), 8); }

    void select(Condition condition, Register to, Operand a, Operand b, unsigned size) {
        add(Op::Select, to, a, b, size).condition = condition;
    }

    /// Loads or stores a register of `size` bytes; 16 stands for both halves of a vector register.
    void transfer(Op op, Register reg, Operand base, std::uint64_t offset, unsigned size, bool isSigned = false) {
        add(op, reg, base, Operand::number(offset), std::min(size, 8U), isSigned);
        if (size == 16)
            add(op, reg + 1, base, Operand::number(offset + 8));
        else if (op == Op::Load && reg >= kFirstVectorHalf)
            move(reg + 1, Operand::number(0));
    }

    void moveHalves(Register to, Operand low, Operand high) {
        move(to + 1, high);
        move(to, low);
    }

private:
    std::vector<Step>& steps_;
    std::uint64_t address_;
    unsigned length_;
};

} // namespace catscan
