// A function is followed along every path at once. Where a test cannot be decided the state is copied, and both paths
// go on. The path that is furthest behind always runs next, so paths that come to the same step meet there, and are
// joined into one state that holds what they agree on. A call runs the callee in the same way, to its end.
//
// A loop whose exit test is decided on each turn is simply run. Any other is summarized: its turns are joined until
// nothing changes.
//
// Once a run is long and has lost track, it cannot show that the code does not swizzle. All that is left is to find
// hooks, so it no longer enters the functions that it has found idle, and forgets the variables that they write.
#include "launch/machine.h"

#include "launch/messages.h"
#include "launch/method_lists.h"
#include "launch/runtime_functions.h"
#include "launch/system_methods.h"

#include <llvm/Support/SaveAndRestore.h>

namespace catscan {
namespace {

using Kind = Value::Kind;
using Op = Step::Op;

constexpr std::uint64_t kStackTop = std::uint64_t{1} << 31;
/// What is set aside for an alloca of unknown size.
constexpr std::uint64_t kAllocaBytes = 4096;
constexpr std::size_t kDeepestCall = 48;
constexpr unsigned kMostDecidedTurns = 512;
constexpr unsigned kMostUndecidedTurns = 3;
/// Each path that waits holds a copy of the registers.
constexpr std::size_t kMostWaiting = 1024;
constexpr std::uint64_t kStepsInLongRun = 2000;

} // namespace

/// One call of one function.
class Machine::Activation {
public:
    Activation(Machine& machine, std::uint32_t image, const Function& function)
        : machine_(machine), program_(machine.program), memory_(machine.memory), image_(image), function_(function),
          isInObjectFile_(program_.images()[image]->info().kind == ImageKind::Object) {}

    /// Leaves the state that the function returns with, and returns false if it never does.
    bool run(State& state) {
        if (machine_.options.followsSideEntries && machine_.frames_.size() == 1)
            for (const std::uint32_t entry : function_.sideEntries)
                wait(entry, machine_.start(image_));
        follow(0, state);
        while (!waiting_.empty()) {
            auto next = waiting_.extract(waiting_.begin());
            follow(next.mapped().step, next.mapped().state);
        }
        if (returned_)
            state = std::move(*returned_);
        return returned_.has_value();
    }

private:
    struct Path {
        std::uint32_t step;
        State state;
    };
    struct Loop {
        std::optional<State> summary;  ///< At its start, once it is being summarized.
        std::optional<State> lastTurn; ///< At its start, until then.
        unsigned decidedTurns = 0;
        unsigned undecidedTurns = 0;
    };

    void wait(std::uint32_t step, State&& state) {
        machine_.charge(state);
        const auto waiting = waiting_.find(function_.ranks[step]);
        if (waiting != waiting_.end())
            memory_.join(waiting->second.state, state);
        else if (waiting_.size() < kMostWaiting)
            waiting_.emplace(function_.ranks[step], Path{step, std::move(state)});
        else
            machine_.loseTrack();
    }

    void leave(State&& state) {
        if (returned_)
            memory_.join(*returned_, state);
        else
            returned_ = std::move(state);
    }

    /// Runs one path until it ends, or until another that is behind it must catch up.
    void follow(std::uint32_t at, State& state) {
        for (;;) {
            if (--machine_.stepsLeft_ <= 0) {
                machine_.loseTrack();
                leave(std::move(state));
                return;
            }
            const auto next = execute(at, state);
            if (!next || !mayGo(at, *next, state))
                return;
            at = *next;
            if (!waiting_.empty() && waiting_.begin()->first <= function_.ranks[at]) {
                wait(at, std::move(state));
                return;
            }
        }
    }

    /// False if the path runs off the function, as after a call that does not return, or has nothing more to show.
    bool mayGo(std::uint32_t from, std::uint32_t to, State& state) {
        if (to >= function_.steps.size()) {
            if (!function_.isWhole)
                machine_.loseTrack();
            return false;
        }
        return function_.ranks[to] > function_.ranks[from] || mayTurn(from, to, state);
    }

