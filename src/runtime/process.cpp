#include "runtime/runtime.h"

namespace catscan {

Process::Process(std::unique_ptr<Runtime> runtime) : runtime_(std::move(runtime)) {}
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
    return runtime_->calls();
}

std::vector<Problem> Process::problems() const {
    return runtime_->log.problems();
}

} // namespace catscan
