#include "check/rules.h"
#include "runtime/runtime.h"
#include "support/format.h"
#include "system/os_table.h"

#include <algorithm>

namespace catscan {

struct OSDependentWinners::Replay {
    Replay(const ImageGraph& graph, const OSRelease& release) : os(release), order(graph, release) {}

    OSRelease os;
    DyldOrder order;
};

OSDependentWinners::OSDependentWinners(const Process& process) {
    const ImageGraph& graph = process.runtime().graph;
    if (std::ranges::count_if(graph.nodes, [](const ImageGraph::Node& node) { return !node.images.empty(); }) < 2)
        return;
    const auto ordering = [](const OSRelease& os) {
        return std::tie(os.loader, os.measuresUpwardLinks, os.attachesSystemFirst, os.honoursDelayInit);
    };
    for (const OSRelease& os : releasesFrom(graph.target, graph.arch))
        if (replays_.empty() || ordering(replays_.back()->os) != ordering(os))
            replays_.push_back(std::make_unique<Replay>(graph, os));
}

OSDependentWinners::~OSDependentWinners() = default;

void OSDependentWinners::find(const ClassView& view, Findings& findings) const {
    const Runtime& runtime = view.process.runtime();
    const auto nodeOf = [&](const MethodEntry& entry) { return runtime.nodeOf(*entry.image); };
    for (const MethodOrder& order : replays_.size() < 2 ? std::span<const MethodOrder>() : view.order().values)
        for (const MethodOrder::Contest& contest : order.contests) {
            // Within an image every release agrees, so only each image's first entry can win.
            std::vector<MethodEntry> entries;
            for (const MethodOrder::Position position : contest)
                if (const MethodEntry entry = order.entry(position);
                    entry.owner->isCategory() && (entries.empty() || nodeOf(entries.back()) != nodeOf(entry)))
                    entries.push_back(entry);
            if (entries.size() < 2 || isLoad(order.side, entries.front().method.selector) ||
                std::ranges::all_of(entries, [](const MethodEntry& entry) { return entry.image->info().isSystem; }))
                continue;

            // An entry can win on a release unless another certainly outranks it there.
            std::vector<std::string> outcomes;
            std::vector<bool> canAlwaysWin(entries.size(), true);
            bool varies = false;
            const MethodEntry* previous = nullptr;
            for (const auto& replay : replays_) {
                const DyldOrder& ranks = replay->order;
                const MethodEntry* best = &entries.front();
                for (const MethodEntry& entry : entries)
                    if (ranks.isLoaded(nodeOf(entry)) &&
                        (!ranks.isLoaded(nodeOf(*best)) || ranks.outranks(nodeOf(entry), nodeOf(*best))))
                        best = &entry;
                bool certain = true;
                for (std::size_t index = 0; index < entries.size(); ++index) {
                    const bool canWin =
                        &entries[index] == best || (ranks.isLoaded(nodeOf(entries[index])) &&
                                                    !ranks.certainlyOutranks(nodeOf(*best), nodeOf(entries[index])));
                    canAlwaysWin[index] = canAlwaysWin[index] && canWin;
                    certain &= !canWin || &entries[index] == best;
                }
                const MethodEntry* outcome = certain ? best : nullptr;
                if (outcomes.empty() || outcome != previous)
                    outcomes.push_back(fmt::format("from {} ({}) {}", replay->os.displayName(), replay->os.loaderName(),
                                                   certain ? best->image->info().name + "'s runs"
                                                           : "it hangs on system libraries that were not read"));
                varies |= outcomes.size() > 1;
                previous = outcome;
            }
            if (!varies)
                continue;
            const bool forced = std::ranges::count(canAlwaysWin, true) == 0;
            findings.push_back(contestFinding(
                "os-dependent-winner", forced ? Severity::Error : Severity::Note, view, entries,
                fmt::format("the winner of {} {} on the OS: {}. On {}",
                            messageName(view.cls, order.side, entries.front().method.selector),
                            forced ? "depends" : "may depend", joined(outcomes), view.process.os().displayName())));
        }
}

} // namespace catscan
