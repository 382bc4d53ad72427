#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace catscan {

/// Finds the items of a list by a hash of each. It takes 8 to 12 bytes for an item, and holds no keys, so the caller
/// compares them.
class HashIndex {
public:
    HashIndex() = default;
    /// `hashOf` is given an item's number.
    template <typename HashOf>
    HashIndex(std::size_t count, HashOf hashOf) : firsts_(std::bit_ceil(count + 1), kEnd), nexts_(count) {
        for (auto number = static_cast<std::uint32_t>(count); number-- > 0;)
            nexts_[number] = std::exchange(firsts_[hashOf(number) & (firsts_.size() - 1)], number);
    }

    /// Calls `stops(number)` in order for the items that may have this hash, and returns whether one stopped it.
    template <typename Stops>
    bool search(std::uint64_t hash, Stops stops) const {
        std::uint32_t number = firsts_.empty() ? kEnd : firsts_[hash & (firsts_.size() - 1)];
        while (number != kEnd && !stops(number))
            number = nexts_[number];
        return number != kEnd;
    }

private:
    static constexpr std::uint32_t kEnd = UINT32_MAX;

    std::vector<std::uint32_t> firsts_;
    std::vector<std::uint32_t> nexts_;
};

} // namespace catscan
