#include "process/uses.h"

#include "launch/senders.h"
#include "runtime/runtime.h"
#include "system/api_table.h"

namespace catscan {
namespace {

/// Calls `visit` for each of the inputs' methods whose selector is wanted.
void forEachImplementer(const Process& process, Senders::Wanted wanted,
                        llvm::function_ref<void(const MethodEntry&)> visit) {
    for (const Image* image : process.senders().images()) {
        const auto search = [&](const Implementation& owner) {
            for (const Side side : kSides)
                if (std::ranges::any_of(image->selectors(owner, side).entries, wanted))
                    for (const Method& method : image->methods(owner, side).entries)
                        if (wanted(method.selector))
                            visit({{image, &owner}, side, method});
        };
        for (std::size_t index = 0; index < image->classCount(); ++index)
            search(image->classAt(index));
        std::ranges::for_each(image->categories(), search);
    }
}

} // namespace

std::vector<MethodEntry> implementersOf(const Process& process, std::string_view selector) {
    std::vector<MethodEntry> entries;
    forEachImplementer(
        process, [&](std::string_view name) { return name == selector; },
        [&](const MethodEntry& entry) { entries.push_back(entry); });
    return entries;
}

std::vector<SelectorUses> Process::uses(std::span<const std::string> patterns) const {
    Filter filter{.selectors = {patterns.begin(), patterns.end()}};
    const auto wanted = [&](std::string_view selector) {
        return !selector.empty() && selector != kUnreadable && filter.passesSelector(Side::Instance, selector);
    };
    std::map<std::string_view, SelectorUses> found;
    forEachImplementer(*this, wanted,
                       [&](const MethodEntry& entry) { found[entry.method.selector].implementers.push_back(entry); });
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
