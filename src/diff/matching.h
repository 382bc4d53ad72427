#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace catscan {

/// Pairs the items of two builds. It is tried with one key after another, the surest first, on what is still unpaired.
template <typename Item>
class Matching {
public:
    static constexpr std::size_t kUnpaired = SIZE_MAX;

    Matching(std::span<const Item> before, std::span<const Item> after)
        : before_(before), after_(after), partners_(after.size(), kUnpaired), isTaken_(before.size()) {}

    /// Pairs, in order, the items whose keys are equal and that `accepts`.
    template <typename KeyOf>
    void pairBy(KeyOf keyOf, llvm::function_ref<bool(const Item& old, const Item& now)> accepts = nullptr) {
        std::multimap<decltype(keyOf(before_.front())), std::size_t> open;
        for (std::size_t index = 0; index < before_.size(); ++index)
            if (!isTaken_[index])
                open.emplace(keyOf(before_[index]), index);
        for (std::size_t index = 0; index < after_.size() && !open.empty(); ++index) {
            if (partners_[index] != kUnpaired)
                continue;
            auto [old, end] = open.equal_range(keyOf(after_[index]));
            for (unsigned tried = 1; old != end && accepts && !accepts(before_[old->second], after_[index]); ++tried)
                old = tried < kMostTried ? std::next(old) : end;
            if (old != end) {
                partners_[index] = old->second;
                isTaken_[old->second] = true;
                open.erase(old);
            }
        }
    }

    /// For each new item, the position of the old one that it is.
    [[nodiscard]] const std::vector<std::size_t>& partners() const { return partners_; }

    [[nodiscard]] std::vector<const Item*> removed() const {
        std::vector<const Item*> items;
        for (std::size_t index = 0; index < before_.size(); ++index)
            if (!isTaken_[index])
                items.push_back(&before_[index]);
        return items;
    }

    [[nodiscard]] std::vector<const Item*> added() const {
        std::vector<const Item*> items;
        for (std::size_t index = 0; index < after_.size(); ++index)
            if (partners_[index] == kUnpaired)
                items.push_back(&after_[index]);
        return items;
    }

private:
    static constexpr unsigned kMostTried = 64;

    std::span<const Item> before_;
    std::span<const Item> after_;
    std::vector<std::size_t> partners_;
    std::vector<bool> isTaken_;
};

} // namespace catscan