    /// Whether going round a loop again could show more.
    bool mayTurn(std::uint32_t from, std::uint32_t to, State& state) {
        Loop& loop = loops_[to];
        const bool decidedToStay = std::exchange(state.furthestExit, 0) > function_.ranks[from];
        if (decidedToStay && ++loop.decidedTurns <= kMostDecidedTurns) {
            const bool repeats = loop.lastTurn && state.isSameAs(*loop.lastTurn);
            loop.lastTurn = state;
            return !repeats;
        }
        if (loop.summary) {
            memory_.join(state, *loop.summary);
            if (state.isSameAs(*loop.summary))
                return false;
        }
        loop.summary = state;
        return ++loop.undecidedTurns <= kMostUndecidedTurns;
    }

    Value read(const State& state, Operand operand) {
        switch (operand.kind) {
        case Operand::Kind::Number: return Value::of(operand.value);
        case Operand::Kind::InRegister: return state.read(static_cast<Register>(operand.value));
        case Operand::Kind::Address: return program_.addressIn(image_, operand.value);
        case Operand::Kind::Page:
            // A page can start with a stub by chance. In an object file, it is the whole address.
            return isInObjectFile_ ? program_.addressIn(image_, operand.value) : Value::pointer(image_, operand.value);
        case Operand::Kind::Unknown: break;
        }
        return Value::unknown();
    }

    void write(State& state, const Step& step, Value value) {
        value = truncate(value, step.size, step.isSigned, memory_.pointerSize());
        if (step.to == kStackPointer && !program_.isOnStack(value))
            value = state.registers[kStackPointer].plus(-kAllocaBytes);
        state.write(step.to, value);
    }

    Flags compare(Value a, Value b, unsigned size) {
        // A class can be known by its address, until it is used as one.
        const auto asClass = [&](Value value) {
            const auto cls = program_.classOf(value);
            return cls ? program_.classValue(*cls).orNull(value.mayBeNull) : value;
        };
        if (a.is(Kind::Class) || b.is(Kind::Class))
            return {asClass(a), asClass(b)};
        if (areListedApart(program_, a, b))
            return {Value::of(0), Value::of(1)};
        return {truncate(a, size, false, memory_.pointerSize()), truncate(b, size, false, memory_.pointerSize()),
                static_cast<std::uint8_t>(size)};
    }

    /// Returns the next step, or nothing if the path has ended.
    std::optional<std::uint32_t> execute(std::uint32_t at, State& state) {
        const Step& step = function_.steps[at];
        if (step.op >= Op::Branch)
            return transfer(at, state);
        const Value a = read(state, step.a);
        const Value b = read(state, step.b);
        switch (step.op) {
        case Op::Move: write(state, step, a); break;
        case Op::Load:
            write(state, step, memory_.load(state, a.plus(b.number), step.size));
            if (program_.isInImage(a))
                machine_.observer.onLoad(program_, state.read(step.to));
            break;
        case Op::Store: memory_.store(state, a.plus(b.number), state.read(step.to), step.size); break;
        case Op::Select: {
            const auto holds = state.flags.hold(step.condition);
            write(state, step, !holds ? join(a, b) : *holds ? a : b);
            break;
        }
        case Op::Compare:
        case Op::CompareResult:
            state.flags = compare(a, b, step.size);
            state.flags.knowsCarry = step.op == Op::Compare;
            break;
        default: write(state, step, compute(step.op, a, b, step.size, step.isSigned));
        }
        return at + 1;
    }

