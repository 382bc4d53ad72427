#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/xxhash.h>

#include <bit>
#include <string_view>

namespace catscan {

/// Maps and sets that do not own their keys.
template <typename T>
using ViewMap = llvm::DenseMap<llvm::StringRef, T>;
using ViewSet = llvm::DenseSet<llvm::StringRef>;

inline std::uint64_t hashOf(std::string_view text) {
    return llvm::xxh3_64bits(llvm::StringRef(text));
}

/// Tells each string that it is given where an equal one first appeared. This runs on every method list, nearly all
/// short and free of repeats, so it allocates nothing for those.
class FirstSeen {
public:
    explicit FirstSeen(std::size_t capacity) : slots_(std::bit_ceil(2 * capacity + 1), 0) { seen_.reserve(capacity); }

    /// Numbers the strings from 0 and returns the number of the first one equal to `text`.
    std::uint32_t add(std::string_view text) {
        const auto number = static_cast<std::uint32_t>(seen_.size());
        seen_.push_back(text);
        for (std::size_t slot = hashOf(text);; ++slot) {
            std::uint32_t& occupant = slots_[slot & (slots_.size() - 1)];
            if (occupant == 0) {
                occupant = number + 1;
                return number;
            }
            if (seen_[occupant - 1] == text)
                return occupant - 1;
        }
    }

private:
    llvm::SmallVector<std::uint32_t, 256> slots_;
    llvm::SmallVector<std::string_view, 128> seen_;
};

} // namespace catscan
