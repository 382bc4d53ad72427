#pragma once

#include "runtime/dispatch_table.h"

#include <catscan/process.h>

namespace catscan {

/// One class of one process, after attachment. Its lists are read when a rule first asks, which for most classes none
/// does.
class ClassView {
public:
    ClassView(const Process& inProcess, const RuntimeClass& viewed) : process(inProcess), cls(viewed) {}

    [[nodiscard]] const DispatchTable& dispatch() const;
    [[nodiscard]] const BySide<MethodOrder>& order() const;
    /// Whether it has two entries for any selector.
    [[nodiscard]] bool hasContest() const;

    /// Calls `visit(order, position)` for each method that the inputs, not the system, wrote in a category.
    void forEachCategoryMethod(llvm::function_ref<void(const MethodOrder&, MethodOrder::Position)> visit) const;

    /// The methods of one category as it was written, by side and selector.
    using Written = std::vector<MethodEntry>;
    /// The categories that are present more than once, each as its copies in the order searched.
    [[nodiscard]] const std::vector<std::vector<Written>>& repeatedCategories() const;
    /// The entries of each selector that has several, the winner first. +load and the later copies of a repeated
    /// category are left out, since they conflict with nothing.
    [[nodiscard]] const std::vector<std::vector<MethodEntry>>& conflicts() const;

    const Process& process;
    const RuntimeClass& cls;

private:
    void findRepeats() const;

    mutable std::optional<BySide<MethodOrder>> order_;
    mutable std::optional<bool> hasContest_;
    mutable std::optional<std::vector<std::vector<Written>>> repeated_;
    mutable llvm::DenseSet<const Method*> laterCopies_;
    mutable std::optional<std::vector<std::vector<MethodEntry>>> conflicts_;
};

inline bool isSystem(const MethodEntry& entry) {
    return entry.image->info().isSystem;
}

/// Core Data generates a category whose +fetchRequest is meant to replace the class's.
inline bool isFetchRequest(const MethodEntry& entry) {
    return entry.side == Side::Class && entry.method.selector == "fetchRequest";
}

/// Whether it is known to be its class's own, not a category's.
inline bool isOwn(const MethodEntry& entry) {
    return entry.method.category.empty() && entry.method.origin != Origin::Unknown;
}

} // namespace catscan
