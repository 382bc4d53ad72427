#pragma once

#include <mutex>
#include <set>
#include <string>

namespace catscan {

/// Keeps strings that were made, so that views of them stay valid. Safe to use from several threads.
class StringPool {
public:
    std::string_view intern(std::string_view text) const {
        const std::scoped_lock lock(mutex_);
        const auto known = strings_.find(text);
        return known != strings_.end() ? *known : *strings_.emplace(text).first;
    }

private:
    mutable std::mutex mutex_;
    mutable std::set<std::string, std::less<>> strings_;
};

} // namespace catscan
