#include "system/system_root.h"

#include "image/image_store.h"
#include "support/format.h"
#include "system/cache_search.h"
#include "system/host.h"
#include "system/index_reader.h"
#include "system/os_table.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <filesystem>
#include <map>

namespace catscan {
namespace {

/// One OS release's shared caches, of which there is one for each architecture.
class SystemCaches final : public SystemRoot {
public:
    explicit SystemCaches(const std::vector<std::string>& mainFiles) : caches_(openCaches(mainFiles)) {}

    ImagePtr find(const std::string& path, std::string_view arch, const Target& /*target*/) override {
        const std::shared_ptr<const SharedCache> cache = cacheFor(arch);
        const CachedImage* found = cache ? cache->find(path) : nullptr;
        if (found == nullptr)
            return nullptr;
        ImagePtr& image = images_[found];
        if (!image)
            image = readImage(cache, *found);
        return image;
    }

    [[nodiscard]] std::vector<const Image*> images() const override {
        std::vector<const Image*> all;
        for (const auto& [found, image] : images_)
            if (image)
                all.push_back(image.get());
        return all;
    }

    /// The one of this architecture, or else one that a process of it can use. Null if there is none.
    [[nodiscard]] std::shared_ptr<const SharedCache> cacheFor(std::string_view arch) const {
        auto found = std::ranges::find(caches_, arch, &SharedCache::arch);
        if (found == caches_.end())
            found = std::ranges::find_if(caches_, [&](const auto& cache) { return isSameFamily(cache->arch(), arch); });
        return found == caches_.end() ? nullptr : *found;
    }

private:
    std::vector<std::shared_ptr<const SharedCache>> caches_;
    std::map<const CachedImage*, ImagePtr> images_;
};

/// The top of a file system. As dyld does, it takes a library from a cache before it looks for a file.
class SystemFolder final : public SystemRoot {
public:
    SystemFolder(const std::string& path, const std::vector<std::string>& caches,
                 const std::shared_ptr<ProblemLog>& log)
        : caches_(caches), root_(tree_.grant(path)), store_(log, nullptr, &root_) {
        tree_.changeRoot(root_);
    }

    ImagePtr find(const std::string& path, std::string_view arch, const Target& target) override {
        if (ImagePtr cached = caches_.find(path, arch, target))
            return cached;
        Node* file = tree_.resolve(root_, path).node;
        if (file == nullptr || file->kind != Node::Kind::File)
            return nullptr;
        if (ImagePtr cached = caches_.find(pathUnder(root_, *file), arch, target))
            return cached;
        // An SDK has stubs where a runtime has libraries, and those are no more use than nothing.
        if (store_.slices(*file, false).empty())
            return nullptr;
        const SliceBytes* slice = store_.sliceFor(*file, arch);
        if (slice == nullptr || !isLibrary(*slice))
            return nullptr;
        const std::vector<ImagePtr>& found = store_.images(*file, *slice);
        return found.empty() ? nullptr : found.front();
    }

    [[nodiscard]] std::vector<const Image*> images() const override {
        std::vector<const Image*> all = store_.allImages();
        llvm::append_range(all, caches_.images());
        return all;
    }

private:
    SystemCaches caches_;
    FileTree tree_;
    Node& root_;
    ImageStore store_;
};

/// Which of this Mac's caches is meant depends on the process, so none is opened until one asks.
class HostSystem final : public SystemRoot {
public:
    explicit HostSystem(std::shared_ptr<ProblemLog> log) : log_(std::move(log)) {}

    ImagePtr find(const std::string& path, std::string_view arch, const Target& target) override {
        std::unique_ptr<SystemCaches>& system = systems_[{target.platformName(), std::string(arch)}];
        if (!system) {
            system = std::make_unique<SystemCaches>(std::vector{Host::current().cacheFor(target, arch)});
            const SharedCache& cache = *system->cacheFor(arch);
            log_->add(Problem::Kind::Warning, cache.path(),
                      fmt::format("--system host is this cache, of {}", oldestRelease(cache.target()).displayName()));
        }
        return system->find(path, arch, target);
    }

    [[nodiscard]] std::vector<const Image*> images() const override {
        std::vector<const Image*> all;
        for (const auto& [process, system] : systems_)
            if (system)
                llvm::append_range(all, system->images());
        return all;
    }

private:
    std::shared_ptr<ProblemLog> log_;
    std::map<std::pair<std::string, std::string>, std::unique_ptr<SystemCaches>> systems_; ///< By platform and arch.
};

} // namespace

std::unique_ptr<SystemRoot> openSystemRoot(const std::string& path, const std::shared_ptr<ProblemLog>& log) {
    if (path == kHost)
        return std::make_unique<HostSystem>(log);
    if (std::error_code ignored; !std::filesystem::is_directory(path, ignored))
        if (FileContents file = mapFile(path); !isSharedCache(file.bytes.view()))
            return openIndex(std::move(file), path);
    const FoundCaches found = findCaches(path);
    if (found.isRoot)
        return std::make_unique<SystemFolder>(path, found.mainFiles, log);
    return std::make_unique<SystemCaches>(found.mainFiles);
}

} // namespace catscan
