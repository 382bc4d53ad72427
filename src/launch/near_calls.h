#pragma once

#include "launch/machine.h"

#include <set>

namespace catscan {

/// Follows only the calls that are likely to matter: to functions that are known to lead somewhere, and to small ones
/// a few levels down.
class NearCalls : public Observer {
public:
    struct Reach {
        std::size_t depth;
        std::uint64_t bytes;
    };

    explicit NearCalls(Reach reach, const std::set<CodeAddress>* leads = nullptr) : reach_(reach), leads_(leads) {}

    [[nodiscard]] bool isLead(CodeAddress function) const override {
        return leads_ != nullptr && leads_->contains(function);
    }

    bool enters(CodeAddress function, const Machine& machine) override {
        if (machine.frames().empty() || isLead(function))
            return true;
        const auto callers = machine.frames().subspan(1) | std::views::reverse;
        const auto lead =
            std::ranges::find_if(callers, [&](const Machine::Frame& frame) { return isLead(frame.function); });
        const auto depth = static_cast<std::size_t>(lead - callers.begin());
        return depth < reach_.depth && machine.program.calleeAt(function).size <= reach_.bytes;
    }

private:
    Reach reach_;
    const std::set<CodeAddress>* leads_;
};

/// Enough for what the compiler has outlined from a function, which does not keep to the calling convention.
inline constexpr NearCalls::Reach kOutlinedCode{2, 48};
/// Enough for the small functions in which code wraps the runtime.
inline constexpr NearCalls::Reach kHelpers{3, 1024};

/// A state for calling a function that nothing is known to call. A method's `self` is taken to be of its class.
inline State startUnprompted(Machine& machine, CodeAddress function) {
    State state = machine.start(function.image, Value::FromArgument);
    Program& program = machine.program;
    const MethodAt* method = program.code(function.image).methods().at(function.address);
    if (method == nullptr)
        return state;
    const Invocation call(machine, state);
    call.setArgument(1, program.named(Value::Kind::Selector, method->selector));

    // A helper on NSObject is there to be sent to other classes.
    if (const RuntimeClass* cls = program.classOfMethod(function.image, *method); cls != nullptr && !cls->isRoot())
        call.setArgument(0, method->side == Side::Class ? program.classValue({cls, Side::Instance})
                                                        : program.allocate({.cls = cls, .isZeroed = false}));
    return state;
}

} // namespace catscan
