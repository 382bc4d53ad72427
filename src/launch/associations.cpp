#include "launch/callers.h"
#include "launch/near_calls.h"
#include "launch/step_allowance.h"

#include <catscan/associations.h>

namespace catscan {
namespace {

constexpr std::string_view kSetAssociatedObject = "_objc_setAssociatedObject";
constexpr unsigned kDeepestWrapper = 3;
constexpr std::uint64_t kStepsInOneMethod = 50'000;
constexpr NearCalls::Reach kWrappers{kDeepestWrapper, 512};
constexpr std::size_t kMostCallsListed = 64;

AssociationPolicy policyFrom(Value argument) {
    switch (argument.isNumber() ? argument.number : ~std::uint64_t{0}) {
    case 0: return AssociationPolicy::Assign;
    case 1: return AssociationPolicy::RetainNonatomic;
    case 3: return AssociationPolicy::CopyNonatomic;
    case 01401: return AssociationPolicy::Retain;
    case 01403: return AssociationPolicy::Copy;
    default: return AssociationPolicy::Unknown;
    }
}

class PolicyObserver final : public NearCalls {
public:
    PolicyObserver(const std::set<CodeAddress>& leads, bool followsMessages)
        : NearCalls(followsMessages ? kWrappers : kOutlinedCode, &leads), followsMessages_(followsMessages) {}

    void onImport(std::string_view symbol, const Invocation& call) override {
        if (symbol != kSetAssociatedObject)
            return;
        // A helper that associates something else, such as a store that it makes on first use, is not a wrapper.
        const auto frames = call.machine.frames();
        const CodeAddress& caller = frames.back().function;
        const bool isOwn =
            frames.size() == 1 || call.program.code(caller.image).functionSize(caller.address) <= kOutlinedCode.bytes;
        if (!isOwn && (call.argument(2).taint & Value::FromArgument) == 0)
            return;
        const AssociationPolicy policy = policyFrom(call.argument(3));
        if (const auto [known, isNew] = policies.try_emplace(frames.front().address, policy); known->second != policy)
            known->second = AssociationPolicy::Unknown;
    }

    std::optional<bool> onMessage(const Invocation& call, std::optional<Receiver> /*receiver*/,
                                  std::string_view /*selector*/) override {
        return followsMessages_ ? std::nullopt : std::optional(call.finishUnknown());
    }

    std::map<std::uint64_t, AssociationPolicy> policies; ///< By the address of the call in the method.

private:
    bool followsMessages_;
};

} // namespace

struct Associations::Finder {
    explicit Finder(std::vector<const Image*> images)
        : program(std::move(images), nullptr), memory(program, Memory::Variables::Unknown), allowance(program) {
        areUsed = std::ranges::any_of(program.images(), [](const Image* image) {
            return !codeOf(*image)->sitesOfImport(kSetAssociatedObject).empty();
        });
    }

    /// The functions that call it, and those that call one of them, a few levels up.
    std::set<CodeAddress> findLeads() const {
        std::vector<CodeAddress> level = findCallersOfImports(program, {&kSetAssociatedObject, 1});
        std::set<CodeAddress> found(level.begin(), level.end());
        for (unsigned depth = 0; depth < kDeepestWrapper && !level.empty(); ++depth)
            for (const auto& [callee, callers] : findCallers(program, std::exchange(level, {}), false))
                std::ranges::copy_if(callers, std::back_inserter(level),
                                     [&](const CodeAddress& caller) { return found.insert(caller).second; });
        return found;
    }

    const std::set<CodeAddress>& leads() const {
        return leads_.get([&] { return findLeads(); });
    }

    std::vector<AssociationCall> follow(CodeAddress method, bool followsMessages) {
        const std::set<CodeAddress>& known = leads();
        const std::scoped_lock lock(mutex);
        const auto [place, isNew] = results.try_emplace({method, followsMessages});
        if (!isNew)
            return place->second;
        PolicyObserver observer(known, followsMessages);
        Machine machine(program, memory, observer,
                        {.steps = allowance.forRunIn(method.image, kStepsInOneMethod), .followsDeferredBlocks = false});
        State state = machine.start(method.image, Value::FromArgument);
        Invocation(machine, state).setArgument(0, Value::unknown());
        Invocation(machine, state).setArgument(1, Value::unknown());
        machine.call(state, Value::pointer(method.image, method.address));
        allowance.spend(method.image, machine.stepsTaken());
        for (const auto& [address, policy] : observer.policies | std::views::take(kMostCallsListed))
            place->second.push_back({address, policy});
        if (machine.isExhausted() || observer.policies.size() > kMostCallsListed)
            place->second.emplace_back();
        return place->second;
    }

    Program program;
    Memory memory;
    StepAllowance allowance;
    bool areUsed = false;
    std::mutex mutex;
    std::map<std::pair<CodeAddress, bool>, std::vector<AssociationCall>> results;

private:
    Lazy<std::set<CodeAddress>> leads_;
};

Associations::Associations(std::vector<const Image*> images) : finder_(std::make_unique<Finder>(std::move(images))) {}

Associations::~Associations() = default;

bool Associations::areUsed() const {
    return finder_->areUsed;
}

std::vector<AssociationCall> Associations::callsIn(const Image& image, const Method& method) const {
    const auto number = areUsed() ? finder_->program.numberOf(&image) : std::nullopt;
    if (!number)
        return {};
    if (const ImageCode& code = *codeOf(image); code.instructionSet() == nullptr)
        return std::vector<AssociationCall>(code.sitesOfImport(kSetAssociatedObject).empty() ? 0 : 1);
    if (!finder_->leads().contains({*number, method.imp}))
        return {};
    return finder_->follow({*number, method.imp}, false);
}

AssociationPolicy Associations::policyOf(const Image& image, const Method& setter) const {
    if (const auto policy = commonPolicy(callsIn(image, setter)))
        return *policy;
    const auto number = areUsed() ? finder_->program.numberOf(&image) : std::nullopt;
    return number ? commonPolicy(finder_->follow({*number, setter.imp}, true)).value_or(AssociationPolicy::Unknown)
                  : AssociationPolicy::Unknown;
}

std::optional<AssociationPolicy> commonPolicy(std::span<const AssociationCall> calls) {
    if (calls.empty())
        return std::nullopt;
    const bool agree = std::ranges::count(calls, calls.front().policy, &AssociationCall::policy) == std::ssize(calls);
    return agree ? calls.front().policy : AssociationPolicy::Unknown;
}

std::string_view nameOf(AssociationPolicy policy) {
    constexpr std::array kNames{"unknown", "ASSIGN", "RETAIN_NONATOMIC", "COPY_NONATOMIC", "RETAIN", "COPY"};
    return kNames[static_cast<std::size_t>(policy)];
}

} // namespace catscan
