#include "launch/function_sends.h"

#include "launch/near_calls.h"
#include "launch/system_methods.h"
#include "runtime/runtime.h"

#include <catscan/property.h>

namespace catscan {
namespace {

constexpr std::uint64_t kStepsInOneFunction = 200'000;
constexpr unsigned kMentionedArguments = 4;

bool namesClass(std::string_view type) {
    return type.starts_with("@\"") && !type.starts_with("@\"<") && !type.starts_with("@\"NSObject");
}

bool isNotADelegate(const Invocation& call, Value object) {
    return call.program.receiverOf(object) || (object.taint & Value::NotADelegate) != 0;
}

/// Whether the message's result is declared with a class.
bool givesObjectOfClass(const Invocation& call, std::string_view selector) {
    const std::span<const Program::Implementer> implementers = call.program.implementersOf(selector);
    // What Apple's collections hold is `id`.
    if (implementers.empty())
        return isNotADelegate(call, call.argument(0)) &&
               std::ranges::none_of(
                   std::array{"object", "value", "delegate", "dataSource", "target"},
                   [&](const char* word) { return llvm::StringRef(selector).contains_insensitive(word); });
    const auto& [image, method] = implementers.front();
    return std::ranges::any_of(
        call.program.images()[image]->properties(method->owner->properties[method->side]).entries,
        [&](const Property& property) {
            return property.name == selector && namesClass(PropertyAttributes(property).type);
        });
}

/// Marks a function's arguments, and the ivars of `self` that are declared with a class.
void markWhatIsNotADelegate(const Invocation& call) {
    for (unsigned index = 0; index < Invocation::kUsualArguments; ++index)
        if (call.argument(index).is(Value::Kind::Unknown))
            call.setArgument(index, Value::unknown(Value::NotADelegate));
    const Allocation* self = call.program.allocationOf(call.argument(0));
    if (self != nullptr && self->cls->definition != nullptr)
        for (const Ivar& ivar : self->cls->image->ivars(self->cls->definition->ivars).entries)
            if (ivar.offset && namesClass(ivar.type))
                call.memory.storePointer(call.state, call.argument(0).plus(*ivar.offset),
                                         Value::unknown(Value::NotADelegate));
}

/// Watches one function, and enters no method that it sends a message to.
class SendObserver final : public NearCalls {
public:
    explicit SendObserver(FunctionSends& sends) : NearCalls(kOutlinedCode), sends_(sends) {}

    void onLoad(Program& program, Value value) override { sends_.loaded.insert(program.selectorOf(value)); }

    void onImport(std::string_view symbol, const Invocation& call) override {
        // These take the place for their result first.
        if (symbol.starts_with("_objc_msgSend") && symbol.ends_with("_stret"))
            sends_.sent.try_emplace(call.program.selectorOf(call.argument(2)));
        else if (!symbol.starts_with("_objc_msgSend") && !symbol.starts_with("_objc_retain") &&
                 !symbol.starts_with("_objc_release"))
            noteMentions(call, 0, kMentionedArguments);
    }

    std::optional<bool> onMessage(const Invocation& call, std::optional<Receiver> receiver,
                                  std::string_view selector) override {
        if (const auto [place, isNew] = sends_.sent.try_emplace(selector, receiver); !place->second)
            place->second = receiver;
        if (isNotADelegate(call, call.argument(0)))
            sends_.notToDelegate.insert(selector);
        const auto arguments = static_cast<unsigned>(std::ranges::count(selector, ':'));
        noteMentions(call, 2, std::min(2 + arguments, Invocation::kUsualArguments));
        // These show the class of what the next message is sent to.
        if (selector == "alloc" || selector == "new" || selector == "class" || selector.starts_with("init"))
            return selector.starts_with("init") ? call.finish(call.argument(0)) : callSystemMethod(call, selector);
        const bool isOfClass = givesObjectOfClass(call, selector);
        return call.finishUnknown(2 + arguments) && call.finish(Value::unknown(isOfClass ? Value::NotADelegate : 0));
    }

private:
    void noteMentions(const Invocation& call, unsigned first, unsigned end) {
        for (unsigned index = first; index < end; ++index)
            sends_.mentioned.insert(call.program.selectorOf(call.argument(index)));
    }

    FunctionSends& sends_;
};

} // namespace

SendFinder::SendFinder(const Runtime& runtime)
    : program_(runtime.imagesInLoadOrder(), &runtime), memory_(program_, Memory::Variables::Unknown),
      allowance_(program_) {}

const FunctionSends& SendFinder::sendsOf(CodeAddress function) const {
    const std::scoped_lock lock(mutex_);
    const auto [place, isNew] = known_.try_emplace(function);
    FunctionSends& sends = place->second;
    if (!isNew)
        return sends;
    SendObserver observer(sends);
    Machine machine(program_, memory_, observer,
                    {.steps = allowance_.forRunIn(function.image, kStepsInOneFunction),
                     .followsDeferredBlocks = false,
                     .followsSideEntries = true});
    State state = startUnprompted(machine, function);
    markWhatIsNotADelegate(Invocation(machine, state));
    machine.call(state, Value::pointer(function.image, function.address));
    allowance_.spend(function.image, machine.stepsTaken());
    const Function* decoded = program_.functionAt(function);
    sends.isWhole = decoded != nullptr && decoded->isWhole && !machine.isExhausted();
    return sends;
}

} // namespace catscan
