#include "loader/catalog.h"
#include "runtime/runtime.h"
#include "support/format.h"
#include "support/parallel.h"
#include "system/os_table.h"

#include <algorithm>

namespace catscan {
namespace {

/// The release that the process's shared cache is from, if it has one.
std::optional<OSRelease> releaseOfCache(const ImageGraph& graph) {
    for (const ImageGraph::Node& node : graph.nodes) {
        if (node.images.empty() || !node.images.front()->info().sharedCache)
            continue;
        const Target& cache = *node.images.front()->info().sharedCache;
        if (graph.target.platform == Platform::MacCatalyst && cache.platform == Platform::MacOS)
            return oldestRelease({Platform::MacCatalyst, false, asOnIOS(cache.platform, cache.minimum)});
        if (cache.platform != Platform::Unknown)
            return oldestRelease(cache);
    }
    return std::nullopt;
}

OSRelease chooseRelease(const ImageGraph& graph, const std::string& name, ProblemLog& log) {
    const std::optional<OSRelease> ofCache = releaseOfCache(graph);
    if (name.empty() && !ofCache)
        return newestRelease(graph.target, graph.arch);
    const OSRelease os = name.empty() ? *ofCache : parseRelease(name, graph.target.simulator);
    const auto warn = [&](std::string cause) { log.add(Problem::Kind::Warning, graph.name, std::move(cause)); };
    if (os.platform == graph.target.platform && os.version < graph.target.minimum)
        warn(fmt::format("needs {} or later, so it would not launch on {}", oldestRelease(graph.target).displayName(),
                         os.displayName()));
    else if (os.platform != graph.target.platform && graph.target.platform != Platform::Unknown)
        warn(fmt::format("is built for {}, but is replayed as on {}", graph.target.platformName(), os.displayName()));
    if (ofCache && ofCache->objc4 != os.objc4)
        warn(fmt::format("is replayed as on {}, but with the shared cache of {}", os.displayName(),
                         ofCache->displayName()));
    if (!os.modelled)
        warn(fmt::format("{} is outside the releases that catscan models, so it gets the nearest rules (objc4-{})",
                         os.displayName(), os.objc4));
    return os;
}

} // namespace

struct Inputs::State {
    Catalog catalog;
    std::optional<std::vector<ImagePtr>> images;
    std::optional<std::vector<std::shared_ptr<const Process>>> processes;
};

Inputs::Inputs(const std::vector<std::string>& paths, Options options)
    : state_(new State{Catalog(paths, std::move(options))}) {}
Inputs::~Inputs() = default;
Inputs::Inputs(Inputs&&) noexcept = default;
Inputs& Inputs::operator=(Inputs&&) noexcept = default;

const Options& Inputs::options() const {
    return state_->catalog.options();
}

const std::vector<ImagePtr>& Inputs::images() {
    if (!state_->images)
        state_->images = state_->catalog.images();
    return *state_->images;
}

const std::vector<std::shared_ptr<const Process>>& Inputs::processes() {
    if (!state_->processes) {
        Catalog& catalog = state_->catalog;
        std::vector<ImageGraph> graphs = planProcesses(catalog);
        std::vector<std::shared_ptr<const Process>> replayed(graphs.size());
        parallelFor(graphs.size(), 1, [&](std::size_t index) {
            const OSRelease os = chooseRelease(graphs[index], catalog.options().os, catalog.sources().log);
            replayed[index] = std::make_shared<Process>(std::make_unique<Runtime>(std::move(graphs[index]), os));
        });
        state_->processes = std::move(replayed);
    }
    return *state_->processes;
}

std::vector<Problem> Inputs::problems() const {
    std::vector<Problem> all = state_->catalog.problems();
    if (state_->processes)
        for (const auto& process : *state_->processes)
            std::ranges::move(process->problems(), std::back_inserter(all));
    std::sort(all.begin(), all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
}

std::vector<std::string> Inputs::openedFiles() const {
    return state_->catalog.openedFiles();
}

bool hasUnreadable(const std::vector<Problem>& problems) {
    return std::ranges::count(problems, Problem::Kind::Unreadable, &Problem::kind) != 0;
}

} // namespace catscan
