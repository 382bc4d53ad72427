// What the machine knows of the methods of NSObject, NSString and NSArray: enough to follow classes and selectors
// through them. Any other method of Apple's gives an unknown result.
#include "launch/system_methods.h"

#include "launch/messages.h"
#include "launch/method_lists.h"
#include "support/limits.h"

#include <llvm/ADT/StringExtras.h>

namespace catscan {
namespace {

using Kind = Value::Kind;
using Call = const Invocation&;
/// Nothing if the receiver is not of a kind that the model is for.
using Outcome = std::optional<bool>;

constexpr unsigned kSelf = 0;
constexpr unsigned kFirst = 2;
constexpr unsigned kLongestArray = 256;

Value methodFor(Call call, std::optional<Receiver> receiver) {
    return call.methods().getInstanceMethod(receiver ? call.program.classValue(*receiver)
                                                     : Value::unknown(call.argument(kSelf).taint),
                                            call.argument(kFirst));
}

Value isSubclass(Call call, std::optional<Receiver> cls) {
    const auto other = call.program.classOf(call.argument(kFirst));
    if (!cls || !other)
        return Value::unknown();
    if (lookUp(cls, [&](Receiver step) { return step == *other; }))
        return Value::of(1);
    return cls->cls->chainIsRead || !other->cls->isExternal() ? Value::of(0) : Value::unknown();
}

Outcome performSelector(Call call) {
    call.setArgument(1, call.argument(kFirst));
    call.setArgument(kFirst, call.argument(kFirst + 1));
    call.setArgument(kFirst + 1, call.argument(kFirst + 2));
    // A selector that is not known could be performSelector: again.
    return call.program.selectorOf(call.argument(1)).starts_with("performSelector:") ? call.finishUnknown()
                                                                                     : sendMessage(call);
}

/// Many of Apple's classes make objects of private subclasses, and nothing says which do.
bool mayBeClassCluster(const RuntimeClass& cls) {
    return (cls.isExternal() || cls.isSystem()) && !cls.isRoot();
}

Outcome classMethod(Call call, std::string_view selector, Receiver cls) {
    if (selector == "class")
        return call.finish(call.argument(kSelf));
    if (selector == "new")
        return sendAllocAndInit(call);
    if (selector == "alloc")
        return sendMessage(call, call.argument(kSelf), "allocWithZone:");
    if (selector == "allocWithZone:")
        return call.finish(call.program.allocate({.cls = cls.cls, .isClassExact = !mayBeClassCluster(*cls.cls)}));
    if (selector == "instancesRespondToSelector:")
        return call.finish(isNotNull(methodFor(call, cls)));
    if (selector == "instanceMethodForSelector:")
        return call.finish(call.methods().getImplementation(methodFor(call, cls)).orNull(false));
    if (selector == "isSubclassOfClass:")
        return call.finish(isSubclass(call, cls));
    return std::nullopt;
}

Outcome objectMethod(Call call, std::string_view selector) {
    const Value self = call.argument(kSelf);
    const std::optional<Receiver> receiver = call.program.receiverOf(self);
    if (selector == "self" || selector == "retain" || selector == "autorelease" || selector == "init")
        return call.finish(self);
    if (selector == "copy" && (call.functionOfBlock(self) || call.program.textOf(self)))
        return call.finish(call.copyBlock(self));
    if (selector == "performSelector:" || selector == "performSelector:withObject:" ||
        selector == "performSelector:withObject:withObject:")
        return performSelector(call);
    // The launch is on the main thread.
    if (selector == "performSelectorOnMainThread:withObject:waitUntilDone:" &&
        truncate(call.argument(kFirst + 2), 1, false, call.memory.pointerSize()) == Value::of(1))
        return performSelector(call);
    if (!receiver)
        return std::nullopt;
    if ((selector == "class" || selector == "superclass") && !call.program.exactClassOf(self))
        return call.finish(Value::unknown());
    if (selector == "class")
        return call.finish(call.program.classValue({receiver->cls, Side::Instance}));
    if (selector == "superclass" && receiver->cls->superclass != nullptr)
        return call.finish(call.program.classValue({receiver->cls->superclass, Side::Instance}));
    if (selector == "respondsToSelector:")
        return call.finish(isNotNull(
            call.dispatchTable().getInstanceMethod(call.program.classValue(*receiver), call.argument(kFirst))));
    if (selector == "methodForSelector:")
        return call.finish(call.methods().getImplementation(methodFor(call, receiver)).orNull(false));
    if (selector == "isKindOfClass:")
        return call.finish(isSubclass(call, receiver));
    return std::nullopt;
}

/// Only %@ and %s are filled in, since those are what names are made with.
std::optional<std::string> formatted(Call call, llvm::StringRef format) {
    std::string text;
    for (unsigned index = 0; format.contains('%'); ++index) {
        const auto [before, after] = format.split('%');
        const auto argument = after.starts_with("@") || after.starts_with("s")
                                  ? call.program.textOf(call.variadic(kFirst + 1, index))
                                  : std::nullopt;
        if (!argument || text.size() > limits::kNameBytes)
            return std::nullopt;
        (text += before) += *argument;
        format = after.drop_front();
    }
    return text += format;
}

Outcome stringMethod(Call call, std::string_view selector) {
    const auto self = call.program.textOf(call.argument(kSelf));
    const auto first = call.program.textOf(call.argument(kFirst));
    const auto receiver = call.program.receiverOf(call.argument(kSelf));
    const auto finish = [&](std::string_view text) {
        return call.finish(text.size() <= limits::kNameBytes ? call.program.named(Kind::Text, text) : Value::unknown());
    };
    const auto finishFormat = [&](std::string_view start) {
        const auto text = formatted(call, *first);
        // Whatever kept it from being known, a caller might know.
        return text ? finish(std::string(start) + *text)
                    : call.finish(
                          Value::unknown(call.variadic(kFirst + 1, 0).taint | call.variadic(kFirst + 1, 1).taint));
    };
    if (self && (selector == "UTF8String" || selector == "cStringUsingEncoding:"))
        return finish(*self);
    if (self && first && selector == "stringByAppendingString:")
        return finish(std::string(*self) += *first);
    if (self && first && selector == "stringByAppendingFormat:")
        return finishFormat(*self);
    const bool isComparison = selector == "isEqualToString:" || selector == "isEqual:";
    if (isComparison && areListedApart(call.program, call.argument(kSelf), call.argument(kFirst)))
        return call.finish(Value::of(0));
    if (isComparison && self && first)
        return call.finish(Value::of(*self == *first ? 1 : 0));
    if (!first || !receiver || receiver->cls->name != "NSString")
        return std::nullopt;
    if (selector == "stringWithFormat:" || selector == "initWithFormat:")
        return finishFormat("");
    if (selector == "stringWithUTF8String:" || selector == "initWithUTF8String:" || selector == "stringWithString:")
        return finish(*first);
    return std::nullopt;
}

std::vector<Value> readElements(Call call, Value first, Value count) {
    std::vector<Value> elements(count.number);
    for (std::size_t index = 0; index < elements.size(); ++index)
        elements[index] = call.memory.loadPointer(call.state, first.plus(index * call.memory.pointerSize()));
    return elements;
}

/// Those of an array that was made from a literal. A constant one is an isa, a count and a pointer to them.
std::optional<std::vector<Value>> elementsOf(Call call, Value array) {
    if (const Allocation* allocation = call.program.allocationOf(array))
        return allocation->elements;
    if (!call.program.isInImage(array) || call.program.code(array.id).sectionNameAt(array.number) != "__objc_arrayobj")
        return std::nullopt;
    const std::uint64_t word = call.memory.pointerSize();
    const Value count = call.memory.loadPointer(call.state, array.plus(word));
    if (!count.isNumber() || count.number > kLongestArray)
        return std::nullopt;
    return readElements(call, call.memory.loadPointer(call.state, array.plus(2 * word)), count);
}

/// NSFastEnumerationState is a state, a pointer to the items and a pointer to a count of mutations.
bool enumerate(Call call, const std::vector<Value>& elements) {
    const Value record = call.argument(kFirst);
    const std::uint64_t word = call.memory.pointerSize();
    if (call.memory.loadPointer(call.state, record) == call.argument(kSelf).orNull(false))
        return call.finish(Value::of(0));
    const Value items = call.program.allocate({});
    for (std::size_t index = 0; index < elements.size(); ++index)
        call.memory.storePointer(call.state, items.plus(index * word), elements[index]);
    call.memory.storePointer(call.state, record, call.argument(kSelf).orNull(false));
    call.memory.storePointer(call.state, record.plus(word), items);
    call.memory.storePointer(call.state, record.plus(2 * word), items.plus(elements.size() * word));
    return call.finish(Value::of(elements.size()));
}

bool enumerateUsingBlock(Call call, const std::vector<Value>& elements) {
    const Value block = call.argument(kFirst);
    const Value stop = call.program.allocate({});
    for (std::size_t index = 0; index < elements.size(); ++index) {
        const Value hasStopped = call.memory.load(call.state, stop, 1);
        if (hasStopped.isNumber() && !hasStopped.isNull())
            break;
        const auto visit = [&](Call each) { return each.callBlock(block, {elements[index], Value::of(index), stop}); };
        if (!(hasStopped.isNull() ? visit(call) : call.perhaps(visit)))
            return false;
    }
    return call.finish({});
}

Outcome arrayMethod(Call call, std::string_view selector) {
    const auto cls = call.program.classOf(call.argument(kSelf));
    const Value first = call.argument(kFirst);
    if (const Value count = call.argument(kFirst + 1); cls && cls->cls->name == "NSArray" &&
                                                       selector == "arrayWithObjects:count:" && count.isNumber() &&
                                                       count.number <= kLongestArray)
        return call.finish(call.program.allocate(
            {.cls = cls->cls, .isClassExact = false, .elements = readElements(call, first, count)}));

    const auto elements = elementsOf(call, call.argument(kSelf));
    if (selector == "enumerateObjectsUsingBlock:" && elements)
        return enumerateUsingBlock(call, *elements);
    if (selector.starts_with("enumerate") && selector.ends_with("UsingBlock:") && call.functionOfBlock(first)) {
        const Value element = Value::unknown(call.argument(kSelf).taint);
        return call.perhaps(
            [&](Call each) { return each.callBlock(first, {element, element, Value::unknown()}) && each.finish({}); });
    }
    if (!elements)
        return std::nullopt;
    if (selector == "count")
        return call.finish(Value::of(elements->size()));
    if (selector == "countByEnumeratingWithState:objects:count:")
        return enumerate(call, *elements);
    if ((selector == "objectAtIndex:" || selector == "objectAtIndexedSubscript:") && first.isNumber() &&
        first.number < elements->size())
        return call.finish((*elements)[first.number]);
    return std::nullopt;
}

/// Some of Foundation's methods call back into the app before they return, or write its ivars.
void allowForSideEffects(Call call, std::string_view selector) {
    const Value self = call.argument(kSelf);
    const auto hasObserver = [&] { return call.program.named(Kind::Selector, "addObserver:"); };
    if (selector.starts_with("addObserver"))
        call.memory.setFlag(call.state, hasObserver());
    if (selector == "invoke" || selector == "invokeWithTarget:" ||
        selector.starts_with("makeObjectsPerformSelector:") ||
        (selector.starts_with("postNotification") && !call.memory.flag(call.state, hasObserver()).isNull()))
        call.machine.loseTrack();
    if (const Allocation* object = selector.starts_with("setValue") ? call.program.allocationOf(self) : nullptr;
        object != nullptr && object->cls != nullptr && !object->cls->isExternal())
        call.memory.forget(call.state, self, object->cls->definition->instanceSize);
}

} // namespace

bool callSystemMethod(const Invocation& call, std::string_view selector) {
    const Value self = call.argument(kSelf);
    if (const auto cls = call.program.classOf(self))
        if (const Outcome outcome = classMethod(call, selector, *cls))
            return *outcome;
    for (const auto model : {objectMethod, stringMethod, arrayMethod})
        if (const Outcome outcome = model(call, selector))
            return *outcome;

    allowForSideEffects(call, selector);
    const auto receiver = call.program.receiverOf(self);
    call.finishUnknown(kFirst + static_cast<unsigned>(std::ranges::count(selector, ':')));
    // An initializer of the app's own class goes on with the same object. Apple's classes often make another.
    return !selector.starts_with("init") || !receiver || receiver->cls->isExternal() || call.finish(self);
}

} // namespace catscan
