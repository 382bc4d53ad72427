#pragma once

#include "support/cores.h"

#include <atomic>
#include <map>
#include <memory>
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
            std::unique_lock lock(mutex_, std::try_to_lock);
            if (!lock) {
                const cores::Loan loan;
                lock.lock();
            }
            if (!value_)
                value_.emplace(make());
            ready_.store(true, std::memory_order_release);
        }
        return *value_;
    }
    /// Null until it is computed.
    [[nodiscard]] const T* find() const { return ready_.load(std::memory_order_acquire) ? &*value_ : nullptr; }

private:
    mutable std::atomic<bool> ready_ = false;
    mutable std::mutex mutex_;
    mutable std::optional<T> value_;
};

/// A Lazy value for each key. Those of different keys are computed at the same time.
template <typename Key, typename T>
class LazyMap {
public:
    template <typename Make>
    const T& get(const Key& key, Make&& make) const {
        std::unique_lock lock(mutex_);
        const Lazy<T>& value = values_[key];
        lock.unlock();
        return value.get(make);
    }

private:
    mutable std::mutex mutex_;
    mutable std::map<Key, Lazy<T>> values_;
};

/// A Lazy value in one word, for values that there are many of. Threads that race each make one, and the first is kept.
template <typename T>
class LazyPointer {
public:
    ~LazyPointer() { delete find(); }

    [[nodiscard]] const T* find() const { return value_.load(std::memory_order_acquire); }

    template <typename Fill>
    const T& get(Fill&& fill) const {
        const T* known = find();
        if (known != nullptr)
            return *known;
        auto made = std::make_unique<T>();
        fill(*made);
        return value_.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
    }

private:
    mutable std::atomic<const T*> value_ = nullptr;
};

} // namespace catscan
