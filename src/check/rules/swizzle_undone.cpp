#include "check/hooked_methods.h"
#include "check/rule.h"
#include "support/format.h"

namespace catscan {
namespace {

void find(const Process& process, Findings& findings) {
    for (const std::vector<const Hook*>& hooks : hookedMethodsOf(process)) {
        // Each exchange with one helper undoes the one before, so only an even number leaves the hook out.
        std::map<std::uint32_t, std::vector<const Hook*>> byHelper;
        for (const Hook* hook : hooks)
            if (hook->helperSlot && hook->swizzle.when == Swizzle::When::Launch)
                byHelper[*hook->helperSlot].push_back(hook);
        for (const auto& [helper, same] : byHelper) {
            // A test that guards a second exchange is there to prevent just this.
            if (same.size() % 2 != 0 || same.back()->swizzle.isConditional || !undoes(*same[1], *same[0]))
                continue;
            const Swizzle& first = same.front()->swizzle;
            findings.push_back(swizzleFinding(Severity::Error, process, std::array{&first, &same.back()->swizzle},
                                              fmt::format("{} is exchanged with {} {} times, which undoes the hook",
                                                          first.target(), first.helperSelector, same.size())));
            findings.back().parties.back().reason = "it exchanges the two back";
        }
    }
}

} // namespace

RuleDefinition swizzleUndoneRule() {
    return {
        .rule = {"swizzle-undone", true, "A hook is installed twice and cancels itself.",
                 "Install it inside dispatch_once, never call [super load], and link its library into one image only."},
        .checkProcess = find,
        .isAboutHooks = true};
}

} // namespace catscan
