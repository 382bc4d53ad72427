#include "check/hooked_methods.h"
#include "check/rule.h"
#include "support/format.h"

namespace catscan {
namespace {

using Ending = AfterLaunch::Ending;

/// Nothing unless the message is certain to go wrong.
std::optional<std::string> faultOf(const Process& process, Receiver receiver, std::string_view selector) {
    const AfterLaunch trace = process.launch().trace(receiver, selector);
    if (!trace.isEndingCertain || trace.chain.empty() ||
        (trace.ends != Ending::Recurses && trace.ends != Ending::Unrecognized))
        return std::nullopt;
    const std::string message = messageName(*receiver.cls, receiver.side, selector);
    if (trace.ends == Ending::Recurses)
        return fmt::format("after launch, {} never returns: it goes round {}", message,
                           joined(trace.chain | std::views::transform(&Imp::name)));
    return fmt::format("after launch, {} runs {}, which sends {}, and {} does not recognize that", message,
                       trace.chain.back().name(), trace.unrecognized, displayName(receiver.cls->name));
}

void find(const Process& process, Findings& findings) {
    std::set<std::pair<Receiver, std::string_view>> tried;
    for (const std::vector<const Hook*>& hooks : hookedMethodsOf(process))
        for (const Hook* hook : hooks) {
            if (hook->swizzle.when != Swizzle::When::Launch)
                continue;
            // The class that has the method, and the subclass through which the code reached it.
            for (const Slot& slot : {hook->changed, hook->asked})
                if (const auto fault = tried.emplace(*slot.receiver, slot.selector).second
                                           ? faultOf(process, *slot.receiver, slot.selector)
                                           : std::nullopt) {
                    findings.push_back(swizzleFinding(Severity::Error, process, std::array{&hook->swizzle}, *fault));
                    findings.back().className = slot.receiver->cls->name;
                    break;
                }
        }
}

} // namespace

RuleDefinition swizzleBreaksMessageRule() {
    return {.rule = {"swizzle-breaks-message", true,
                     "After launch a message recurses or is unrecognized, on the hooked class or a relative.",
                     "Add the method to the class with class_addMethod before exchanging it, and give each hook a "
                     "helper selector of its own."},
            .checkProcess = find,
            .isAboutHooks = true};
}

} // namespace catscan