    std::optional<std::uint32_t> transfer(std::uint32_t at, State& state) {
        const Step& step = function_.steps[at];
        machine_.frames_.back().address = step.address;
        if (step.isBranch())
            return branch(at, state);
        if (step.op == Op::Jump)
            return jump(at, state);
        if (step.op == Op::Call && machine_.call(state, read(state, step.a)))
            return at + 1;
        if (step.op == Op::Return)
            leave(std::move(state));
        return std::nullopt;
    }

    std::optional<std::uint32_t> branch(std::uint32_t at, State& state) {
        const Step& step = function_.steps[at];
        const Flags flags = step.op == Op::Branch ? state.flags : compare(read(state, step.b), Value::of(0), step.size);
        if (const auto holds = flags.hold(step.condition)) {
            const std::uint32_t other = *holds ? at + 1 : step.target;
            state.furthestExit =
                std::max(state.furthestExit, other < function_.steps.size() ? function_.ranks[other] : UINT32_MAX);
            return *holds ? jump(at, state) : at + 1;
        }
        State taken = state;
        if (flags.a.mayBeNull && flags.b.isNull() && step.condition <= Condition::NotEqual) {
            taken.assume(flags.a, step.condition == Condition::Equal);
            state.assume(flags.a, step.condition != Condition::Equal);
        }
        if (const auto target = jump(at, taken); target && mayGo(at, *target, taken))
            wait(*target, std::move(taken));
        return at + 1;
    }

    std::optional<std::uint32_t> jump(std::uint32_t at, State& state) {
        const Step& step = function_.steps[at];
        if (step.target != Step::kElsewhere)
            return step.target;
        const Value target = read(state, step.a);
        if (target.is(Kind::Pointer) && target.id == image_ && target.number != function_.address)
            if (const auto own = function_.stepAt(target.number))
                return own;
        if ((target.taint & Value::FromAddress) == 0) {
            if (machine_.jump(state, target))
                leave(std::move(state));
            return std::nullopt;
        }
        // A jump table, whose first case often follows the jump and whose others no branch leads to.
        for (const std::uint32_t entry : function_.sideEntries)
            if (State copy = state; !machine_.isExhausted() && mayGo(at, entry, copy))
                wait(entry, std::move(copy));
        return std::nullopt;
    }

