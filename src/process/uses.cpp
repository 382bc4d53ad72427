#include "process/uses.h"

#include "launch/senders.h"
#include "runtime/runtime.h"
#include "support/parallel.h"
#include "system/api_table.h"

namespace catscan {
namespace {

/// The inputs' methods whose selector is wanted.
std::vector<MethodEntry> findImplementers(const Process& process, Senders::Wanted wanted) {
    std::vector<std::pair<const Image*, std::size_t>> owners;
    for (const Image* image : process.senders().images())
        for (std::size_t index = 0; index < image->classCount() + image->categories().size(); ++index)
            owners.emplace_back(image, index);
    return parallelCollect<MethodEntry>(owners.size(), 256, [&](std::size_t at, std::vector<MethodEntry>& found) {
        const auto [image, index] = owners[at];
        const std::size_t classes = image->classCount();
        const Implementation& owner = index < classes ? static_cast<const Implementation&>(image->classAt(index))
                                                      : image->categories()[index - classes];
        for (const Side side : kSides)
            if (std::ranges::any_of(image->selectors(owner, side).entries, wanted))
                for (const Method& method : image->methods(owner, side).entries)
                    if (wanted(method.selector))
                        found.push_back({{image, &owner}, side, method});
    });
}

} // namespace

std::vector<MethodEntry> implementersOf(const Process& process, std::string_view selector) {
    return findImplementers(process, [&](std::string_view name) { return name == selector; });
}

std::vector<SelectorUses> Process::uses(std::span<const std::string> patterns) const {
    Filter filter{.selectors = {patterns.begin(), patterns.end()}};
    const auto wanted = [&](std::string_view selector) {
        return !selector.empty() && selector != kUnreadable && filter.passesSelector(Side::Instance, selector);
    };
    std::map<std::string_view, SelectorUses> found;
    for (const MethodEntry& entry : findImplementers(*this, wanted))
        found[entry.method.selector].implementers.push_back(entry);
    for (const Senders::Use& use : senders().usesOf(wanted))
        found[use.selector].senders.push_back(use);

    // Every string is one that * matches, and few strings with a space in them are selectors.
    std::erase(filter.selectors, "*");
    const auto isWantedString = [&](std::string_view text) {
        return wanted(text) && text.find(' ') == std::string_view::npos;
    };
    if (!filter.selectors.empty())
        for (const Senders::Use& use : senders().stringsOf(isWantedString))
            found[use.selector].senders.push_back(use);

    std::vector<SelectorUses> all;
    ViewSet listed;
    const auto add = [&](std::string_view selector) {
        if (!listed.insert(selector).second)
            return;
        all.push_back(std::move(found[selector]));
        all.back().selector = selector;
        all.back().isPublicApi = ApiTable::declaresAnywhere(selector);
    };
    for (const std::string& pattern : patterns)
        if (!isGlob(pattern))
            add(pattern);
    for (const std::string_view selector : found | std::views::keys)
        add(selector);
    return all;
}

} // namespace catscan
