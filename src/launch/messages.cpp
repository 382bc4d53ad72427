#include "launch/messages.h"

#include "launch/system_methods.h"
#include "runtime/runtime.h"

namespace catscan {
namespace {

constexpr std::size_t kMostGuesses = 4;

/// The runtime sends +initialize before a class's first message, and to its superclasses before that.
bool initialize(const Invocation& call, const RuntimeClass* cls) {
    llvm::SmallVector<Value, 8> classes;
    for (; cls != nullptr && !cls->isExternal() && !cls->isSystem(); cls = cls->superclass) {
        const Value value = call.program.classValue({cls, Side::Instance});
        if (!call.memory.flag(call.state, value).isNull())
            break;
        call.memory.setFlag(call.state, value);
        classes.push_back(value);
    }
    for (const Value value : llvm::reverse(classes)) {
        const Value selector = call.program.named(Value::Kind::Selector, "initialize");
        const Value imp = call.dispatchTable().impFor(*call.program.receiverOf(value), selector);
        if (imp.isNull() || call.program.imp(imp).isOutsideInputs())
            continue;
        const auto registers = call.state.registers;
        if (!call.call(imp, {value, selector}))
            return false;
        call.state.registers = registers;
    }
    return true;
}

/// A selector that Apple declares is taken to be sent to one of Apple's objects. Any other can only reach the inputs'
/// methods of that name.
bool sendToUnknown(const Invocation& call, std::string_view selector) {
    if (call.program.isApples(call.argument(1)))
        return callSystemMethod(call, selector);
    const std::span<const Program::Implementer> implementers = call.program.implementersOf(selector);
    if (implementers.size() > kMostGuesses)
        call.machine.loseTrack();
    if (implementers.size() > kMostGuesses || implementers.empty())
        return callSystemMethod(call, selector);

    const State before = call.state;
    call.finish(Value::unknown(call.argument(0).taint & Value::FromArgument)); // The receiver may be nil.
    for (const Program::Implementer& implementer : implementers) {
        State other = before;
        call.machine.charge(other);
        if (call.machine.jump(other, Value::pointer(implementer.image, implementer.method->imp)))
            call.memory.join(call.state, other);
    }
    return true;
}

} // namespace

bool sendMessage(const Invocation& call, std::optional<Receiver> start) {
    const Value object = call.argument(0);
    const Value selectorValue = call.argument(1);
    const std::string_view selector = call.program.selectorOf(selectorValue);
    const std::optional<Receiver> receiver = start ? start : call.program.receiverOf(object);
    if (const auto goesOn = call.machine.observer.onMessage(call, receiver, selector))
        return *goesOn;
    if (object.isNull())
        return call.finish(object);
    if (selector.empty()) {
        call.machine.loseTrack();
        return call.finishUnknown();
    }
    if (!receiver)
        return sendToUnknown(call, selector);
    if (object.mayBeNull)
        return call.perhaps([&](const Invocation& sent) {
            sent.state.assume(object, false);
            return sendMessage(sent, start);
        });

    if (receiver->side == Side::Class && call.machine.options.sendsInitialize && !initialize(call, receiver->cls))
        return false;
    const Value imp = call.dispatchTable().impFor(*receiver, selectorValue);
    if (!imp.isNull())
        return call.machine.runImp(call.state, imp);
    // A class of a library that was not read may do anything.
    if (receiver->cls->isExternal() && !receiver->cls->isDeclared() && call.program.runtime()->mayLackCode() &&
        !call.program.isApples(selector))
        call.machine.loseTrack();
    return callSystemMethod(call, selector);
}

bool sendMessage(const Invocation& call, Value receiver, std::string_view selector) {
    call.setArgument(0, receiver);
    call.setArgument(1, call.program.named(Value::Kind::Selector, selector));
    return sendMessage(call);
}

bool sendAllocAndInit(const Invocation& call) {
    return sendMessage(call, call.argument(0), "alloc") && sendMessage(call, call.result(), "init");
}

} // namespace catscan
