#pragma once

#include "support/limits.h"

#include <catscan/error.h>

#include <atomic>
#include <cstdint>

namespace catscan {

/// Bounds work that a file can multiply by pointing many entries at one large thing.
class Budget {
public:
    /// `refusal` is the error's text, and names the limit.
    Budget(std::uint64_t total, std::string refusal)
        : left_(static_cast<std::int64_t>(total)), refusal_(std::move(refusal)) {}

    /// The one budget that all the readers of an image share.
    static Budget forImage(std::uint64_t imageBytes) {
        return {imageBytes * limits::kWorkPerByte,
                "its entries share so much that reading them " +
                    limits::over(limits::kWorkPerByte, "steps for each byte of the file")};
    }

    /// The first `usual` of the cost is free, so that asking about an ordinary file any number of times uses nothing
    /// up.
    void charge(std::uint64_t cost, std::uint64_t usual = 0) const {
        if (cost > usual && (left_ -= static_cast<std::int64_t>(cost - usual)) < 0)
            throw Error(refusal_);
    }
    /// For results that are kept or printed, each of which costs as much as one byte of the file earns.
    void chargeEntries(std::uint64_t count, std::uint64_t usual = 0) const {
        charge(count * limits::kWorkPerByte, usual * limits::kWorkPerByte);
    }
    /// For work whose cost is known only once it is done.
    void requireSomeLeft() const {
        if (left_ < 0)
            throw Error(refusal_);
    }

private:
    mutable std::atomic<std::int64_t> left_;
    std::string refusal_;
};

} // namespace catscan
