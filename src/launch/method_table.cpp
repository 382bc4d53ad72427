#include "launch/method_table.h"

#include "launch/machine.h"
#include "runtime/runtime.h"

namespace catscan {
namespace {

using Kind = Value::Kind;

/// The first class on the way up whose own methods were not read.
std::optional<Receiver> firstUnread(Receiver receiver) {
    return lookUp(std::optional(receiver), [](Receiver step) { return step.cls->isExternal(); });
}

Value perhapsInherited(Value method) {
    method.taint = Value::PerhapsInherited;
    return method;
}

} // namespace

MethodTable::MethodTable(Machine& machine, State& state)
    : machine_(machine), program_(machine.program), memory_(machine.memory), state_(state) {}

const Value* MethodTable::changed(Receiver receiver, std::string_view selector) {
    if (!program_.nameRecord(program_.named(Kind::Selector, selector)).isHooked)
        return nullptr;
    return memory_.changedMethod(state_, program_.numberOf(Slot{receiver, selector}));
}

bool MethodTable::hasOwn(Receiver receiver, std::string_view selector) {
    return changed(receiver, selector) != nullptr || program_.runtime()->dispatch.implements(receiver, selector);
}

bool MethodTable::isPerhapsAdded(Receiver receiver, std::string_view selector) {
    const Value* imp = changed(receiver, selector);
    return imp != nullptr && imp->mayBeNull && !program_.runtime()->dispatch.implements(receiver, selector);
}

std::optional<Receiver> MethodTable::homeOf(Receiver receiver, std::string_view selector) {
    Receiver last = receiver;
    const auto hasMethod = [&](Receiver step) { return hasOwn(last = step, selector); };
    if (const auto home = lookUp(std::optional(receiver), hasMethod); home || last.cls->isRoot())
        return home;
    // Whatever the superclasses of an unknown class are, they lead to NSObject.
    const RuntimeClass* root = program_.runtime()->classNamed("NSObject");
    return root != nullptr ? lookUp(std::optional(Receiver{root, last.side}), hasMethod) : std::nullopt;
}

Value MethodTable::impAt(Receiver home, std::string_view selector) {
    const Value* imp = changed(home, selector);
    return imp != nullptr ? imp->orNull(false) : impAtStart(home, selector);
}

Value MethodTable::impAtStart(Receiver home, std::string_view selector) {
    const auto found = program_.runtime()->dispatch.find(home, selector);
    if (found && found->entry)
        return program_.impValue(Imp::of(*found->entry));
    const RuntimeClass& cls = *home.cls;
    return program_.impValue(
        {.kind = Imp::Kind::Method,
         .imageName = cls.imageName.empty() && cls.isDeclared() ? cls.declaration.image->info().name : cls.imageName,
         .className = cls.name,
         .side = home.side,
         .selector = program_.nameOf(program_.named(Kind::Selector, selector)),
         .isAssumed = !found});
}

MethodTable::Found MethodTable::find(Receiver receiver, std::string_view selector) {
    const auto home = homeOf(receiver, selector);
    if (!home)
        return {Value::of(0)};
    const Value* imp = changed(*home, selector);
    return {impAt(*home, selector), imp != nullptr, imp != nullptr && imp->mayBeNull};
}

Value MethodTable::impFor(Receiver receiver, Value selector) {
    Program::Name& name = program_.nameRecord(selector);
    if (name.isHooked)
        return find(receiver, name.text).imp;
    const auto [place, isNew] = name.impsAtStart.try_emplace(receiver);
    if (isNew)
        place->second = find(receiver, name.text).imp;
    return place->second;
}

Slot MethodTable::slotFor(Value cls, Value selector) {
    Slot slot{program_.classOf(cls), program_.selectorOf(selector)};
    slot.taint = ((slot.receiver ? 0 : cls.taint) | (slot.selector.empty() ? selector.taint : 0)) & Value::FromArgument;
    return slot;
}

/// A Method's `id` is the slot that holds it, and its `number` the slot that was asked for.
Slot MethodTable::slotOf(Value method, bool asked) {
    if (!method.is(Kind::Method))
        return {.taint = static_cast<std::uint8_t>(method.taint & Value::FromArgument)};
    return program_.slot(asked ? static_cast<std::uint32_t>(method.number) : method.id);
}

Value MethodTable::getInstanceMethod(Value cls, Value selector) {
    if (cls.isNull() || selector.isNull())
        return Value::of(0);
    const Slot asked = slotFor(cls, selector);
    const auto methodAt = [&](std::optional<Receiver> home) {
        return Value{.kind = Kind::Method,
                     .id = program_.numberOf(Slot{home, asked.selector, asked.taint}),
                     .number = program_.numberOf(asked)};
    };
    if (!asked.isKnown())
        return perhapsInherited(methodAt(asked.receiver).orNull());

    const auto home = homeOf(*asked.receiver, asked.selector);
    const auto unread = firstUnread(*asked.receiver);
    if (!home) {
        // NSObject's private methods are not looked for through a class of the app's.
        const bool isAbsent = !unread || (unread->cls->isRoot() && unread->cls != asked.receiver->cls);
        if (isAbsent && !program_.runtime()->dispatch.mayResolve(*asked.receiver))
            return Value::of(0);
        return perhapsInherited(methodAt(isAbsent ? asked.receiver : unread).orNull());
    }
    // If the class may be absent, that is most likely why the method was only perhaps added.
    if (!cls.mayBeNull && isPerhapsAdded(*home, asked.selector)) {
        Value method = methodAt(home);
        if (!home->super() || !homeOf(*home->super(), asked.selector))
            return method.orNull();
        method.taint = Value::PerhapsAdded;
        return method.orNull(selector.mayBeNull);
    }
    // Apple's classes override much that they do not declare, so the nearest is taken to have its own.
    const bool isApples = home->cls->isExternal() && program_.imp(impAt(*home, asked.selector)).isOutsideInputs();
    const Value* imp = changed(*home, asked.selector);
    const Value method = isApples && imp == nullptr ? perhapsInherited(methodAt(unread)) : methodAt(home);
    return method.orNull(cls.mayBeNull || selector.mayBeNull);
}

Value MethodTable::getOwnMethod(Value cls, Value selector) {
    const Value method = getInstanceMethod(cls, selector);
    const Slot asked = slotFor(cls, selector);
    if (!asked.isKnown())
        return method;
    if (hasOwn(*asked.receiver, asked.selector))
        return method.orNull(method.mayBeNull || isPerhapsAdded(*asked.receiver, asked.selector));
    // A class that was not read may have any method of Apple's, whose private names mostly start with an underscore.
    const bool mayBeApples = asked.selector.starts_with('_') || !program_.isOnlyTheInputs(asked.selector);
    return mayBeApples && slotOf(method, false).receiver == asked.receiver ? method.orNull() : Value::of(0);
}

Value MethodTable::getImplementation(Value method) {
    if (method.isNull())
        return method;
    const Slot slot = slotOf(method, false);
    if (!slot.isKnown())
        return Value::unknown(slot.taint);
    // If class_addMethod has since succeeded, the Method was a superclass's, and still has what it had.
    if (method.taint == Value::PerhapsInherited)
        for (const MethodChange& change : state_.changes.all())
            if (change.kind == MethodChange::Kind::Add && change.slot == method.id)
                return (change.before.isNull() ? impAtStart(*slot.receiver, slot.selector) : change.before)
                    .orNull(method.mayBeNull);
    return impAt(*slot.receiver, slot.selector).orNull(method.mayBeNull);
}

void MethodTable::change(MethodChange change) {
    if (const Slot& slot = program_.slot(change.slot); slot.isKnown()) {
        program_.nameRecord(program_.named(Kind::Selector, slot.selector)).isHooked = true;
        state_.methods.set(change.slot, change.after.orNull(change.isConditional));
    }
    record(change);
}

void MethodTable::record(MethodChange change) {
    if (!machine_.frames().empty())
        change.site = machine_.frames().back().function;
    state_.changes.edit().push_back(change);
}

/// Whether a change to this Method may miss the slot that it stands for.
bool MethodTable::mayMiss(Value method) {
    const bool mayBeSuperclasses = (method.taint & Value::PerhapsAdded) != 0;
    // The change to the superclass is not followed.
    if (mayBeSuperclasses)
        machine_.loseTrack();
    return mayBeSuperclasses || (method.mayBeNull && slotOf(method, false).isKnown());
}

Value MethodTable::setImplementation(Value method, Value function) {
    if (method.isNull() || function.isNull())
        return Value::of(0);
    const Value before = getImplementation(method);
    change({.kind = MethodChange::Kind::Set,
            .slot = program_.numberOf(slotOf(method, false)),
            .asked = program_.numberOf(slotOf(method, true)),
            .before = before.orNull(false),
            .after = program_.asImp(function),
            .isConditional = mayMiss(method)});
    return before;
}

void MethodTable::exchangeImplementations(Value first, Value second) {
    if (first.isNull() || second.isNull())
        return;
    const std::array methods{first, second};
    const std::array imps{getImplementation(first).orNull(false), getImplementation(second).orNull(false)};
    // Both are asked, since either may make the machine lose track.
    const bool isConditional = std::ranges::count_if(methods, [&](Value method) { return mayMiss(method); }) != 0;
    for (const std::size_t index : {0, 1})
        change({.kind = MethodChange::Kind::Exchange,
                .slot = program_.numberOf(slotOf(methods[index], false)),
                .asked = program_.numberOf(slotOf(methods[index], true)),
                .before = imps[index],
                .after = program_.asImp(imps[1 - index]),
                .partner = program_.numberOf(slotOf(methods[1 - index], false)),
                .isSecond = index == 1,
                .isConditional = isConditional});
}

Value MethodTable::addMethod(Value cls, Value selector, Value function) {
    const Slot slot = slotFor(cls, selector);
    const bool mayFail = slot.isKnown() && hasOwn(*slot.receiver, slot.selector);
    const bool mustFail = mayFail && (cls.mayBeNull || !isPerhapsAdded(*slot.receiver, slot.selector));
    if (cls.isNull() || selector.isNull() || mustFail)
        return Value::of(0);
    Value before = slot.isKnown() ? find(*slot.receiver, slot.selector).imp : Value::unknown();
    // Code that adds an unread class's method to it again, or keeps it aside, shows that it expects one.
    if (before.isNull() && function.is(Kind::Imp) && program_.imp(function).isAssumed &&
        program_.imp(function).selector == slot.selector)
        before = function.orNull(false);
    const std::uint32_t number = program_.numberOf(slot);
    const MethodChange added{.kind = MethodChange::Kind::Add,
                             .slot = number,
                             .asked = number,
                             .before = before,
                             .after = program_.asImp(function),
                             .isConditional = cls.mayBeNull || mayFail};
    // The table can hold only one of two methods that were each perhaps added, so it keeps the first.
    if (mayFail)
        record(added);
    else
        change(added);
    return slot.isKnown() && !mayFail ? Value::of(1) : Value::unknown();
}

Value MethodTable::replaceMethod(Value cls, Value selector, Value function) {
    const Slot slot = slotFor(cls, selector);
    Value method = getInstanceMethod(cls, selector);
    if (slot.isKnown() && slotOf(method, false).receiver != slot.receiver) {
        addMethod(cls, selector, function);
        return Value::of(0);
    }
    // It succeeds whether or not the method is there.
    method.taint &= ~Value::PerhapsAdded;
    const Value before = setImplementation(method.orNull(cls.mayBeNull), function);
    return before.orNull(method.mayBeNull);
}

} // namespace catscan
