// What the machine knows of libobjc and Foundation's functions. An import with no model gives an unknown result.
#include "launch/runtime_functions.h"

#include "launch/libsystem_functions.h"
#include "launch/messages.h"
#include "launch/method_lists.h"

#include <llvm/ADT/StringExtras.h>

namespace catscan {
namespace {

using Kind = Value::Kind;
using Call = const Invocation&;
using Entry = ModelledFunction;

Value unknownFrom(Value value) {
    return value.isNull() ? value : Value::unknown(value.taint & Value::FromArgument);
}

/// Applies a function on strings to the first argument.
template <typename Convert>
bool fromText(Call call, Convert convert) {
    const Value argument = call.argument(0);
    const auto text = call.program.textOf(argument);
    const Value result = text ? convert(*text) : unknownFrom(argument);
    return call.finish(result.orNull(result.mayBeNull || argument.mayBeNull));
}

/// Applies a function on classes to a value.
template <typename Convert>
Value fromClass(Call call, Value argument, Convert convert) {
    const auto cls = call.program.classOf(argument);
    return cls ? convert(*cls).orNull(argument.mayBeNull) : unknownFrom(argument);
}

Value metaclassOf(Call call, Value cls) {
    return fromClass(call, cls,
                     [&](Receiver receiver) { return call.program.classValue({receiver.cls, Side::Class}); });
}

Value classOfObject(Call call, Value object) {
    const auto cls = call.program.exactClassOf(object);
    return cls ? call.program.classValue(*cls).orNull(object.mayBeNull) : unknownFrom(object);
}

bool getSuperclass(Call call) {
    return call.finish(fromClass(call, call.argument(0), [&](Receiver cls) {
        if (const auto super = cls.super())
            return call.program.classValue(*super);
        return cls.cls->isRoot() ? Value::of(0) : Value::unknown();
    }));
}

bool getMethodName(Call call) {
    const Value method = call.argument(0);
    if (method.is(Kind::Unlisted))
        return call.finish(method);
    const std::string_view selector = method.is(Kind::Method) ? call.program.slot(method.id).selector : "";
    return call.finish(selector.empty() ? unknownFrom(method)
                                        : call.program.named(Kind::Selector, selector).orNull(method.mayBeNull));
}

bool compareSelectors(Call call) {
    if (areListedApart(call.program, call.argument(0), call.argument(1)))
        return call.finish(Value::of(0));
    const auto areEqual = Flags{call.argument(0), call.argument(1)}.hold(Condition::Equal);
    return call.finish(areEqual ? Value::of(*areEqual ? 1 : 0) : Value::unknown());
}

bool sendToSuper(Call call, bool holdsOwnClass) {
    const Value record = call.argument(0);
    auto start = call.program.classOf(call.memory.loadPointer(call.state, record.plus(call.memory.pointerSize())));
    if (start && holdsOwnClass)
        start = start->super();
    call.setArgument(0, call.memory.loadPointer(call.state, record));
    if (start)
        return sendMessage(call, start);
    return call.program.selectorOf(call.argument(1)).starts_with("init") ? call.finish(call.argument(0))
                                                                         : call.finishUnknown();
}

bool makeClassPair(Call call) {
    const auto superclass = call.program.classOf(call.argument(0));
    const auto name = call.program.textOf(call.argument(1));
    return call.finish(
        call.program.allocateClassPair(name.value_or("<made at run time>"), superclass ? superclass->cls : nullptr));
}

bool storeThroughFirst(Call call) {
    call.memory.storePointer(call.state, call.argument(0), call.argument(1));
    return call.finish(call.argument(1));
}

constexpr std::array kClassesAndSelectors{
    Entry{
        "objc_getClass objc_lookUpClass objc_getRequiredClass NSClassFromString",
        [](Call call) { return fromText(call, [&](std::string_view name) { return call.program.classNamed(name); }); }},
    Entry{"objc_getMetaClass",
          [](Call call) {
              return fromText(call,
                              [&](std::string_view name) { return metaclassOf(call, call.program.classNamed(name)); });
          }},
    Entry{"sel_registerName sel_getUid NSSelectorFromString",
          [](Call call) {
              return fromText(call, [&](std::string_view name) { return call.program.named(Kind::Selector, name); });
          }},
    Entry{"sel_getName NSStringFromSelector",
          [](Call call) {
              if (call.argument(0).is(Kind::Unlisted))
                  return call.finish(call.argument(0));
              return fromText(call, [&](std::string_view name) { return call.program.named(Kind::Text, name); });
          }},
    Entry{"sel_isEqual", compareSelectors},
    Entry{"class_getName NSStringFromClass",
          [](Call call) {
              return call.finish(fromClass(
                  call, call.argument(0), [&](Receiver cls) { return call.program.named(Kind::Text, cls.cls->name); }));
          }},
    Entry{"class_isMetaClass",
          [](Call call) {
              return call.finish(fromClass(call, call.argument(0),
                                           [](Receiver cls) { return Value::of(cls.side == Side::Class ? 1 : 0); }));
          }},
    Entry{"object_getClass", [](Call call) { return call.finish(classOfObject(call, call.argument(0))); }},
    Entry{"object_setClass",
          [](Call call) {
              const Value before = classOfObject(call, call.argument(0));
              call.program.forgetExactClassOf(call.argument(0));
              return call.finish(before);
          }},
    Entry{"class_getSuperclass", getSuperclass},
    Entry{"class_setSuperclass",
          [](Call call) {
              call.machine.loseTrack();
              return call.finishUnknown();
          }},
    Entry{"objc_allocateClassPair", makeClassPair},
    Entry{"objc_loadClassref",
          [](Call call) { return call.finish(call.memory.loadPointer(call.state, call.argument(0))); }},
};

constexpr std::array kMethods{
    Entry{"class_getInstanceMethod",
          [](Call call) { return call.finish(call.methods().getInstanceMethod(call.argument(0), call.argument(1))); }},
    Entry{"class_getClassMethod",
          [](Call call) {
              return call.finish(
                  call.methods().getInstanceMethod(metaclassOf(call, call.argument(0)), call.argument(1)));
          }},
    Entry{"class_getMethodImplementation class_getMethodImplementation_stret",
          [](Call call) {
              // With no method it gives the forwarding handler.
              const Value imp = call.methods().getImplementation(
                  call.methods().getInstanceMethod(call.argument(0), call.argument(1)));
              return call.finish(imp.isNull() ? Value::unknown() : imp.orNull(false));
          }},
    Entry{"class_respondsToSelector",
          [](Call call) {
              return call.finish(isNotNull(call.methods().getInstanceMethod(call.argument(0), call.argument(1))));
          }},
    Entry{"method_getImplementation",
          [](Call call) { return call.finish(call.methods().getImplementation(call.argument(0))); }},
    Entry{"class_copyMethodList", copyMethodList},
    Entry{"method_getName", getMethodName},
    Entry{"method_setImplementation",
          [](Call call) { return call.finish(call.methods().setImplementation(call.argument(0), call.argument(1))); }},
    Entry{"method_exchangeImplementations",
          [](Call call) {
              call.methods().exchangeImplementations(call.argument(0), call.argument(1));
              return call.finish({});
          }},
    Entry{"class_addMethod",
          [](Call call) {
              return call.finish(call.methods().addMethod(call.argument(0), call.argument(1), call.argument(2)));
          }},
    Entry{"class_replaceMethod",
          [](Call call) {
              return call.finish(call.methods().replaceMethod(call.argument(0), call.argument(1), call.argument(2)));
          }},
    Entry{"imp_implementationWithBlock",
          [](Call call) {
              const Value block = call.copyBlock(call.argument(0));
              const auto function = call.functionOfBlock(block);
              if (!function || !call.program.isInImage(*function))
                  return call.finish(Value::unknown());
              Imp imp = call.program.imp(call.program.asImp(*function));
              imp.kind = Imp::Kind::Block;
              return call.finish(call.program.impValue(imp, block));
          }},
};

constexpr std::array kMessages{
    Entry{"objc_msgSend objc_msgSend_fpret", [](Call call) { return sendMessage(call); }},
    Entry{"objc_msgSendSuper", [](Call call) { return sendToSuper(call, false); }},
    Entry{"objc_msgSendSuper2", [](Call call) { return sendToSuper(call, true); }},
    Entry{"objc_alloc", [](Call call) { return sendMessage(call, call.argument(0), "alloc"); }},
    Entry{"objc_allocWithZone", [](Call call) { return sendMessage(call, call.argument(0), "allocWithZone:"); }},
    Entry{"objc_alloc_init", sendAllocAndInit},
    Entry{"objc_opt_new", [](Call call) { return sendMessage(call, call.argument(0), "new"); }},
    Entry{"objc_opt_class", [](Call call) { return sendMessage(call, call.argument(0), "class"); }},
    Entry{"objc_opt_self", [](Call call) { return sendMessage(call, call.argument(0), "self"); }},
    Entry{"objc_opt_respondsToSelector",
          [](Call call) {
              call.setArgument(2, call.argument(1));
              return sendMessage(call, call.argument(0), "respondsToSelector:");
          }},
};

constexpr std::array kOwnership{
    Entry{
        "objc_retain objc_autorelease objc_retainAutorelease objc_autoreleaseReturnValue "
        "objc_retainAutoreleaseReturnValue "
        "objc_retainAutoreleasedReturnValue objc_claimAutoreleasedReturnValue objc_unsafeClaimAutoreleasedReturnValue "
        "objc_release CFRetain swift_retain swift_unknownObjectRetain swift_getInitializedObjCClass "
        "swift_getObjCClassFromMetadata swift_getObjCClassMetadata",
        [](Call call) { return call.finish(call.argument(0)); }},
    Entry{"objc_retainBlock _Block_copy", [](Call call) { return call.finish(call.copyBlock(call.argument(0))); }},
    Entry{"objc_storeStrong objc_storeWeak objc_initWeak", storeThroughFirst},
    Entry{"objc_loadWeak objc_loadWeakRetained",
          [](Call call) { return call.finish(call.memory.loadPointer(call.state, call.argument(0)).orNull()); }},
    Entry{"objc_copyWeak",
          [](Call call) {
              call.setArgument(1, call.memory.loadPointer(call.state, call.argument(1)));
              return storeThroughFirst(call);
          }},
    Entry{"objc_getProperty",
          [](Call call) {
              return call.finish(call.memory.loadPointer(
                  call.state, compute(Step::Op::Add, call.argument(0), call.argument(2), 8, false)));
          }},
    Entry{"objc_setProperty_atomic objc_setProperty_nonatomic objc_setProperty_atomic_copy "
          "objc_setProperty_nonatomic_copy",
          [](Call call) {
              call.memory.storePointer(call.state, compute(Step::Op::Add, call.argument(0), call.argument(3), 8, false),
                                       call.copyBlock(call.argument(2)));
              return call.finish({});
          }},
    // These leave alone what they are given.
    Entry{"objc_destroyWeak _Block_object_dispose _Block_release objc_sync_enter objc_sync_exit __cxa_atexit free "
          "os_unfair_lock_lock os_unfair_lock_unlock __cxa_guard_release objc_setAssociatedObject "
          "objc_getAssociatedObject",
          [](Call call) { return call.finish({}); }},
};

Model modelOf(llvm::StringRef name) {
    static const ViewMap<Model> models = [] {
        ViewMap<Model> all;
        for (const std::span<const Entry> entries : std::initializer_list<std::span<const Entry>>{
                 kClassesAndSelectors, kMethods, kMessages, kOwnership, libSystemFunctions()})
            for (const Entry& entry : entries)
                for (const llvm::StringRef each : llvm::split(entry.names, ' '))
                    all[each] = entry.model;
        return all;
    }();
    return models.lookup(name);
}

} // namespace

bool callImport(const Invocation& call, Value import) {
    Model& model = call.program.nameRecord(import).model;
    const std::string_view symbol = call.program.nameOf(import);
    llvm::StringRef name = symbol;
    name.consume_front("_");
    if (model == nullptr)
        model = modelOf(name);
    if (model != nullptr)
        return model(call);
    if (const auto stub = SelectorStub::named(symbol))
        return sendMessage(
            call, stub->className.empty() ? call.argument(0) : call.program.classNamed(stub->className).orNull(false),
            stub->selector);
    // objc_retain_x19 and its kin take the object in the register that they name.
    unsigned reg = 0;
    if ((name.consume_front("objc_retain_x") || name.consume_front("objc_release_x")) && !name.getAsInteger(10, reg) &&
        reg < kStackPointer)
        return call.finish(call.state.registers[reg]);
    // A library that was not read may swizzle with what it is given.
    const auto isForRuntime = [&](unsigned index) {
        return call.argument(index).is(Kind::Selector) || call.argument(index).is(Kind::Class);
    };
    if ((isForRuntime(0) || (isForRuntime(1) && isForRuntime(2))) && !name.starts_with("objc_") &&
        call.program.mayBeVendors(symbol))
        call.machine.loseTrack();
    return call.finishUnknown();
}

} // namespace catscan
