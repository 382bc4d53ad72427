// The message is sent to a fresh object, and the machine runs what it finds. An implementation passes the message on
// when it sends the same selector to super, sends its own or a helper's selector to self, or calls an IMP with self.
// Each of those is the next link of the chain. A link that is entered again before it has returned is recursion.
#include "launch/chain.h"

#include "launch/near_calls.h"
#include "support/format.h"

namespace catscan {
namespace {

using Ending = AfterLaunch::Ending;

constexpr std::uint64_t kStepsInOneMessage = 100'000;
constexpr std::size_t kLongestChain = 32;

class ChainTracer final : public Observer {
public:
    ChainTracer(Program& program, Memory& memory, Receiver receiver, std::string_view selector, const ViewSet& helpers)
        : program_(program), receiver_(receiver), selector_(selector), helpers_(helpers),
          machine_(program, memory, *this, {.steps = kStepsInOneMessage}),
          self_(receiver.side == Side::Class ? program.classValue({receiver.cls, Side::Instance})
                                             : program.allocate({.cls = receiver.cls, .isZeroed = false})) {}

    /// Starts at `first`, or at what the message finds.
    AfterLaunch trace(std::optional<Value> first = std::nullopt) {
        State state = machine_.start(0);
        const Invocation call(machine_, state);
        call.setArgument(0, self_);
        call.setArgument(1, program_.named(Value::Kind::Selector, selector_));
        result_.isSwizzled = first.has_value();
        const bool returns = first ? enter(call, *first) : send(call, receiver_, selector_);

        // A method that calls itself on some paths only is ordinary recursion.
        if (returns && (!result_.isSwizzled || result_.ends != Ending::Unrecognized))
            result_.ends = isCutShort_ || machine_.isExhausted() ? Ending::Unknown : Ending::Returns;
        else if (returns)
            doubt("only some paths end that way");
        result_.isEndingCertain &= result_.ends == Ending::Returns || !returns;
        for (const Value imp : entered_)
            if (returns && machine_.memory.flag(state, imp) != Value::of(1))
                doubt(fmt::format("{} is called on some paths only", program_.imp(imp).name()));
        if (result_.ends == Ending::Unknown)
            doubt("its code could not be followed to the end");
        return std::move(result_);
    }

    [[nodiscard]] bool hasLostTrack() const { return machine_.hasLostTrack() || isCutShort_; }

private:
    [[nodiscard]] bool isLead(CodeAddress function) const override { return links_.contains(function); }

    bool enters(CodeAddress function, const Machine& machine) override {
        // Without swizzling, only super passes a message on, and that is sent by the method itself.
        return (result_.isSwizzled ? helperCode_ : outlinedCode_).enters(function, machine);
    }

    std::optional<bool> onMessage(const Invocation& call, std::optional<Receiver> receiver,
                                  std::string_view selector) override {
        if (call.argument(0).orNull(false) != self_ || !receiver || active_.empty())
            return std::nullopt;
        const bool isHelper = helpers_.contains(selector) && (result_.isSwizzled || helpers_.contains(selector_));
        const bool passesOn = selector == selector_ || selector == program_.imp(active_.back()).selector || isHelper ||
                              isHookedFor(call, *receiver, selector);
        return passesOn && !selector.empty() ? std::optional(send(call, *receiver, selector)) : std::nullopt;
    }

    std::optional<bool> onImp(const Invocation& call, Value imp) override {
        return call.argument(0).orNull(false) == self_ ? std::optional(enter(call, imp.orNull(false))) : std::nullopt;
    }

    /// Whether the message that is being traced is the helper of a hook on this other selector.
    bool isHookedFor(const Invocation& call, Receiver receiver, std::string_view selector) {
        if (selector.empty() || !helpers_.contains(selector_))
            return false;
        const auto runsHelper = [&](Receiver step) {
            const MethodTable::Found found = call.methods().find(step, selector);
            return found.isChanged && program_.imp(found.imp).selector == selector_;
        };
        return lookUp(std::optional(receiver), runsHelper).has_value();
    }

    bool send(const Invocation& call, Receiver receiver, std::string_view selector) {
        const MethodTable::Found found = call.methods().find(receiver, selector);
        result_.isSwizzled |= found.isChanged;
        result_.isEndingCertain &= !found.isInDoubt;
        if (found.isInDoubt)
            doubt(fmt::format("the hook on {} is conditional", selector));
        if (!found.imp.isNull())
            return enter(call, found.imp);

        // A class that was not read may have any method of Apple's, but not one that only the inputs have heard of.
        if (!receiver.cls->chainIsRead && !program_.isOnlyTheInputs(selector)) {
            isCutShort_ = true;
            return call.finishUnknown();
        }
        result_.ends = Ending::Unrecognized;
        result_.unrecognized = selector;
        return false;
    }

    bool enter(const Invocation& call, Value imp) {
        if (llvm::is_contained(active_, imp)) {
            if (result_.ends == Ending::Unknown)
                result_.ends = Ending::Recurses;
            return false;
        }
        const Imp& found = program_.imp(imp);
        if (!llvm::is_contained(entered_, imp)) {
            entered_.push_back(imp);
            result_.chain.push_back(found);
        }
        call.memory.setFlag(call.state, imp);
        if (found.isOutsideInputs())
            return call.finishUnknown();
        if (found.kind == Imp::Kind::Unknown || entered_.size() > kLongestChain ||
            codeOf(*found.image)->functionAt(found.address) == nullptr) {
            isCutShort_ = true;
            return call.finishUnknown();
        }

        active_.push_back(imp);
        links_.insert({*program_.numberOf(found.image), found.address});
        const bool returns = machine_.runImp(call.state, imp);
        active_.pop_back();
        return returns;
    }

    void doubt(std::string caveat) {
        result_.certain = false;
        if (!llvm::is_contained(result_.caveats, caveat))
            result_.caveats.push_back(std::move(caveat));
    }

    Program& program_;
    Receiver receiver_;
    std::string_view selector_;
    const ViewSet& helpers_;
    Machine machine_;
    Value self_;
    std::set<CodeAddress> links_;
    NearCalls helperCode_{kHelpers, &links_};
    NearCalls outlinedCode_{kOutlinedCode, &links_};
    std::vector<Value> entered_;
    std::vector<Value> active_;
    bool isCutShort_ = false;
    AfterLaunch result_;
};

} // namespace

AfterLaunch traceMessage(Program& program, Memory& memory, Receiver receiver, std::string_view selector,
                         const ViewSet& helpers) {
    return ChainTracer(program, memory, receiver, selector, helpers).trace();
}

std::optional<bool> callsOn(Program& program, Memory& memory, const Hook& hook) {
    const Slot& slot = hook.asked;
    if (!slot.isKnown() || hook.change.before.isNull())
        return std::nullopt;
    const ViewSet helpers{hook.swizzle.helperSelector};
    ChainTracer tracer(program, memory, *slot.receiver, slot.selector, helpers);
    const AfterLaunch trace = tracer.trace(program.impValue(hook.swizzle.replacement, hook.block));
    // Before a later hook is installed, its helper still answers to its own name.
    if (trace.chain.size() > 1 || trace.ends == Ending::Recurses || trace.ends == Ending::Unrecognized)
        return true;
    return tracer.hasLostTrack() ? std::nullopt : std::optional(false);
}

} // namespace catscan
