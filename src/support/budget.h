#pragma once

#include <catscan/error.h>

#include <atomic>
#include <cstdint>

namespace catscan {

/// Bounds work that a file can multiply by pointing many entries at one large thing. Each charge is free up to a size
/// that covers ordinary files, so that asking about those any number of times uses nothing up.
class Budget {
public:
    /// `limit` is the error's text, and names the limit.
    Budget(std::uint64_t total, std::uint64_t freeEachTime, const char* limit)
        : left_(static_cast<std::int64_t>(total)), freeEachTime_(freeEachTime), limit_(limit) {}

    void charge(std::uint64_t cost) const {
        if (cost > freeEachTime_ && (left_ -= static_cast<std::int64_t>(cost - freeEachTime_)) < 0)
            throw Error(limit_);
    }
    /// For work whose cost is known only once it is done.
    void requireSomeLeft() const {
        if (left_ < 0)
            throw Error(limit_);
    }

private:
    mutable std::atomic<std::int64_t> left_;
    std::uint64_t freeEachTime_;
    const char* limit_;
};

} // namespace catscan
