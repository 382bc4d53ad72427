#pragma once

#include "launch/value.h"
#include "support/copy_on_write.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>

namespace catscan {

/// Values by key. A path is copied at every test that cannot be decided, so copies are cheap. It is quickest to add and
/// remove the highest keys.
class Cells {
public:
    struct Cell {
        std::uint64_t key;
        Value value;

        bool operator==(const Cell&) const = default;
    };

    [[nodiscard]] std::span<const Cell> all() const { return cells_.all(); }
    [[nodiscard]] const Value* find(std::uint64_t key) const {
        const std::size_t place = placeOf(key);
        return place < all().size() && all()[place].key == key ? &all()[place].value : nullptr;
    }
    void set(std::uint64_t key, Value value);
    void eraseAbove(std::uint64_t key);
    void replace(Value old, Value now);
    /// `merge` is given each key that differs, with null for the side that lacks it. It returns nothing to drop the
    /// key.
    using Merge = llvm::function_ref<std::optional<Value>(std::uint64_t key, const Value*, const Value*)>;
    void merge(const Cells& other, Merge merge);

    // For cells in which a missing key means an unknown value, as most on the stack are. Those are never stored.
    [[nodiscard]] Value valueOrUnknown(std::uint64_t key) const {
        const Value* value = find(key);
        return value != nullptr ? *value : Value::unknown();
    }
    void setOrForget(std::uint64_t key, Value value);
    void joinOrForget(const Cells& other);

    bool operator==(const Cells& other) const;

private:
    /// Where the key is, or would go.
    [[nodiscard]] std::size_t placeOf(std::uint64_t key) const {
        const std::span<const Cell> cells = all();
        if (cells.empty() || cells.back().key < key)
            return cells.size();
        return static_cast<std::size_t>(std::ranges::lower_bound(cells, key, {}, &Cell::key) - cells.begin());
    }

    static constexpr unsigned kUsualCount = 24;
    CopyOnWrite<Cell, kUsualCount> cells_; ///< Sorted by key.
};

} // namespace catscan
