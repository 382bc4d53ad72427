#include "check/rule.h"
#include "runtime/runtime.h"
#include "support/format.h"
#include "system/os_table.h"

namespace catscan {
namespace {

/// The order of a process's images on one release.
struct Replay {
    Replay(const ImageGraph& graph, const OSRelease& release) : os(release), order(graph, release) {}

    OSRelease os;
    DyldOrder order;
};

/// One for each way of ordering images that the deployment target allows.
std::deque<Replay> replaysOf(const ImageGraph& graph) {
    const auto ordering = [](const OSRelease& os) {
        return std::tie(os.loader, os.measuresUpwardLinks, os.attachesSystemFirst, os.honoursDelayInit);
    };
    std::deque<Replay> replays;
    for (const OSRelease& os : releasesFrom(graph.target, graph.arch))
        if (replays.empty() || ordering(replays.back().os) != ordering(os))
            replays.emplace_back(graph, os);
    return replays;
}

/// `entries` are the first of each image, which are all that can win.
void judge(const ClassView& view, const std::deque<Replay>& replays, const std::vector<MethodEntry>& entries,
           Findings& findings) {
    const auto nodeOf = [&](const MethodEntry& entry) { return view.process.runtime().nodeOf(*entry.image); };
    std::vector<std::string> outcomes;
    std::vector<bool> canAlwaysWin(entries.size(), true);
    const MethodEntry* previous = nullptr;
    for (const Replay& replay : replays) {
        const DyldOrder& ranks = replay.order;
        const MethodEntry* best = &entries.front();
        for (const MethodEntry& entry : entries)
            if (ranks.isLoaded(nodeOf(entry)) &&
                (!ranks.isLoaded(nodeOf(*best)) || ranks.outranks(nodeOf(entry), nodeOf(*best))))
                best = &entry;
        // An entry can win on a release unless another certainly outranks it there.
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
            outcomes.push_back(fmt::format("from {} ({}) {}", replay.os.displayName(), replay.os.loaderName(),
                                           certain ? best->image->info().name + "'s runs"
                                                   : "it hangs on system libraries that were not read"));
        previous = outcome;
    }
    if (outcomes.size() < 2)
        return;
    const bool forced = std::ranges::count(canAlwaysWin, true) == 0;
    findings.push_back(contestFinding(
        forced ? Severity::Error : Severity::Note, view.process, view.cls, entries,
        fmt::format("the winner of {} {} on the OS: {}. On {}",
                    messageName(view.cls, entries.front().side, entries.front().method.selector),
                    forced ? "depends" : "may depend", joined(outcomes), view.process.os().displayName())));
}

void checkClass(const ClassView& view, const std::deque<Replay>& replays, Findings& findings) {
    const Runtime& runtime = view.process.runtime();
    for (const MethodOrder& order : view.order().values)
        for (const MethodOrder::Contest& contest : order.contests) {
            std::vector<MethodEntry> entries;
            for (const MethodOrder::Position position : contest)
                if (const MethodEntry entry = order.entry(position);
                    entry.owner->isCategory() &&
                    (entries.empty() || runtime.nodeOf(*entries.back().image) != runtime.nodeOf(*entry.image)))
                    entries.push_back(entry);
            if (entries.size() > 1 && !isLoad(order.side, entries.front().method.selector) &&
                !std::ranges::all_of(entries, isSystem))
                judge(view, replays, entries, findings);
        }
}

void find(const Process& process, Findings& findings) {
    const ImageGraph& graph = process.runtime().graph;
    if (std::ranges::count_if(graph.nodes, [](const ImageGraph::Node& node) { return !node.images.empty(); }) < 2)
        return;
    const std::deque<Replay> replays = replaysOf(graph);
    for (const RuntimeClass* cls : process.classes())
        if (replays.size() > 1 && cls->categories.size() > 1 &&
            cls->categories.front().image != cls->categories.back().image)
            checkClass(ClassView(process, *cls), replays, findings);
}

} // namespace

RuleDefinition osDependentWinnerRule() {
    return {.rule = {"os-dependent-winner", true, "Which method runs depends on the OS release.",
                     "Remove the conflict, since no link order gives every dyld the same result for certain."},
            .checkProcess = find};
}

} // namespace catscan