    Machine& machine_;
    Program& program_;
    Memory& memory_;
    std::uint32_t image_;
    const Function& function_;
    bool isInObjectFile_;
    std::map<std::uint32_t, Path> waiting_; ///< By rank.
    std::map<std::uint32_t, Loop> loops_;   ///< By first step.
    std::optional<State> returned_;
};

State Machine::start(std::uint32_t image, std::uint8_t argumentTaint) {
    if (const InstructionSet* set = program.code(image).instructionSet())
        instructionSet_ = set;
    State state;
    for (const Register reg : instructionSet_->arguments)
        state.registers[reg] = Value::unknown(argumentTaint);
    state.registers[kStackPointer] = Value::pointer(program.stackSpace(), kStackTop);
    return state;
}

void Machine::defer(llvm::function_ref<void()> action) {
    constexpr unsigned kDeepestDeferral = 4;
    if (deferrals_ == kDeepestDeferral)
        return;
    const bool hadLostTrack = hasLostTrack_;
    ++deferrals_;
    action();
    --deferrals_;
    hasLostTrack_ = hadLostTrack || isExhausted() || hasSkippedIdle_;
}

void Machine::chargeForLookingAt(std::size_t count) {
    constexpr std::size_t kLooksInAStep = 16;
    stepsLeft_ -= static_cast<std::int64_t>(count / kLooksInAStep);
}

void Machine::charge(const State& state) {
    chargeForLookingAt(kRegisterCount + state.stack.all().size() + state.memory.all().size() +
                       state.changes.all().size());
}

bool Machine::skipIfIdle(State& state, CodeAddress function) {
    const std::vector<Value>* written =
        hasLostTrack_ && stepsTaken() > kStepsInLongRun ? idle_.find(function) : nullptr;
    if (written == nullptr || observer.isLead(function))
        return false;
    hasSkippedIdle_ = true;
    stepsLeft_ -= std::ssize(*written);
    for (const Value address : *written)
        memory.storePointer(state, address, Value::unknown(Value::FromVariable));
    return true;
}

bool Machine::enter(State& state, CodeAddress function) {
    const Program::Callee callee = program.calleeAt(function);
    if (callee.stubSelector) {
        const Invocation call(*this, state);
        call.setArgument(1, *callee.stubSelector);
        return sendMessage(call);
    }
    // A function that calls itself is followed once more, which shows what the later calls do too.
    if (std::ranges::count(frames_, function, &Frame::function) >= 2)
        return Invocation(*this, state).finishUnknown();
    const bool follows = frames_.size() < kDeepestCall && !isExhausted() && observer.enters(function, *this) &&
                         !skipIfIdle(state, function);
    const Function* decoded = follows ? program.functionAt(function) : nullptr;
    if (decoded == nullptr) {
        loseTrack();
        return Invocation(*this, state).finishUnknown();
    }
    return runFunction(state, function, *decoded);
}

bool Machine::runFunction(State& state, CodeAddress function, const Function& decoded) {
    const std::uint32_t furthestExit = std::exchange(state.furthestExit, 0);
    const std::uint64_t stepsBefore = stepsTaken();
    const std::uint64_t usesBefore = usesOfMethods_;
    const std::size_t writesBefore = memory.writes.size();
    const std::uint32_t firstNewSpace = program.nextSpace();
    frames_.push_back({function, function.address});
    const bool returns = Activation(*this, function.image, decoded).run(state);
    frames_.pop_back();
    idle_.note(function, {.steps = stepsTaken() - stepsBefore,
                          .usedMethods = usesOfMethods_ != usesBefore,
                          .result = state.registers[instructionSet_->result],
                          .writes = std::span(memory.writes).subspan(writesBefore),
                          .firstNewSpace = firstNewSpace});
    state.furthestExit = furthestExit;
    return returns;
}

/// The models send messages too, and code can make those lead back to the same model.
bool Machine::runSystemMethod(const Invocation& call, std::string_view selector) {
    if (systemMethodDepth_ >= kDeepestCall || --stepsLeft_ <= 0) {
        loseTrack();
        return call.finishUnknown();
    }
    const llvm::SaveAndRestore deeper(systemMethodDepth_, systemMethodDepth_ + 1);
    return callSystemMethod(call, selector);
}

bool Machine::runImp(State& state, Value imp) {
    const Invocation call(*this, state);
    const Imp& found = program.imp(imp);
    if (found.isOutsideInputs())
        return runSystemMethod(call, found.selector);
    const auto image = program.numberOf(found.image);
    if (!image)
        return jump(state, Value::unknown());
    if (found.kind == Imp::Kind::Block) {
        // The trampoline puts the block where self was, and self where the selector was.
        call.setArgument(1, call.argument(0));
        call.setArgument(0, program.blockOf(imp));
    }
    return enter(state, {*image, found.address});
}

bool Machine::jump(State& state, Value target) {
    const Invocation call(*this, state);
    if (program.isInImage(target))
        return enter(state, {target.id, target.number});
    if (target.is(Kind::Import)) {
        observer.onImport(program.nameOf(target), call);
        return callImport(call, target);
    }
    if (target.is(Kind::Imp)) {
        const auto goesOn = observer.onImp(call, target);
        return goesOn ? *goesOn : runImp(state, target);
    }
    loseTrack();
    return call.finishUnknown();
}

bool Machine::call(State& state, Value target) {
    Value& top = state.registers[kStackPointer];
    top = top.plus(-std::uint64_t{instructionSet_->returnAddressBytes});
    if (!jump(state, target))
        return false;
    top = top.plus(instructionSet_->returnAddressBytes);
    memory.popStack(state);
    return true;
}

} // namespace catscan
