// `index`: the libraries of a system's shared caches, and then those of its files that no cache has.
#include "image/image_store.h"
#include "input/scanner.h"
#include "support/format.h"
#include "system/cache_search.h"
#include "system/host.h"
#include "system/index_writer.h"

#include <catscan/system_index.h>

namespace catscan {
namespace {

using Progress = std::function<void(std::string_view)>;

class Indexer {
public:
    Indexer(std::string_view arch, const Progress& progress) : arch_(arch), progress_(progress) {}

    void addCaches(const std::vector<std::string>& mainFiles) {
        for (const auto& cache : openCaches(mainFiles))
            if (isWanted(cache->arch()))
                addCache(caches_.emplace_back(cache));
    }

    void addFiles(const std::string& rootPath) {
        FileTree tree;
        Node& root = tree.grant(rootPath);
        tree.changeRoot(root);
        const Scan scan = scanSystemRoot(tree, root, *log_);
        for (std::size_t index = 0; index < scan.files.size(); ++index) {
            showProgress(scan.files[index].file->name, index, scan.files.size());
            addFile(root, *scan.files[index].file);
        }
        for (Node* link : scan.symlinks)
            if (const Node* target = tree.resolve(*link->parent, link->name).node)
                writer_.addSymlink(pathUnder(root, *link), pathUnder(root, *target));
    }

    SystemIndexFile finish(const std::string& path) {
        result_.problems = log_->problems();
        if (result_.images == 0 && result_.problems.empty())
            throw Error(path, arch_.empty() ? "holds no Mach-O library to index; an SDK has only stubs, so use a "
                                              "simulator's RuntimeRoot or a dyld shared cache"
                                            : fmt::format("holds no Mach-O library to index for {}", arch_));
        result_.bytes = writer_.finish();
        return std::move(result_);
    }

private:
    [[nodiscard]] bool isWanted(std::string_view arch) const { return arch_.empty() || isSameFamily(arch, arch_); }

    void showProgress(std::string_view name, std::size_t index, std::size_t count) const {
        if (progress_)
            progress_(fmt::format("indexing {} ({} of {})", name, index + 1, count));
    }

    void addCache(const std::shared_ptr<const SharedCache>& cache) {
        const std::vector<CachedImage>& images = cache->images();
        for (std::size_t index = 0; index < images.size(); ++index) {
            showProgress(leafName(images[index].path), index, images.size());
            ImagePtr image;
            if (log_->attempt([&] { image = readImage(cache, images[index]); }))
                addImage(*image);
        }
        for (const auto& [path, index] : cache->paths())
            if (path != images[index].path)
                writer_.addSymlink(path, images[index].path);
    }

    void addFile(const Node& root, Node& file) {
        const std::string path = pathUnder(root, file);
        ImageStore store(log_, nullptr, &root); // One for each file, so that each is unmapped when it is done.
        for (const SliceBytes& slice : store.slices(file, false)) {
            const bool isCached = std::ranges::any_of(caches_, [&](const auto& cache) {
                return isSameFamily(cache->arch(), slice.arch) && cache->find(path) != nullptr;
            });
            if ((slice.damage || isLibrary(slice)) && isWanted(slice.arch) && !isCached)
                for (const ImagePtr& image : store.images(file, slice))
                    addImage(*image);
        }
    }

    void addImage(const Image& image) {
        writer_.addImage(image);
        ++result_.images;
        result_.classes += image.classCount();
        result_.categories += image.categories().size();
        for (const Problem& problem : image.problems())
            log_->add(problem);
    }

    std::string_view arch_;
    const Progress& progress_;
    std::shared_ptr<ProblemLog> log_ = std::make_shared<ProblemLog>();
    std::vector<std::shared_ptr<const SharedCache>> caches_;
    IndexWriter writer_;
    SystemIndexFile result_;
};

FoundCaches cachesOfHost() {
    FoundCaches found{cachesOfRoot(Host::current().root)};
    if (found.mainFiles.empty())
        throw Error("`index host` finds no dyld shared cache on this machine; give the path of one");
    return found;
}

} // namespace

SystemIndexFile indexSystem(const std::string& root, std::string_view arch, const Progress& progress) {
    const FoundCaches found = root == kHost ? cachesOfHost() : findCaches(root);
    Indexer indexer(arch, progress);
    indexer.addCaches(found.mainFiles);
    if (found.isRoot)
        indexer.addFiles(root);
    return indexer.finish(root);
}

} // namespace catscan
