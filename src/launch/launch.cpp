// The machine runs each +load and initializer in the order that dyld would, and what one writes to variables and to the
// dispatch table is there for the next. Afterwards the table answers what a message runs.
#include "launch/launch.h"

#include "launch/chain.h"
#include "launch/machine.h"
#include "launch/swizzling_imports.h"
#include "runtime/runtime.h"
#include "support/format.h"

#include <set>

namespace catscan {
namespace {

using Verdict = Swizzling::Verdict;

/// Clang links this into each image that is built for code coverage. It only writes counters to a file, in long loops.
bool isCoverageRuntime(const Call& call) {
    return call.initializer.name == "_GLOBAL__sub_I_InstrProfilingRuntime.cpp";
}

} // namespace

bool isArcLite(const Call& call) {
    return call.load && call.load->owner->className == "__ARCLite__";
}

Launch::Launch(const Runtime& runtime)
    : program_(runtime.imagesInLoadOrder(), &runtime), memory_(program_, Memory::Variables::AsInFile),
      allowance_(program_), calls_(runtime.calls()) {
    const bool maySwizzle = runtime.mayLackCode() || mayChangeMethods(program_.images());
    for (Call& call : calls_) {
        if (call.image->info().isSystem)
            call.swizzling = {.verdict = Verdict::Unknown, .isWhole = false};
        else if (maySwizzle && !isArcLite(call) && !isCoverageRuntime(call))
            follow(call);
    }
    std::ranges::stable_sort(hooks_, {}, [](const Hook& hook) { return hook.swizzle.when; });
    for (const Hook& hook : hooks_)
        if (!hook.changed.isKnown() && hook.swizzle.when == Swizzle::When::Launch)
            vagueHooks_.push_back(&hook);
    memory_.setVariables(Memory::Variables::Unknown);
}

void Launch::follow(Call& call) {
    const CodeAddress start{*program_.numberOf(call.image), call.address()};
    Observer everything;
    Machine machine(program_, memory_, everything,
                    {.steps = allowance_.forRunIn(start.image), .sendsInitialize = true});
    State state = machine.start(start.image);
    if (call.load) {
        const RuntimeClass* cls = program_.classOfMethod(start.image, {call.load->owner});
        const Invocation invocation(machine, state);
        invocation.setArgument(0, cls != nullptr ? program_.classValue({cls, Side::Instance}) : Value::unknown());
        invocation.setArgument(1, program_.named(Value::Kind::Selector, "load"));
    }
    // The launch would never finish if no path came back, so then a test was misjudged.
    const bool returns = machine.call(state, Value::pointer(start.image, start.address));
    allowance_.spend(start.image, machine.stepsTaken());
    if (!returns)
        state = {};
    memory_.commit(state);

    const Swizzle::Installer by{call.image, start.address, call.name()};
    std::vector<Hook> hooks = hooksOf(program_, state.changes.all(), by, Swizzle::When::Launch);
    llvm::append_range(hooks, hooksOf(program_, machine.deferredChanges, by, Swizzle::When::Later));
    std::set<std::string_view> selectors;
    for (const Hook& hook : hooks) {
        selectors.insert({hook.swizzle.selector, hook.swizzle.helperSelector});
        if (!hook.swizzle.helperSelector.empty())
            helperSelectors_.insert(hook.swizzle.helperSelector);
    }
    selectors.erase("");
    const bool isWhole = returns && !machine.hasLostTrack();
    call.swizzling = {!hooks.empty() ? Verdict::Yes
                      : isWhole      ? Verdict::No
                                     : Verdict::Unknown,
                      {selectors.begin(), selectors.end()},
                      isWhole};
    if (!isWhole)
        unfollowed_.push_back(&call);
    std::ranges::move(hooks, std::back_inserter(hooks_));
}

std::optional<std::string> Launch::gap() const {
    constexpr std::size_t kMostNamed = 3;
    std::vector<std::string_view> undecoded;
    for (const Image* image : program_.images())
        if (codeOf(*image)->instructionSet() == nullptr && callsSwizzlingFunction(image))
            undecoded.push_back(image->info().name);
    if (!undecoded.empty())
        return fmt::format("the {} code of {} is not decoded, so what it swizzles is unknown",
                           program_.images().front()->info().arch, firstFew(undecoded, kMostNamed));
    if (!unfollowed_.empty())
        return fmt::format("some code of {} could not be followed, and may swizzle",
                           firstFew(unfollowed_ | std::views::transform(&Call::name), kMostNamed));
    if (const auto image = std::ranges::find_if(program_.images(), swizzlesThroughPointer);
        image != program_.images().end())
        return fmt::format("{} calls the runtime through a pointer, so it may install more hooks after launch",
                           (*image)->info().name);
    return std::nullopt;
}

AfterLaunch Launch::trace(Receiver receiver, std::string_view selector) const {
    const std::scoped_lock lock(mutex_);
    if (program_.images().empty())
        return {.certain = false};
    AfterLaunch result = traceMessage(program_, memory_, receiver, selector, helperSelectors_);
    addDoubts(receiver, selector, result);
    return result;
}

/// A hook whose class or selector is unknown may be on this message.
void Launch::addDoubts(Receiver receiver, std::string_view selector, AfterLaunch& result) const {
    for (const Hook* hook : vagueHooks_) {
        const Slot& slot = hook->changed;
        if (!slot.selector.empty() && slot.selector != selector)
            continue;
        if (!slot.receiver || lookUp(std::optional(receiver), [&](Receiver step) { return step == slot.receiver; })) {
            result.certain = false;
            result.mayBeSwizzled = true;
            result.caveats.push_back(
                fmt::format("{} hooks {}, which may be this", hook->swizzle.by.name, hook->swizzle.target()));
            break;
        }
    }
    if (!unfollowed_.empty()) {
        result.certain = false;
        result.caveats.push_back(fmt::format("some code of {} could not be followed, and may swizzle it",
                                             firstFew(unfollowed_ | std::views::transform(&Call::name), 1)));
    }
}

std::optional<bool> Launch::callsOn(const Hook& hook) const {
    const std::scoped_lock lock(mutex_);
    return catscan::callsOn(program_, memory_, hook);
}

} // namespace catscan
