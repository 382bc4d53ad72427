#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace catscan {

/// A value that the first thread to need it computes.
template <typename T>
class Lazy {
public:
    template <typename Make>
    const T& get(Make&& make) const {
        if (!ready_.load(std::memory_order_acquire)) {
            const std::scoped_lock lock(mutex_);
            if (!value_)
                value_.emplace(make());
            ready_.store(true, std::memory_order_release);
        }
        return *value_;
    }

private:
    mutable std::atomic<bool> ready_ = false;
    mutable std::mutex mutex_;
    mutable std::optional<T> value_;
};

} // namespace catscan
