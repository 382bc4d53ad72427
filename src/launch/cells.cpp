#include "launch/cells.h"

#include <algorithm>

namespace catscan {

void Cells::set(std::uint64_t key, Value value) {
    const std::size_t place = placeOf(key);
    if (place == all().size() || all()[place].key != key) {
        auto& cells = cells_.edit();
        cells.insert(cells.begin() + place, {key, value});
    } else if (all()[place].value != value) {
        cells_.edit()[place].value = value;
    }
}

void Cells::eraseAbove(std::uint64_t key) {
    if (const std::size_t kept = placeOf(key + 1); kept < all().size())
        cells_.edit().truncate(kept);
}

void Cells::replace(Value old, Value now) {
    if (std::ranges::count(all(), old, &Cell::value) == 0)
        return;
    for (Cell& cell : cells_.edit())
        if (cell.value == old)
            cell.value = now;
}

void Cells::merge(const Cells& other, Merge merge) {
    if (cells_.sharesWith(other.cells_))
        return;
    // Two paths differ mostly in what they wrote last, which has the highest keys.
    auto [own, theirs] = std::ranges::mismatch(all(), other.all());
    const auto common = static_cast<std::size_t>(own - all().begin());
    llvm::SmallVector<Cell, kUsualCount> rest;
    while (own != all().end() || theirs != other.all().end()) {
        const std::uint64_t key = std::min(own != all().end() ? own->key : UINT64_MAX,
                                           theirs != other.all().end() ? theirs->key : UINT64_MAX);
        const Value* a = own != all().end() && own->key == key ? &(own++)->value : nullptr;
        const Value* b = theirs != other.all().end() && theirs->key == key ? &(theirs++)->value : nullptr;
        if (const auto value = a != nullptr && b != nullptr && *a == *b ? *a : merge(key, a, b))
            rest.push_back({key, *value});
    }
    if (std::ranges::equal(rest, all().subspan(common)))
        return;
    cells_.edit().truncate(common);
    cells_.edit().append(rest);
}

void Cells::setOrForget(std::uint64_t key, Value value) {
    if (value != Value::unknown()) {
        set(key, value);
    } else if (find(key) != nullptr) {
        auto& cells = cells_.edit();
        cells.erase(cells.begin() + placeOf(key));
    }
}

void Cells::joinOrForget(const Cells& other) {
    merge(other, [](std::uint64_t, const Value* a, const Value* b) {
        const Value joined = join(a != nullptr ? *a : Value::unknown(), b != nullptr ? *b : Value::unknown());
        return joined != Value::unknown() ? std::optional(joined) : std::nullopt;
    });
}

bool Cells::operator==(const Cells& other) const {
    return cells_.sharesWith(other.cells_) || std::ranges::equal(all(), other.all());
}

} // namespace catscan
