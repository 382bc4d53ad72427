#include "launch/idle_functions.h"

#include <algorithm>

namespace catscan {
namespace {

/// A call that is this short may have returned early, and following another costs little.
constexpr std::uint64_t kFewSteps = 50;
/// A longer call that sets a variable has something else as its job.
constexpr std::uint64_t kMostStepsInASetter = 1000;

/// Objects hold selectors and strings for many purposes, but a variable that is given a selector may be for a hook.
bool storesPartOfAHook(const Memory::Write& write) {
    return write.isToVariable && write.value.isName() && !write.value.is(Value::Kind::Text);
}

} // namespace

void IdleFunctions::note(CodeAddress function, const Call& call) {
    const bool isSetter = call.steps <= kMostStepsInASetter && std::ranges::any_of(call.writes, storesPartOfAHook);
    if (call.usedMethods || call.result.isName() || isSetter) {
        useful_.insert(function);
        idle_.erase(function);
        return;
    }
    if (call.steps <= kFewSteps || useful_.contains(function))
        return;
    std::vector<Value>& words = idle_[function];
    for (const Memory::Write& write : call.writes)
        if (write.address.id < call.firstNewSpace)
            words.push_back(write.address);
    std::ranges::sort(words, {}, [](Value address) { return std::pair(address.id, address.number); });
    words.erase(std::unique(words.begin(), words.end()), words.end());
}

const std::vector<Value>* IdleFunctions::find(CodeAddress function) const {
    const auto words = idle_.find(function);
    return words != idle_.end() ? &words->second : nullptr;
}

} // namespace catscan
