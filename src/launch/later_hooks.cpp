// Most SDKs swizzle when the app starts them, and nothing says when that is. So the search works backwards. Each
// function that calls the runtime is run with unknown arguments. If a hook's class or selector then hangs on those
// arguments, each of the function's callers is run in its place, and so on up, until they are settled or no caller is
// left.
#include "launch/later_hooks.h"

#include "launch/callers.h"
#include "launch/near_calls.h"
#include "launch/runtime_functions.h"

namespace catscan {
namespace {

constexpr unsigned kMostLevels = 6;
constexpr std::uint64_t kStepsFromOneFunction = 100'000;
constexpr NearCalls::Reach kHelpers{3, 1024};

class LaterHookFinder {
public:
    LaterHookFinder(Program& program, StepAllowance& allowance, const std::set<CodeAddress>& ignored,
                    std::span<const Hook> known)
        : program_(program), allowance_(allowance), ignored_(ignored), memory_(program, Memory::Variables::Unknown) {
        for (const Hook& hook : known) {
            atLaunch_.insert(placeOf(hook));
            if (hook.helperSlot)
                atLaunch_.insert({hook.change.site, hook.swizzle.className, hook.swizzle.helperSelector});
        }
    }

    std::vector<Hook> find() {
        Level level;
        for (const CodeAddress& function : findCallersOfImports(program_, kSwizzlingFunctions))
            level.try_emplace(function);
        for (unsigned depth = 1; !level.empty(); ++depth) {
            leads_.insert((level | std::views::keys).begin(), (level | std::views::keys).end());
            Level unsettled;
            for (auto& [function, fromCallees] : level)
                if (std::vector<Hook> open = follow(function, fromCallees); !open.empty())
                    unsettled[function] = std::move(open);
            level = callersOf(unsettled, depth == kMostLevels);
        }
        return std::move(hooks_);
    }

    bool isWhole = true;

private:
    /// Functions, each with the hooks that its callees left for it to settle.
    using Level = std::map<CodeAddress, std::vector<Hook>>;
    using Place = std::tuple<CodeAddress, std::string_view, std::string_view>;

    static Place placeOf(const Hook& hook) { return {hook.change.site, hook.swizzle.className, hook.swizzle.selector}; }

    /// Returns the hooks that are still unsettled.
    std::vector<Hook> follow(CodeAddress function, const std::vector<Hook>& fromCallees) {
        if (ignored_.contains(function))
            return {};
        NearCalls observer(kHelpers, &leads_);
        Machine machine(program_, memory_, observer,
                        {.steps = allowance_.forRunIn(function.image, kStepsFromOneFunction)});
        State state = startUnprompted(machine, function);
        if (machine.call(state, Value::pointer(function.image, function.address)))
            llvm::append_range(machine.deferredChanges, state.changes.all());
        allowance_.spend(function.image, machine);
        isWhole &= !machine.isExhausted();

        const Swizzle::Installer by{program_.images()[function.image], function.address,
                                    program_.code(function.image).nameOf(function.address)};
        std::vector<Hook> open;
        for (Hook& hook : hooksOf(program_, machine.deferredChanges, by, Swizzle::When::Later)) {
            // A caller that settles nothing more is not the one to name.
            const auto same = std::ranges::find(fromCallees, placeOf(hook), placeOf);
            if (same != fromCallees.end())
                hook.swizzle.by = same->swizzle.by;
            if (hook.needsCaller)
                open.push_back(std::move(hook));
            else
                add(std::move(hook));
        }
        if (machine.deferredChanges.empty())
            std::ranges::for_each(fromCallees, [&](const Hook& hook) { addUnsettled(hook); });
        return open;
    }

    Level callersOf(const Level& unsettled, bool isLast) {
        const auto functions = unsettled | std::views::keys;
        auto callers = findCallers(program_, std::vector(functions.begin(), functions.end()), true);
        Level next;
        for (const auto& [function, open] : unsettled) {
            bool isPassedOn = false;
            for (const CodeAddress& caller : callers[function]) {
                // One that was followed before did not know that this function leads anywhere.
                if (isLast || !calls_.emplace(caller, function).second)
                    continue;
                llvm::append_range(next[caller], open);
                isPassedOn = true;
            }

            if (!isPassedOn && (isLast || callers[function].empty()))
                std::ranges::for_each(open, [&](const Hook& hook) { addUnsettled(hook); });
        }
        return next;
    }

    /// A helper that would hook any selector it is given hooks none until something calls it.
    void addUnsettled(const Hook& hook) {
        if (!hook.swizzle.selector.empty())
            add(hook);
    }

    void add(Hook hook) {
        const Imp& imp = hook.swizzle.replacement;
        const bool isBlind = hook.swizzle.className.empty() && hook.swizzle.selector.empty();
        if (!atLaunch_.contains(placeOf(hook)) &&
            seen_.emplace(placeOf(hook), isBlind ? nullptr : imp.image, isBlind ? 0 : imp.address).second)
            hooks_.push_back(std::move(hook));
    }

    Program& program_;
    StepAllowance& allowance_;
    const std::set<CodeAddress>& ignored_;
    Memory memory_;
    std::set<CodeAddress> leads_;
    std::set<std::pair<CodeAddress, CodeAddress>> calls_;
    std::set<Place> atLaunch_;
    std::set<std::tuple<Place, const Image*, std::uint64_t>> seen_;
    std::vector<Hook> hooks_;
};

} // namespace

std::vector<Hook> findLaterHooks(Program& program, StepAllowance& allowance, const std::set<CodeAddress>& ignored,
                                 std::span<const Hook> known, bool& isWhole) {
    LaterHookFinder finder(program, allowance, ignored, known);
    std::vector<Hook> hooks = finder.find();
    isWhole &= finder.isWhole;
    return hooks;
}

} // namespace catscan
