#include "launch/hook_runner.h"

#include "launch/near_calls.h"
#include "runtime/runtime.h"

namespace catscan {
namespace {

class CalleeRecorder final : public NearCalls {
public:
    CalleeRecorder(const std::set<CodeAddress>& leads, Run& run) : NearCalls(kHelpers, &leads), run_(run) {}

    bool enters(CodeAddress function, const Machine& machine) override {
        if (isLead(function))
            run_.leads.insert(function);
        else
            run_.otherCallees.insert(function);
        return NearCalls::enters(function, machine);
    }

private:
    Run& run_;
};

Run follow(Program& program, Memory& memory, CodeAddress function, const std::set<CodeAddress>& leads,
           std::uint64_t steps) {
    Run run{function};
    CalleeRecorder observer(leads, run);
    Machine machine(program, memory, observer, {.steps = steps});
    State state = startUnprompted(machine, function);
    if (machine.call(state, Value::pointer(function.image, function.address)))
        llvm::append_range(machine.deferredChanges, state.changes.all());
    run.steps = machine.stepsTaken();
    run.isExhausted = machine.isExhausted();
    run.changesMethods = !machine.deferredChanges.empty();
    run.hooks = hooksOf(program, machine.deferredChanges, {program.images()[function.image]}, Swizzle::When::Later);
    // What a copied block captured is known only to this run.
    for (Hook& hook : run.hooks)
        if (!program.isInImage(hook.block))
            hook.block = Value::unknown();
    return run;
}

} // namespace

HookRunner::Workspace::Workspace(const Runtime& runtime)
    : program(runtime.imagesInLoadOrder(), &runtime), memory(program, Memory::Variables::Unknown) {}

/// A method was run with its own class for `self`, and a caller may send it to a subclass instead.
void HookRunner::markHooksOnSelf(Program& program, Run& run) const {
    const MethodAt* method = program.code(run.function.image).methods().at(run.function.address);
    // It is Apple's code that sends its own selectors.
    if (method == nullptr || run.hooks.empty() || program.isApples(method->selector))
        return;
    const auto findSuperclasses = [&] {
        llvm::DenseSet<const RuntimeClass*> found;
        for (const RuntimeClass* cls : runtime_.classes())
            while (cls->superclass != nullptr && found.insert(cls->superclass).second)
                cls = cls->superclass;
        return found;
    };
    const RuntimeClass* own = program.classOfMethod(run.function.image, *method);
    for (Hook& hook : run.hooks)
        hook.mayBeOnSubclass = hook.asked.receiver && hook.asked.receiver->cls == own && !own->isRoot() &&
                               superclasses_.get(findSuperclasses).contains(own);
}

Run HookRunner::run(CodeAddress function, const std::set<CodeAddress>& leads, std::uint64_t steps) {
    std::unique_lock lock(mutex_);
    if (idle_.empty())
        idle_.push_back(&workspaces_.emplace_back(runtime_));
    Workspace* workspace = idle_.pop_back_val();
    lock.unlock();
    Run run = follow(workspace->program, workspace->memory, function, leads, steps);
    markHooksOnSelf(workspace->program, run);
    lock.lock();
    idle_.push_back(workspace);
    return run;
}

} // namespace catscan
