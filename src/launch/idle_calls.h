#pragma once

#include "launch/invocation.h"

#include <llvm/ADT/Hashing.h>

#include <map>

namespace catscan {

/// Calls that were followed, and never came near a method. Logging and locking helpers are called with the same
/// arguments on every path, so a long run would spend most of its steps going through them again.
class IdleCalls {
public:
    using Key = std::pair<CodeAddress, std::array<std::uint64_t, Invocation::kUsualArguments>>;

    /// Nothing if an argument is a block or a local variable, since what it holds may differ each time.
    static std::optional<Key> keyOf(const Invocation& call, CodeAddress function) {
        Key key{function, {}};
        for (unsigned index = 0; index < key.second.size(); ++index) {
            const Value value = call.argument(index);
            const Allocation* allocation = call.program.allocationOf(value);
            if (call.program.isOnStack(value) ||
                (allocation != nullptr && (allocation->isBlock || allocation->elements)))
                return std::nullopt;
            key.second[index] = allocation != nullptr ? llvm::hash_value(allocation->cls)
                                                      : llvm::hash_combine(value.kind, value.id, value.number);
        }
        return key;
    }

    /// Whether following it once more would show nothing new.
    [[nodiscard]] bool isKnown(const Key& key) const {
        const auto count = counts_.find(key);
        return count != counts_.end() && count->second >= kTimes;
    }
    void add(const Key& key) { ++counts_[key]; }

private:
    /// The first call often sets up what the later ones use.
    static constexpr unsigned kTimes = 2;

    std::map<Key, unsigned> counts_;
};

} // namespace catscan
