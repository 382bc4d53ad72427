#include "check/rules.h"
#include "support/format.h"

#include <algorithm>
#include <map>

namespace catscan {
namespace {

struct Member {
    const MethodOrder* order;
    MethodOrder::Position position;

    [[nodiscard]] const Method& method() const { return order->method(position); }
    [[nodiscard]] std::pair<Side, std::string_view> key() const { return {order->side, method().selector}; }
};

/// The methods of one category as it was written.
using Written = std::vector<Member>;

/// A merged list holds the copies one after another, so the nth entry for a selector belongs to the nth copy.
std::map<std::string_view, std::vector<Written>> writtenCategories(const ClassView& view) {
    ViewSet contested;
    for (const MethodOrder& order : view.order().values)
        for (const MethodOrder::Contest& contest : order.contests) {
            llvm::SmallDenseSet<llvm::StringRef, 8> names;
            for (const MethodOrder::Position position : contest)
                if (const std::string_view name = order.method(position).category;
                    !name.empty() && !names.insert(name).second)
                    contested.insert(name);
        }
    std::map<std::string_view, std::vector<Written>> written;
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
        std::vector<Written>& copies = written[method.category];
        const auto [number, isNew] = copyNumbers.try_emplace({owner, method.category, occurrence}, copies.size());
        if (isNew)
            copies.emplace_back();
        copies[number->second].push_back({&order, position});
    });
    return written;
}

Finding report(const ClassView& view, std::string_view category, const std::vector<const Written*>& copies) {
    const Written& first = *copies.front();
    const auto shown = static_cast<std::size_t>(
        std::ranges::min_element(
            first, {}, [](const Member& member) { return isLoad(member.order->side, member.method().selector); }) -
        first.begin());
    std::vector<MethodEntry> entries;
    entries.reserve(copies.size());
    for (const Written* copy : copies)
        entries.push_back((*copy)[shown].order->entry((*copy)[shown].position));
    Finding finding = contestFinding("linked-twice", Severity::Warning, view, entries,
                                     fmt::format("{} is present {} times, with the same {}",
                                                 implementationName(view.cls.name, category), copies.size(),
                                                 first.size() == 1 ? "method" : counted(first.size(), "method")));
    finding.selector.clear();
    finding.side = Side::Instance;
    finding.subject = category;
    for (const Member& member : first)
        finding.methods.push_back(signOf(member.order->side) + std::string(member.method().selector));
    for (Party& party : finding.parties)
        party.entry.method.selector = {};
    // Every copy's +load runs, so if that is all there is, none wins.
    if (isLoad(entries.front().side, entries.front().method.selector)) {
        finding.hasWinner = false;
        finding.summary += ", a +load that runs each time";
        for (Party& party : finding.parties)
            party.reason.clear();
    }
    return finding;
}

} // namespace

Copies findLinkedTwice(const ClassView& view, Findings& findings) {
    Copies later;
    for (auto& [category, copies] : writtenCategories(view)) {
        std::map<std::vector<std::pair<Side, std::string_view>>, std::vector<const Written*>> bySelectors;
        for (Written& copy : copies) {
            std::ranges::sort(copy, {}, &Member::key);
            const auto keys = copy | std::views::transform(&Member::key);
            bySelectors[{keys.begin(), keys.end()}].push_back(&copy);
        }
        for (const auto& [selectors, same] : bySelectors) {
            if (same.size() < 2)
                continue;
            findings.push_back(report(view, category, same));
            // A copy whose types differ is another version, and calling it is still an error.
            for (const Written* copy : same | std::views::drop(1))
                for (std::size_t index = 0; index < copy->size(); ++index)
                    if (!typesDiffer((*copy)[index].method().types, (*same.front())[index].method().types))
                        later.insert(&(*copy)[index].method());
        }
    }
    return later;
}

} // namespace catscan
