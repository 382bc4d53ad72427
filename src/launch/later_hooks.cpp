// Most SDKs swizzle when the app starts them, and nothing says when that is. So the search works backwards. Each
// function that calls the runtime is run with unknown arguments. If a hook's class or selector then hangs on those
// arguments, the hook is open, and each of the function's callers is run in its place. That goes on up until no hook is
// open or no caller is left. The functions that have been run are the leads, and a later run enters every one it meets.
#include "launch/later_hooks.h"

#include "launch/callers.h"
#include "launch/hook_runner.h"
#include "launch/launch.h"
#include "launch/swizzling_imports.h"
#include "runtime/runtime.h"
#include "support/parallel.h"

namespace catscan {
namespace {

constexpr unsigned kMostLevels = 6;
constexpr std::uint64_t kStepsFromOneFunction = 100'000;
/// So many functions are run side by side, and then charged to their images.
constexpr std::size_t kRunsAtOnce = 64;
/// Few of the many functions that send one of Apple's selectors, such as `init`, send it to the class in question.
constexpr std::size_t kMostSendersOfApplesSelector = 128;

/// The function that calls the runtime, and the class and selector that it is given.
using Place = std::tuple<CodeAddress, std::string_view, std::string_view>;

Place placeOf(const Hook& hook) {
    return {hook.change.site, hook.swizzle.className, hook.swizzle.selector};
}

/// The later hooks on an assumed `self` that another hook shows to be installed on a subclass.
std::set<const Hook*> findMovedToSubclass(std::span<const Hook> later, std::span<const Hook> ofLaunch) {
    using Key = std::tuple<CodeAddress, std::string_view, std::uint64_t, const RuntimeClass*>;
    const auto keyOf = [](const Hook& hook, const RuntimeClass* cls) {
        return Key{hook.change.site, hook.swizzle.selector, hook.swizzle.replacement.address, cls};
    };
    std::map<Key, const Hook*> assumed;
    for (const Hook& hook : later)
        if (hook.mayBeOnSubclass)
            assumed.try_emplace(keyOf(hook, hook.asked.receiver->cls), &hook);
    if (assumed.empty())
        return {};

    std::set<const Hook*> moved;
    for (const Hook& hook : llvm::concat<const Hook>(later, ofLaunch)) {
        if (!hook.asked.receiver)
            continue;
        for (const RuntimeClass* cls = hook.asked.receiver->cls->superclass; cls != nullptr; cls = cls->superclass)
            if (const auto found = assumed.find(keyOf(hook, cls)); found != assumed.end())
                moved.insert(found->second);
    }
    return moved;
}

void addWithCallees(const ImageCode& code, CodeAddress function, unsigned depth, std::set<CodeAddress>& functions) {
    const Function* decoded =
        functions.insert(function).second && depth > 0 ? code.functionAt(function.address) : nullptr;
    if (decoded != nullptr)
        for (const Function::AddressUse& use : decoded->addressUses())
            if (!use.isPartial && code.sectionNameAt(use.address) == "__text")
                addWithCallees(code, {function.image, use.address}, depth - 1, functions);
}

/// Those that dyld calls, and libarclite's.
std::set<CodeAddress> functionsOfLaunch(const Program& program) {
    constexpr unsigned kDepthOfArcLite = 4;
    std::set<CodeAddress> functions;
    for (const Call& call : program.runtime()->calls())
        if (const auto image = program.numberOf(call.image))
            addWithCallees(program.code(*image), {*image, call.address()}, isArcLite(call) ? kDepthOfArcLite : 0,
                           functions);
    return functions;
}

} // namespace

class LaterHooks::Search {
public:
    explicit Search(const Runtime& runtime)
        : program_(runtime.imagesInLoadOrder(), &runtime), allowance_(program_), runner_(runtime) {}

    void run() {
        const std::vector<CodeAddress> first = findCallersOfImports(program_, kSwizzlingFunctions);
        if (!first.empty())
            ofLaunch_ = functionsOfLaunch(program_);
        std::set<CodeAddress> level(first.begin(), first.end());
        for (unsigned depth = 1; !level.empty(); ++depth) {
            leads_.insert(level.begin(), level.end());
            std::erase_if(level, [&](CodeAddress function) { return ofLaunch_.contains(function); });
            const std::vector functions(level.begin(), level.end());
            std::vector<CodeAddress> open;
            for (std::size_t start = 0; start < functions.size(); start += kRunsAtOnce)
                follow(llvm::ArrayRef(functions).drop_front(start).take_front(kRunsAtOnce), open);
            level = depth < kMostLevels ? callersToRun(open) : std::set<CodeAddress>();
        }
    }

