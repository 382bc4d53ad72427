#include "check/class_view.h"

#include "objc/type_encoding.h"
#include "runtime/attach_categories.h"
#include "runtime/runtime.h"

namespace catscan {
namespace {

struct Member {
    const MethodOrder* order;
    MethodOrder::Position position;

    [[nodiscard]] const Method& method() const { return order->method(position); }
    [[nodiscard]] std::pair<Side, std::string_view> key() const { return {order->side, method().selector}; }
};

using Copy = std::vector<Member>;

/// A merged list holds the copies one after another, so the nth entry for a selector belongs to the nth copy.
std::map<std::string_view, std::vector<Copy>> copiesByName(const ClassView& view) {
    ViewSet contested;
    for (const MethodOrder& order : view.order().values)
        for (const MethodOrder::Contest& contest : order.contests) {
            llvm::SmallDenseSet<llvm::StringRef, 8> names;
            for (const MethodOrder::Position position : contest)
                if (const std::string_view name = order.method(position).category;
                    !name.empty() && !names.insert(name).second)
                    contested.insert(name);
        }
    std::map<std::string_view, std::vector<Copy>> written;
    if (contested.empty())
        return written;
    std::map<std::tuple<const Implementation*, std::string_view, Side, std::string_view>, std::size_t> occurrences;
    std::map<std::tuple<const Implementation*, std::string_view, std::size_t>, std::size_t> copyNumbers;
    view.forEachCategoryMethod([&](const MethodOrder& order, MethodOrder::Position position) {
        const Method& method = order.method(position);
        if (!contested.contains(method.category))
            return;
        const Implementation* owner = order.lists[position.list].owner;
        const std::size_t occurrence = occurrences[{owner, method.category, order.side, method.selector}]++;
        std::vector<Copy>& copies = written[method.category];
        const auto [number, isNew] = copyNumbers.try_emplace({owner, method.category, occurrence}, copies.size());
        if (isNew)
            copies.emplace_back();
        copies[number->second].push_back({&order, position});
    });
    return written;
}

} // namespace

const DispatchTable& ClassView::dispatch() const {
    return process.runtime().dispatch;
}

const BySide<MethodOrder>& ClassView::order() const {
    if (!order_)
        order_ = {{MethodOrder(cls, Side::Instance), MethodOrder(cls, Side::Class)}};
    return *order_;
}

bool ClassView::hasContest() const {
    if (!hasContest_)
        hasContest_ = catscan::hasContest(cls);
    return *hasContest_;
}

void ClassView::forEachCategoryMethod(llvm::function_ref<void(const MethodOrder&, MethodOrder::Position)> visit) const {
    for (const MethodOrder& side : order().values)
        for (std::uint32_t list = 0; list < side.lists.size(); ++list) {
            const AttachedMethods& attached = side.lists[list];
            if (attached.image->info().isSystem || (!attached.owner->isCategory() && !attached.methods.merged))
                continue;
            for (std::uint32_t index = 0; index < attached.methods.entries.size(); ++index)
                if (const Method& method = attached.methods.entries[index];
                    (attached.owner->isCategory() || !method.category.empty()) && method.selector != kUnreadable)
                    visit(side, {list, index});
        }
}

void ClassView::findRepeats() const {
    for (auto& [category, copies] : copiesByName(*this)) {
        std::map<std::vector<std::pair<Side, std::string_view>>, std::vector<const Copy*>> bySelectors;
        for (Copy& copy : copies) {
            std::ranges::sort(copy, {}, &Member::key);
            const auto keys = copy | std::views::transform(&Member::key);
            bySelectors[{keys.begin(), keys.end()}].push_back(&copy);
        }
        for (const auto& [selectors, same] : bySelectors) {
            if (same.size() < 2)
                continue;
            std::vector<Written>& repeated = repeated_->emplace_back();
            for (const Copy* copy : same) {
                Written& written = repeated.emplace_back();
                for (const Member& member : *copy) {
                    // A copy whose types differ is another version, and calling it is still an error.
                    if (copy != same.front() &&
                        !typesDiffer(member.method().types, repeated.front()[written.size()].method.types))
                        laterCopies_.insert(&member.method());
                    written.push_back(member.order->entry(member.position));
                }
            }
        }
    }
}

const std::vector<std::vector<ClassView::Written>>& ClassView::repeatedCategories() const {
    if (!repeated_) {
        repeated_.emplace();
        if (hasContest())
            findRepeats();
    }
    return *repeated_;
}

const std::vector<std::vector<MethodEntry>>& ClassView::conflicts() const {
    if (conflicts_ || !hasContest())
        return conflicts_ ? *conflicts_ : conflicts_.emplace();
    static_cast<void>(repeatedCategories());
    conflicts_.emplace();
    for (const MethodOrder& side : order().values)
        for (const MethodOrder::Contest& contest : side.contests) {
            std::vector<MethodEntry> entries;
            for (const MethodOrder::Position position : contest)
                if (!laterCopies_.contains(&side.method(position)))
                    entries.push_back(side.entry(position));
            if (entries.size() > 1 && !isLoad(side.side, entries.front().method.selector) &&
                !std::ranges::all_of(entries, isSystem))
                conflicts_->push_back(std::move(entries));
        }
    return *conflicts_;
}

} // namespace catscan
