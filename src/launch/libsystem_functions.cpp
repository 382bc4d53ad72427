#include "launch/libsystem_functions.h"

#include "launch/method_lists.h"

namespace catscan {
namespace {

using Call = const Invocation&;
using Entry = ModelledFunction;

/// For an action that has already run on some paths. If it only changes the methods that it changed then, this is the
/// same hook, and it must not undo itself.
bool runUnlessRepeated(Call call, Model action) {
    const State before = call.state;
    if (!action(call))
        return false;
    const auto wasInDoubt = [&](const MethodChange& change) {
        const Value* imp = call.memory.changedMethod(before, change.slot);
        return imp != nullptr && imp->mayBeNull;
    };
    if (std::ranges::all_of(call.state.changes.all() | std::views::drop(before.changes.all().size()), wasInDoubt)) {
        call.state.methods = before.methods;
        call.state.changes = before.changes;
    }
    return true;
}

/// The token is -1 once the action has run.
bool once(Call call, Model action) {
    const Value token = call.argument(0);
    const Value done = Value::of(~std::uint64_t{0});
    const Value before = call.memory.loadPointer(call.state, token);
    if (before == truncate(done, call.memory.pointerSize(), false, 0))
        return call.finish({});
    call.memory.storePointer(call.state, token, done);
    if (call.program.isInImage(token) && before == Value::unknown())
        return call.perhaps([&](Call again) { return runUnlessRepeated(again, action); }) && call.finish({});
    return action(call) && call.finish({});
}

bool copyMemory(Call call) {
    if (call.argument(2).isNumber())
        call.memory.copy(call.state, call.argument(0), call.argument(1), call.argument(2).number);
    else
        call.memory.forgetNumbersAt(call.state, call.argument(0));
    return call.finish(call.argument(0));
}

/// sysctl and sysctlbyname fill in a buffer, whose size the next argument points at.
bool fillBuffer(Call call, unsigned buffer) {
    if (const Value size = call.memory.loadPointer(call.state, call.argument(buffer + 1)); size.isNumber())
        call.memory.forget(call.state, call.argument(buffer), size.number);
    return call.finishUnknown();
}

/// sscanf and fscanf
bool scan(Call call) {
    const auto conversions = std::ranges::count(call.program.textOf(call.argument(1)).value_or("%"), '%');
    for (unsigned index = 0; index < conversions; ++index)
        call.memory.forgetNumbersAt(call.state, call.variadic(2, index));
    return call.finish({});
}

bool compareStrings(Call call) {
    if (areListedApart(call.program, call.argument(0), call.argument(1)))
        return call.finish(Value::of(1));
    const auto a = call.program.textOf(call.argument(0));
    const auto b = call.program.textOf(call.argument(1));
    return call.finish(a && b ? Value::of(static_cast<std::uint64_t>(a->compare(*b))) : Value::unknown());
}

constexpr std::array kLibSystem{
    Entry{"dispatch_once",
          [](Call call) { return once(call, [](Call first) { return first.callBlock(first.argument(1)); }); }},
    Entry{"dispatch_once_f",
          [](Call call) {
              return once(call, [](Call first) { return first.call(first.argument(2), {first.argument(1)}); });
          }},
    Entry{"swift_once pthread_once",
          [](Call call) {
              return once(call, [](Call first) { return first.call(first.argument(1), {first.argument(2)}); });
          }},
    Entry{"dispatch_sync dispatch_barrier_sync dispatch_async_and_wait",
          [](Call call) { return call.callBlock(call.argument(1)) && call.finish({}); }},
    Entry{"dispatch_sync_f",
          [](Call call) { return call.call(call.argument(2), {call.argument(1)}) && call.finish({}); }},
    Entry{"__cxa_guard_acquire",
          [](Call call) {
              call.memory.store(call.state, call.argument(0), Value::of(1), 1);
              return call.finish(Value::of(1));
          }},
    Entry{"dlsym",
          [](Call call) {
              const auto name = call.program.textOf(call.argument(1));
              return call.finish(name ? call.program.symbolNamed('_' + std::string(*name)) : Value::unknown());
          }},
    Entry{"memcpy memmove __memcpy_chk", copyMemory},
    Entry{"sysctl", [](Call call) { return fillBuffer(call, 2); }},
    Entry{"sysctlbyname", [](Call call) { return fillBuffer(call, 1); }},
    Entry{"sscanf fscanf", scan},
    Entry{"strcmp", compareStrings},
    Entry{"__chkstk_darwin ___chkstk_darwin", [](Call) { return true; }},
    Entry{"abort exit _exit __assert_rtn __stack_chk_fail objc_exception_throw objc_exception_rethrow objc_terminate "
          "__cxa_throw __cxa_rethrow _Unwind_Resume _ZSt9terminatev",
          [](Call) { return false; }},
};

} // namespace

std::span<const ModelledFunction> libSystemFunctions() {
    return kLibSystem;
}

} // namespace catscan
