#include "launch/senders.h"

#include "launch/callers.h"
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
    SendObserver() : NearCalls(kOutlinedCode) {}

    void onLoad(Program& program, Value value) override { loaded.insert(program.selectorOf(value)); }

    void onImport(std::string_view symbol, const Invocation& call) override {
        // These take the place for their result first.
        if (symbol.starts_with("_objc_msgSend") && symbol.ends_with("_stret"))
            sent.try_emplace(call.program.selectorOf(call.argument(2)));
        else if (!symbol.starts_with("_objc_msgSend") && !symbol.starts_with("_objc_retain") &&
                 !symbol.starts_with("_objc_release"))
            noteMentions(call, 0, kMentionedArguments);
    }

    std::optional<bool> onMessage(const Invocation& call, std::optional<Receiver> receiver,
                                  std::string_view selector) override {
        if (const auto [place, isNew] = sent.try_emplace(selector, receiver); !place->second)
            place->second = receiver;
        if (isNotADelegate(call, call.argument(0)))
            notToDelegate.insert(selector);
        const auto arguments = static_cast<unsigned>(std::ranges::count(selector, ':'));
        noteMentions(call, 2, std::min(2 + arguments, Invocation::kUsualArguments));
        // These show the class of what the next message is sent to.
        if (selector == "alloc" || selector == "new" || selector == "class" || selector.starts_with("init"))
            return selector.starts_with("init") ? call.finish(call.argument(0)) : callSystemMethod(call, selector);
        const bool isOfClass = givesObjectOfClass(call, selector);
        return call.finishUnknown(2 + arguments) && call.finish(Value::unknown(isOfClass ? Value::NotADelegate : 0));
    }

    ViewMap<std::optional<Receiver>> sent;
    ViewSet mentioned;
    ViewSet loaded;
    ViewSet notToDelegate;

private:
    void noteMentions(const Invocation& call, unsigned first, unsigned end) {
        for (unsigned index = first; index < end; ++index)
            mentioned.insert(call.program.selectorOf(call.argument(index)));
    }
};

} // namespace

Senders::Senders(const Runtime& runtime)
    : program_(runtime.imagesInLoadOrder(), &runtime), memory_(program_, Memory::Variables::Unknown),
      allowance_(program_) {}

/// `uses` are those of one function. A call to a selector stub is a send for certain.
void Senders::classify(CodeAddress function, std::vector<Use>& uses) const {
    SendObserver observer;
    Machine machine(program_, memory_, observer,
                    {.steps = allowance_.forRunIn(function.image, kStepsInOneFunction),
                     .followsDeferredBlocks = false,
                     .followsSideEntries = true});
    State state = startUnprompted(machine, function);
    markWhatIsNotADelegate(Invocation(machine, state));
    machine.call(state, Value::pointer(function.image, function.address));
    allowance_.spend(function.image, machine);
    for (Use& use : uses) {
        use.isAlsoMentioned = observer.mentioned.contains(use.selector);
        use.mayBeToDelegate = !observer.notToDelegate.contains(use.selector);
        if (const auto sent = observer.sent.find(use.selector); sent != observer.sent.end()) {
            use.kind = Sender::Kind::Send;
            use.receiver = sent->second;
        }
    }
    // The scan does not decode, so some of what it finds only looks like a reference.
    const Function* decoded = program_.code(function.image).functionAt(function.address);
    if (decoded != nullptr && decoded->isWhole && !machine.isExhausted())
        std::erase_if(uses, [&](const Use& use) {
            return use.kind == Sender::Kind::Reference && !observer.loaded.contains(use.selector);
        });
}

std::vector<Senders::Use> Senders::usesOf(Wanted wanted) const {
    const std::scoped_lock lock(mutex_);
    std::vector<Use> all;
    for (std::uint32_t number = 0; number < images().size(); ++number) {
        const Image* image = images()[number];
        const ImageCode& code = program_.code(number);
        std::map<std::uint64_t, std::vector<Use>> byFunction;
        llvm::DenseMap<std::pair<std::uint64_t, llvm::StringRef>, std::size_t> places;
        ViewSet inCode;
        for (const SelectorUse& found : findSelectorUses(code, wanted)) {
            const auto function = code.functionAround(found.address);
            if (!function)
                continue;
            std::vector<Use>& uses = byFunction[*function];
            const auto [place, isNew] = places.try_emplace({*function, found.selector}, uses.size());
            if (isNew)
                uses.push_back({{image, function, found.address, Sender::Kind::Reference}, found.selector});
            if (found.isThroughStub)
                uses[place->second].kind = Sender::Kind::Send;
        }
        for (auto& [function, uses] : byFunction) {
            classify({number, function}, uses);
            for (const Use& use : uses)
                inCode.insert(use.selector);
            llvm::append_range(all, uses);
        }
        for (const SelectorReference& reference : code.selectorReferences())
            if (wanted(reference.selector) && inCode.insert(reference.selector).second)
                all.push_back({{image, std::nullopt, reference.address, Sender::Kind::Reference}, reference.selector});
    }
    return all;
}

std::vector<Senders::Use> Senders::stringsOf(Wanted wanted) const {
    std::vector<Use> all;
    for (const Image* image : images()) {
        const ImageCode& code = *codeOf(*image);
        std::map<std::uint64_t, std::string_view> literals;
        code.forEachLiteral([&](std::string_view text, std::uint64_t address) {
            if (!text.empty() && wanted(text))
                literals.emplace(address, text);
        });
        const auto addresses = literals | std::views::keys;
        std::set<std::pair<std::uint64_t, std::string_view>> seen;
        ViewSet inCode;
        for (const Reference& reference : code.referencesTo(std::vector(addresses.begin(), addresses.end())))
            if (const auto function = code.functionAround(reference.from);
                function && seen.emplace(*function, literals[reference.to]).second) {
                all.push_back({{image, function, reference.from, Sender::Kind::String}, literals[reference.to]});
                inCode.insert(literals[reference.to]);
            }
        for (const auto& [address, text] : literals)
            if (inCode.insert(text).second)
                all.push_back({{image, std::nullopt, address, Sender::Kind::String}, text});
    }
    return all;
}

std::span<const Program::Implementer> Senders::implementersOf(std::string_view selector) const {
    const std::scoped_lock lock(mutex_);
    return program_.implementersOf(selector);
}

} // namespace catscan
