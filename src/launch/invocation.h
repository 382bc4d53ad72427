#pragma once

#include "launch/memory.h"
#include "launch/method_table.h"

#include <llvm/ADT/ArrayRef.h>

namespace catscan {

class Machine;

/// A call that the machine is about to make, with the arguments in the state's registers.
class Invocation {
public:
    Invocation(Machine& inMachine, State& inState);

    [[nodiscard]] Value argument(unsigned index) const;
    void setArgument(unsigned index, Value value) const;
    /// One of the arguments after the `named` ones of a function like printf.
    [[nodiscard]] Value variadic(unsigned named, unsigned index) const;
    [[nodiscard]] Value result() const;
    /// For sending a message, or asking whether it would be answered.
    [[nodiscard]] MethodTable dispatchTable() const;
    /// The same, for the runtime's functions on methods, whose use is a sign that the code means to hook.
    [[nodiscard]] MethodTable methods() const;

    /// Ends a call that the machine has modelled. These return whether the path goes on.
    bool finish(Value result) const;
    /// Ends a call to code that is not followed, which may do anything with its first few arguments.
    bool finishUnknown(unsigned argumentCount = kUsualArguments) const;
    /// Calls a function or a block on the way, as dispatch_once does.
    bool call(Value function, llvm::ArrayRef<Value> arguments) const;
    bool callBlock(Value block, llvm::ArrayRef<Value> arguments = {}) const;
    /// Does something on one path and leaves it undone on another, where the result is null, and joins the two.
    bool perhaps(llvm::function_ref<bool(const Invocation&)> action) const;

    /// The function of a block, or nothing if the value is not one.
    [[nodiscard]] std::optional<Value> functionOfBlock(Value block) const;
    /// _Block_copy: moves a block, and the `__block` variables that it captures, off the stack.
    [[nodiscard]] Value copyBlock(Value block) const;

    static constexpr unsigned kUsualArguments = 6;

    Machine& machine;
    State& state;
    Program& program;
    Memory& memory;
};

} // namespace catscan