    /// The settled hooks, and the open ones that no caller took over.
    [[nodiscard]] std::vector<Hook> hooks() const {
        const std::set<CodeAddress> takenOver = findTakenOver();
        std::map<std::tuple<Place, const Image*, std::uint64_t>, std::size_t> seen;
        std::vector<Hook> hooks;
        for (const Run& run : runs_)
            for (const Hook& hook : run.hooks) {
                // A helper that would hook any selector it is given hooks none until something calls it.
                if (hook.needsCaller() && (takenOver.contains(run.function) || hook.swizzle.selector.empty()))
                    continue;
                const Imp& imp = hook.swizzle.replacement;
                const bool isBlind = hook.swizzle.className.empty() && hook.swizzle.selector.empty();
                const auto [known, isNew] = seen.try_emplace(
                    {placeOf(hook), isBlind ? nullptr : imp.image, isBlind ? 0 : imp.address}, hooks.size());
                if (isNew)
                    hooks.push_back(withInstaller(hook, run));
                // A caller may have named the class that was only assumed.
                hooks[known->second].mayBeOnSubclass &= hook.mayBeOnSubclass;
            }
        return hooks;
    }

    bool isWhole = true;

private:
    /// Adds those that leave a hook open to `open`.
    void follow(llvm::ArrayRef<CodeAddress> functions, std::vector<CodeAddress>& open) {
        std::vector<Run> runs(functions.size());
        parallelFor(functions.size(), 1, [&](std::size_t index) {
            const CodeAddress function = functions[index];
            runs[index] = runner_.run(function, leads_, allowance_.forRunIn(function.image, kStepsFromOneFunction));
        });
        for (Run& run : runs) {
            allowance_.spend(run.function.image, run.steps);
            isWhole &= !run.isExhausted;
            if (std::ranges::any_of(run.hooks, &Hook::needsCaller) ||
                std::ranges::any_of(run.hooks, &Hook::mayBeOnSubclass))
                open.push_back(run.function);
            const Run& kept = runs_.emplace_back(std::move(run));
            lastRuns_[kept.function] = &kept;
        }
    }

    std::set<CodeAddress> callersToRun(std::span<const CodeAddress> functions) {
        std::set<CodeAddress> next;
        for (const auto& [function, callers] : findCallers(program_, functions, true)) {
            const MethodAt* method = program_.code(function.image).methods().at(function.address);
            if (callers.size() > kMostSendersOfApplesSelector && method != nullptr &&
                program_.isApples(method->selector)) {
                isWhole = false;
                continue;
            }
            for (const CodeAddress& caller : callers) {
                if (ofLaunch_.contains(caller))
                    calledAtLaunch_.insert(function);
                // A second run can differ only if the first met the function before it was a lead.
                const Run* earlier = lastRuns_.lookup(caller);
                if (earlier == nullptr || earlier->otherCallees.contains(function))
                    next.insert(caller);
            }
        }
        return next;
    }

    /// The functions whose open hooks a caller has settled, or has left open in its turn.
    [[nodiscard]] std::set<CodeAddress> findTakenOver() const {
        std::set<CodeAddress> takenOver = calledAtLaunch_;
        for (const Run& run : runs_)
            for (const CodeAddress& lead : run.leads)
                if (const Run* own = lastRuns_.lookup(lead);
                    run.changesMethods && own != nullptr && !own->leads.contains(run.function))
                    takenOver.insert(lead);
        return takenOver;
    }

    /// Names the innermost function that knew as much of the hook. A caller that settles nothing more is not the one to
    /// name, and nor do its tests count.
    [[nodiscard]] Hook withInstaller(Hook hook, const Run& run) const {
        const Run* innermost = &run;
        for (const CodeAddress& lead : run.leads) {
            const Run* own = lastRuns_.lookup(lead);
            if (own == nullptr || own->leads.size() >= innermost->leads.size())
                continue;
            if (const auto same = std::ranges::find(own->hooks, placeOf(hook), placeOf); same != own->hooks.end()) {
                innermost = own;
                hook.swizzle.isConditional = same->swizzle.isConditional;
            }
        }
        const auto [image, address] = innermost->function;
        hook.swizzle.by = {program_.images()[image], address, program_.code(image).nameOf(address)};
        return hook;
    }

    Program program_;
    StepAllowance allowance_;
    HookRunner runner_;
    std::set<CodeAddress> ofLaunch_;
    std::set<CodeAddress> calledAtLaunch_;
    std::set<CodeAddress> leads_;
    std::deque<Run> runs_;
    llvm::DenseMap<CodeAddress, const Run*> lastRuns_;
};

LaterHooks::LaterHooks(const Runtime& runtime) : search_(std::make_unique<Search>(runtime)) {
    search_->run();
    hooks_ = search_->hooks();
}

LaterHooks::~LaterHooks() = default;

std::vector<Hook> LaterHooks::apartFrom(std::span<const Hook> ofLaunch) const {
    std::set<Place> known;
    for (const Hook& hook : ofLaunch) {
        known.insert(placeOf(hook));
        if (hook.helperSlot)
            known.insert({hook.change.site, hook.swizzle.className, hook.swizzle.helperSelector});
    }
    const std::set<const Hook*> moved = findMovedToSubclass(hooks_, ofLaunch);
    std::vector<Hook> hooks;
    std::ranges::copy_if(hooks_, std::back_inserter(hooks),
                         [&](const Hook& hook) { return !known.contains(placeOf(hook)) && !moved.contains(&hook); });
    return hooks;
}

std::optional<std::string> LaterHooks::gap() const {
    if (search_->isWhole)
        return std::nullopt;
    return "the search for hooks that are installed after launch ran out of steps";
}

} // namespace catscan
