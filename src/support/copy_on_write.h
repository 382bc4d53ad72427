#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/ADT/SmallVector.h>

#include <span>

namespace catscan {

/// A list whose copies share their elements until one of them is written. All the copies must stay on one thread.
template <typename T, unsigned InlineCount>
class CopyOnWrite {
public:
    using List = llvm::SmallVector<T, InlineCount>;

    [[nodiscard]] std::span<const T> all() const {
        return shared_ ? std::span<const T>(shared_->list.data(), shared_->list.size()) : std::span<const T>();
    }
    [[nodiscard]] bool sharesWith(const CopyOnWrite& other) const { return shared_ == other.shared_; }

    List& edit() {
        if (!shared_)
            shared_ = new Shared;
        else if (shared_.useCount() > 1)
            shared_ = new Shared(*shared_);
        return shared_->list;
    }

private:
    struct Shared : llvm::RefCountedBase<Shared> {
        List list;
    };

    llvm::IntrusiveRefCntPtr<Shared> shared_;
};

} // namespace catscan
