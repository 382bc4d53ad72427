#include "launch/later_hooks.h"
#include "launch/launch.h"
#include "launch/senders.h"
#include "runtime/runtime.h"
#include "support/parallel.h"

namespace catscan {

/// Each follows code, so none is made until it is asked for.
struct Process::Analyses {
    const LaterHooks& laterHooksOf(const Runtime& runtime) const {
        return *laterHooks.get([&] { return std::make_unique<LaterHooks>(runtime); });
    }

    Lazy<std::unique_ptr<Launch>> launch;
    Lazy<std::unique_ptr<LaterHooks>> laterHooks;
    Lazy<std::vector<Hook>> hooks;
    Lazy<std::vector<Swizzle>> swizzles;
    Lazy<std::unique_ptr<Senders>> senders;
    Lazy<std::unique_ptr<Associations>> associations;
};

Process::Process(std::unique_ptr<Runtime> runtime)
    : runtime_(std::move(runtime)), analyses_(std::make_unique<Analyses>()) {}

Process::~Process() = default;

const std::string& Process::name() const {
    return runtime_->graph.name;
}

const std::string& Process::arch() const {
    return runtime_->graph.arch;
}

const Target& Process::target() const {
    return runtime_->graph.target;
}

const OSRelease& Process::os() const {
    return runtime_->os;
}

bool Process::isPrediction() const {
    return runtime_->graph.isPrediction;
}

std::vector<const Image*> Process::images() const {
    std::vector<const Image*> all;
    for (const Batch& batch : llvm::reverse(runtime_->order.batches()))
        for (const NodeId node : batch.priority)
            for (const ImagePtr& image : llvm::reverse(runtime_->graph.nodes[node].images))
                all.push_back(image.get());
    return all;
}

std::vector<UnreadLibrary> Process::unreadLibraries() const {
    using Kind = UnreadLibrary::Kind;
    std::vector<UnreadLibrary> unread;
    for (const ImageGraph::Node& node : runtime_->graph.nodes)
        if (!node.isRead)
            unread.push_back({node.installName, node.isMissing  ? Kind::MissingWeak
                                                : node.isSystem ? Kind::System
                                                                : Kind::NotFound});
    return unread;
}

std::vector<const Image*> Process::neverLoaded() const {
    std::vector<const Image*> all;
    for (const ImagePtr& image : runtime_->graph.neverLoaded)
        all.push_back(image.get());
    return all;
}

std::vector<const Image*> Process::delayed() const {
    std::vector<const Image*> all;
    for (NodeId node = 0; node < runtime_->graph.nodes.size(); ++node)
        for (const ImagePtr& image : runtime_->graph.nodes[node].images)
            if (!runtime_->order.isLoaded(node) && !image->info().isSystem)
                all.push_back(image.get());
    return all;
}

const std::string& Process::platformName() const {
    return runtime_->graph.platform;
}

std::vector<std::string> Process::assumptions() const {
    constexpr std::size_t kMostNamed = 6;
    const ImageGraph& graph = runtime_->graph;
    std::vector<std::string_view> unlinked;
    for (const ImagePtr& image : graph.neverLoaded)
        if (graph.opensNeverLoaded && image->info().kind != ImageKind::Object)
            unlinked.push_back(image->info().name);
    std::vector<std::string> notes;
    if (!unlinked.empty())
        notes.push_back(
            fmt::format("nothing links {}, so it is taken to be opened at run time", firstFew(unlinked, kMostNamed)));
    if (!graph.openedDelayed.empty())
        notes.push_back(fmt::format("{} is loaded on first use, and is taken to be used",
                                    firstFew(graph.openedDelayed, kMostNamed)));
    return notes;
}

bool Process::hasSystemImages() const {
    return runtime_->hasSystemImages();
}

std::string_view Process::roleOf(const Image& image) const {
    const ImageInfo& info = image.info();
    const ImageGraph::Node& app = runtime_->graph.nodes[0];
    const bool isOnlyLibrary = isPrediction() && app.images.empty() && app.links.size() == 1 &&
                               runtime_->graph.nodes[app.links[0].target].images.front().get() == &image;
    // Xcode's debug builds keep the executable's code in App.debug.dylib.
    if (info.kind == ImageKind::Executable || info.kind == ImageKind::Object || isOnlyLibrary ||
        info.name.ends_with(".debug.dylib"))
        return kMainRole;
    return info.installName.empty() ? info.name : leafName(info.installName);
}

std::span<const RuntimeClass* const> Process::classes() const {
    return runtime_->classes();
}

const std::vector<Call>& Process::loadOrder() const {
    return launch().calls();
}

const Launch& Process::launch() const {
    return *analyses_->launch.get([&] { return std::make_unique<Launch>(*runtime_); });
}

const std::vector<Hook>& Process::hooks() const {
    return analyses_->hooks.get([&] {
        const HeadStart later(true, [&] { analyses_->laterHooksOf(*runtime_); });
        std::vector<Hook> all = launch().hooks();
        llvm::append_range(all, analyses_->laterHooksOf(*runtime_).apartFrom(all));
        return all;
    });
}

const std::vector<Swizzle>& Process::swizzles() const {
    return analyses_->swizzles.get([&] {
        const auto all = hooks() | std::views::transform(&Hook::swizzle);
        return std::vector(all.begin(), all.end());
    });
}

std::vector<std::string> Process::swizzlingGaps() const {
    std::vector<std::string> gaps;
    for (const auto& gap : {launch().gap(), analyses_->laterHooksOf(*runtime_).gap()})
        if (gap)
            gaps.push_back(*gap);
    return gaps;
}

const Senders& Process::senders() const {
    return *analyses_->senders.get([&] { return std::make_unique<Senders>(*runtime_); });
}

const Associations& Process::associations() const {
    return *analyses_->associations.get([&] { return std::make_unique<Associations>(runtime_->imagesInLoadOrder()); });
}

std::vector<const RuntimeClass*> Process::classesNamed(std::string_view name) const {
    return runtime_->classesNamed({name}).lookup(name);
}

std::string_view Process::publicApiName() const {
    return runtime_->declared ? runtime_->declared->sdkName() : "";
}

std::vector<Problem> Process::problems() const {
    return runtime_->log.problems();
}

} // namespace catscan
