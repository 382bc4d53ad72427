#include "code/trace.h"

#include <map>
#include <set>

namespace catscan {
namespace {

using Kind = Instruction::Kind;
using Registers = std::array<Value, kRegisterCount>;

void meet(Registers& into, const Registers& other) {
    for (std::size_t index = 0; index < into.size(); ++index)
        if (into[index] != other[index])
            into[index] = {};
}

void clobber(Registers& registers, std::uint32_t mask) {
    for (; mask != 0; mask &= mask - 1)
        registers[static_cast<std::size_t>(std::countr_zero(mask))].kind = Value::Kind::Unknown;
}

class Tracer {
public:
    Tracer(const CodeMap& code, std::uint64_t start)
        : code_(code), start_(start), size_(code.functionAt(start).size()) {}

    FunctionTrace run() {
        std::vector<Instruction> instructions;
        instructions.reserve(size_ / 4);
        trace_.exact = code_.decode(start_, instructions);
        for (const Instruction& instruction : instructions)
            if (isLocalBranch(instruction) && instruction.operand.offset <= instruction.address)
                loopStarts_.insert(instruction.operand.offset);
        for (const Instruction& instruction : instructions) {
            arriveAt(instruction.address);
            execute(instruction);
        }
        trace_.exact &= waiting_.empty(); // A branch into the middle of an instruction.
        return std::move(trace_);
    }

private:
    [[nodiscard]] bool isLocalBranch(const Instruction& instruction) const {
        const Operand& target = instruction.operand;
        return (instruction.kind == Kind::Jump || instruction.kind == Kind::Branch) && target.base == kNoRegister &&
               !target.isLoad && target.import.empty() && target.offset - start_ < size_;
    }

    void arriveAt(std::uint64_t address) {
        const auto branch = waiting_.find(address);
        if (branch != waiting_.end() && fallsThrough_)
            meet(registers_, branch->second);
        else if (branch != waiting_.end())
            registers_ = branch->second;
        if ((branch == waiting_.end() && !fallsThrough_) || loopStarts_.contains(address))
            registers_ = {};
        if (branch != waiting_.end())
            waiting_.erase(branch);
    }

    [[nodiscard]] Value evaluate(const Operand& operand) const {
        if (!operand.import.empty())
            return {.kind = Value::Kind::Import, .import = operand.import};
        const Value base = operand.base == kNoRegister ? Value{Value::Kind::Constant}
                                                       : registers_[static_cast<std::size_t>(operand.base)];
        if (base.kind != Value::Kind::Constant)
            return operand.isLoad || operand.offset != 0 || base.kind == Value::Kind::Unknown ? Value() : base;
        const std::uint64_t number = base.number + operand.offset;
        if (const std::string_view import = operand.isLoad ? code_.importAt(number, true) : ""; !import.empty())
            return {.kind = Value::Kind::Import, .import = import};
        return {operand.isLoad ? Value::Kind::Loaded : Value::Kind::Constant, number};
    }

    void execute(const Instruction& instruction) {
        clobber(registers_, instruction.clobbered);
        fallsThrough_ = instruction.kind != Kind::Jump && instruction.kind != Kind::Stop;
        if (instruction.kind == Kind::Assign || instruction.kind == Kind::Page)
            assign(instruction);
        else if (isLocalBranch(instruction))
            branchTo(instruction.operand.offset, instruction.address);
        else if (instruction.kind != Kind::Other && instruction.kind != Kind::Stop)
            call(instruction);
    }

    void assign(const Instruction& instruction) {
        Value value = evaluate(instruction.operand);
        if (instruction.narrow && value.kind == Value::Kind::Constant)
            value.number &= UINT32_MAX;
        const bool isCopy =
            instruction.operand.base != kNoRegister && instruction.operand.offset == 0 && !instruction.operand.isLoad;
        if (instruction.kind == Kind::Assign && value.kind != Value::Kind::Unknown &&
            (!isCopy || value.kind == Value::Kind::Constant))
            trace_.references.push_back(value);
        registers_[static_cast<std::size_t>(instruction.destination)] = value;
    }

    void branchTo(std::uint64_t target, std::uint64_t from) {
        // Each state kept is a kilobyte, and compilers do not nest this deep.
        constexpr std::size_t kMostWaiting = 4096;
        if (target <= from)
            return;
        if (waiting_.size() >= kMostWaiting)
            loopStarts_.insert(target);
        else if (const auto [place, isNew] = waiting_.try_emplace(target, registers_); !isNew)
            meet(place->second, registers_);
    }

    void call(const Instruction& instruction) {
        const InstructionSet& set = *code_.instructionSet();
        CallSite site{instruction.address, evaluate(instruction.operand), {}};
        if (const std::string_view import =
                site.target.kind == Value::Kind::Constant ? code_.importAt(site.target.number, false) : "";
            !import.empty())
            site.target = {.kind = Value::Kind::Import, .import = import};
        for (std::size_t index = 0; index < site.arguments.size(); ++index)
            site.arguments[index] = registers_[static_cast<std::size_t>(set.arguments[index])];
        // A jump table could lead anywhere in the function.
        if (instruction.kind == Kind::Jump && site.target.kind == Value::Kind::Unknown)
            trace_.exact = false;
        trace_.calls.push_back(site);
        if (instruction.kind == Kind::Call)
            clobber(registers_, set.callerSaved);
    }

    const CodeMap& code_;
    std::uint64_t start_;
    std::uint64_t size_;
    FunctionTrace trace_;
    Registers registers_;
    bool fallsThrough_ = true;
    std::map<std::uint64_t, Registers> waiting_; ///< The state that branches bring to each address ahead.
    std::set<std::uint64_t> loopStarts_;
};

} // namespace

FunctionTrace traceFunction(const CodeMap& code, std::uint64_t address) {
    return Tracer(code, address).run();
}

} // namespace catscan
