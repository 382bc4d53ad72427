#pragma once

#include "launch/memory.h"

namespace catscan {

class Machine;

/// The dispatch table as code sees and changes it: objc4's functions on methods, for one State.
///
/// A class that was not read may have any method. One that code asks such a class for is assumed to be there, and the
/// Method may be null, so that code which tests for it is followed both ways.
class MethodTable {
public:
    MethodTable(Machine& machine, State& state);

    struct Found {
        Value imp; ///< Null if nothing that is known answers.
        bool isChanged = false;
        bool isInDoubt = false; ///< Only some paths changed it.
    };
    /// What a message runs.
    Found find(Receiver receiver, std::string_view selector);
    /// The same `imp`, remembered for the many selectors that no code hooks.
    Value impFor(Receiver receiver, Value selector);

    Value getInstanceMethod(Value cls, Value selector);
    /// The same, but null for a method that the class only inherits.
    Value getOwnMethod(Value cls, Value selector);
    Value getImplementation(Value method);
    Value setImplementation(Value method, Value function);
    void exchangeImplementations(Value first, Value second);
    Value addMethod(Value cls, Value selector, Value function);
    Value replaceMethod(Value cls, Value selector, Value function);

private:
    const Value* changed(Receiver receiver, std::string_view selector);
    bool hasOwn(Receiver receiver, std::string_view selector);
    /// Whether it has its own on only some of the paths that led here.
    bool isPerhapsAdded(Receiver receiver, std::string_view selector);
    std::optional<Receiver> homeOf(Receiver receiver, std::string_view selector);
    Value impAt(Receiver home, std::string_view selector);
    Value impAtStart(Receiver home, std::string_view selector);
    Slot slotFor(Value cls, Value selector);
    Slot slotOf(Value method, bool asked);
    void change(MethodChange change);
    void record(MethodChange change);
    bool mayMiss(Value method);

    Machine& machine_;
    Program& program_;
    Memory& memory_;
    State& state_;
};

} // namespace catscan
