#pragma once

#include "launch/idle_functions.h"
#include "launch/invocation.h"
#include "launch/memory.h"

namespace catscan {

/// Lets an analysis watch the machine, and steer it.
class Observer {
public:
    virtual ~Observer() = default;

    /// Whether to follow a call. One that is not followed gives an unknown result.
    virtual bool enters(CodeAddress /*function*/, const Machine& /*machine*/) { return true; }
    /// Whether a function is known to lead to what the analysis looks for.
    [[nodiscard]] virtual bool isLead(CodeAddress /*function*/) const { return false; }
    /// After a load from one of the images.
    virtual void onLoad(Program& /*program*/, Value /*loaded*/) {}
    /// Before a call to a library that was not read.
    virtual void onImport(std::string_view /*symbol*/, const Invocation& /*call*/) {}
    /// Before a message is looked up. If this returns a value, the message is handled, and that is whether the path
    /// goes on.
    virtual std::optional<bool> onMessage(const Invocation& /*call*/, std::optional<Receiver> /*receiver*/,
                                          std::string_view /*selector*/) {
        return std::nullopt;
    }
    /// The same, before a call through an IMP.
    virtual std::optional<bool> onImp(const Invocation& /*call*/, Value /*imp*/) { return std::nullopt; }
};

/// Interprets steps on Values. It never runs the file's code natively.
class Machine {
public:
    struct Options {
        std::uint64_t steps = 0;
        /// Whether to follow, on a copy of the state, a block that is handed to code that may run it later.
        bool followsDeferredBlocks = true;
        bool sendsInitialize = false;
        /// Whether to go through the first function's exception handlers too.
        bool followsSideEntries = false;
    };

    Machine(Program& inProgram, Memory& inMemory, Observer& inObserver, Options inOptions)
        : program(inProgram), memory(inMemory), observer(inObserver), options(inOptions),
          stepsLeft_(static_cast<std::int64_t>(inOptions.steps)) {
        memory.writes.clear();
    }

    /// A state for a run that starts in this image, with nothing known but the stack pointer.
    State start(std::uint32_t image, std::uint8_t argumentTaint = 0);

    /// Goes to a function with the registers as they are, and returns whether any path comes back.
    bool jump(State& state, Value target);
    /// The same, but pushing a return address.
    bool call(State& state, Value target);
    bool runImp(State& state, Value imp);

    /// Runs what will happen only later, so that what it leaves unfollowed does not count now.
    void defer(llvm::function_ref<void()> action);

    /// Notes that some code was not followed.
    void loseTrack() { hasLostTrack_ = true; }
    [[nodiscard]] bool hasLostTrack() const { return hasLostTrack_; }
    [[nodiscard]] bool isExhausted() const { return stepsLeft_ <= 0; }
    [[nodiscard]] std::uint64_t stepsTaken() const { return options.steps - static_cast<std::uint64_t>(stepsLeft_); }
    /// For work that is not a step, but takes a little for each of many things.
    void chargeForLookingAt(std::size_t count);
    /// For copying a state.
    void charge(const State& state);
    /// Notes that the code has looked up or changed a method.
    void noteUseOfMethods() { ++usesOfMethods_; }

    /// The functions that have been entered and have not returned, outermost first, each with where it has got to.
    struct Frame {
        CodeAddress function;
        std::uint64_t address;
    };
    [[nodiscard]] std::span<const Frame> frames() const { return frames_; }
    [[nodiscard]] const InstructionSet& instructionSet() const { return *instructionSet_; }

    Program& program;
    Memory& memory;
    Observer& observer;
    const Options options;
    /// What deferred blocks would change.
    std::vector<MethodChange> deferredChanges;

private:
    class Activation;

    bool enter(State& state, CodeAddress function);
    bool skipIfIdle(State& state, CodeAddress function);
    bool runFunction(State& state, CodeAddress function, const Function& decoded);
    bool runSystemMethod(const Invocation& call, std::string_view selector);

    const InstructionSet* instructionSet_ = &kArm64;
    std::vector<Frame> frames_;
    std::int64_t stepsLeft_;
    bool hasLostTrack_ = false;
    unsigned deferrals_ = 0;
    unsigned systemMethodDepth_ = 0;
    std::uint64_t usesOfMethods_ = 0;
    IdleFunctions idle_;
    bool hasSkippedIdle_ = false;
};

} // namespace catscan
