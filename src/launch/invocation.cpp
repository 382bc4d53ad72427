#include "launch/invocation.h"

#include "launch/machine.h"

namespace catscan {
namespace {

using Kind = Value::Kind;

/// struct Block_layout: isa, flags, a reserved integer, the function, the descriptor, and then what it captures.
struct BlockLayout {
    [[nodiscard]] std::uint64_t invoke() const { return pointerSize + 8; }
    [[nodiscard]] std::uint64_t descriptor() const { return invoke() + pointerSize; }
    [[nodiscard]] std::uint64_t captures() const { return descriptor() + pointerSize; }
    [[nodiscard]] std::uint64_t sizeInDescriptor() const { return pointerSize; }
    /// struct Block_byref: isa, the forwarding pointer, flags, and then its size.
    [[nodiscard]] std::uint64_t forwarding() const { return pointerSize; }
    [[nodiscard]] std::uint64_t byrefSize() const { return 2 * pointerSize + 4; }

    std::uint64_t pointerSize;
};

constexpr std::uint64_t kLargestBlock = 256;

/// Runs a block on a copy of the state, and keeps only what it changes in methods.
void followDeferred(const Invocation& call, Value block) {
    State copy = call.state;
    copy.changes = {};
    call.machine.charge(copy);
    const Invocation later(call.machine, copy);
    for (unsigned index = 1; index < Invocation::kUsualArguments; ++index)
        later.setArgument(index, Value::unknown());
    if (later.callBlock(block))
        llvm::append_range(call.machine.deferredChanges, copy.changes.all());
}

} // namespace

Invocation::Invocation(Machine& inMachine, State& inState)
    : machine(inMachine), state(inState), program(inMachine.program), memory(inMachine.memory) {}

Value Invocation::argument(unsigned index) const {
    const InstructionSet& set = machine.instructionSet();
    if (index < set.arguments.size())
        return state.registers[set.arguments[index]];
    return memory.loadPointer(state,
                              state.registers[kStackPointer].plus(
                                  set.returnAddressBytes + memory.pointerSize() * (index - set.arguments.size())));
}

void Invocation::setArgument(unsigned index, Value value) const {
    state.registers[machine.instructionSet().arguments[index]] = value;
}

Value Invocation::variadic(unsigned named, unsigned index) const {
    const InstructionSet& set = machine.instructionSet();
    return argument((set.passesVariadicsOnStack ? static_cast<unsigned>(set.arguments.size()) : named) + index);
}

Value Invocation::result() const {
    return state.registers[machine.instructionSet().result];
}

MethodTable Invocation::dispatchTable() const {
    return {machine, state};
}

MethodTable Invocation::methods() const {
    machine.noteUseOfMethods();
    return dispatchTable();
}

bool Invocation::finish(Value result) const {
    const InstructionSet& set = machine.instructionSet();
    static constexpr std::array<Value, kFirstVectorHalf> kUnknown{}; // Copying these is quicker than filling.
    std::copy_n(kUnknown.begin(), set.callerSavedCount, state.registers.begin());
    state.vectorHalves = {};
    state.flags = {};
    state.registers[set.result] = result;
    return true;
}

bool Invocation::finishUnknown(unsigned argumentCount) const {
    std::uint8_t taint = 0;
    for (unsigned index = 0; index < std::min(argumentCount, kUsualArguments); ++index) {
        const Value value = argument(index);
        taint |= value.taint & Value::FromArgument;
        if (!functionOfBlock(value))
            memory.forgetNumbersAt(state, value);
        else if (machine.options.followsDeferredBlocks && !machine.isExhausted())
            machine.defer([&] { followDeferred(*this, value); });
    }
    return finish(Value::unknown(taint));
}

bool Invocation::call(Value function, llvm::ArrayRef<Value> arguments) const {
    for (unsigned index = 0; index < arguments.size(); ++index)
        setArgument(index, arguments[index]);
    return machine.call(state, function);
}

bool Invocation::callBlock(Value block, llvm::ArrayRef<Value> arguments) const {
    llvm::SmallVector<Value, 4> all{block};
    llvm::append_range(all, arguments);
    return call(functionOfBlock(block).value_or(Value::unknown()), all);
}

bool Invocation::perhaps(llvm::function_ref<bool(const Invocation&)> action) const {
    State other = state;
    machine.charge(other);
    finish(Value::of(0));
    if (action(Invocation(machine, other)))
        memory.join(state, other);
    return true;
}

std::optional<Value> Invocation::functionOfBlock(Value block) const {
    const Value isa =
        block.is(Kind::Pointer) && program.allocationOf(block) == nullptr ? memory.loadPointer(state, block) : Value();
    const bool isLiteral = isa.is(Kind::Import) && program.nameOf(isa).starts_with("__NSConcrete");
    if (!isLiteral && (program.allocationOf(block) == nullptr || !program.allocationOf(block)->isBlock))
        return std::nullopt;
    return memory.loadPointer(state, block.plus(BlockLayout{memory.pointerSize()}.invoke()));
}

Value Invocation::copyBlock(Value block) const {
    if (!program.isOnStack(block) || !functionOfBlock(block))
        return block;
    const BlockLayout layout{memory.pointerSize()};
    const auto sizeFrom = [](Value stored) {
        return stored.isNumber() ? std::min(stored.number, kLargestBlock) : kLargestBlock;
    };
    const Value descriptor = memory.loadPointer(state, block.plus(layout.descriptor()));
    const std::uint64_t size = sizeFrom(memory.loadPointer(state, descriptor.plus(layout.sizeInDescriptor())));
    const Value copy = program.allocate({.isZeroed = false, .isBlock = true});
    memory.copy(state, copy, block, size);

    for (std::uint64_t offset = layout.captures(); offset < size; offset += layout.pointerSize) {
        const Value captured = memory.loadPointer(state, copy.plus(offset));
        if (!program.isOnStack(captured))
            continue;
        Value forwarded = memory.loadPointer(state, captured.plus(layout.forwarding()));
        if (forwarded == captured) {
            forwarded = program.allocate({.isZeroed = false});
            memory.storePointer(state, captured.plus(layout.forwarding()), forwarded);
            memory.copy(state, forwarded, captured, sizeFrom(memory.load(state, captured.plus(layout.byrefSize()), 4)));
        }
        if (program.allocationOf(forwarded) != nullptr)
            memory.storePointer(state, copy.plus(offset), forwarded);
    }
    return copy;
}

} // namespace catscan
