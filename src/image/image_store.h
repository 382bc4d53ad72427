#pragma once

#include "image/binary_image.h"
#include "input/slices.h"

#include <llvm/Support/FileSystem/UniqueID.h>

#include <functional>

namespace catscan {

/// Opens each file and reads each slice once, however many processes use it. Not thread-safe.
class ImageStore {
public:
    using Progress = std::function<void(std::string_view)>;

    /// With a `systemRoot`, images are system images and are named by their path under it.
    ImageStore(std::shared_ptr<ProblemLog> log, std::shared_ptr<DebugFiles> debugFiles,
               const Node* systemRoot = nullptr)
        : log_(std::move(log)), debugFiles_(std::move(debugFiles)), systemRoot_(systemRoot) {}

    /// Opens the files in parallel, and reads the slices that `wanted` picks from each.
    void preload(const std::vector<Node*>& nodes,
                 const std::function<std::vector<const SliceBytes*>(const std::vector<SliceBytes>&)>& wanted,
                 const Progress& progress);

    /// Empty if the file cannot be read, which is logged unless it is simply not code and need not be.
    const std::vector<SliceBytes>& slices(Node& node, bool required);
    /// The slice of this architecture, or else one that a process of it can load.
    const SliceBytes* sliceFor(Node& node, std::string_view arch);
    /// A linked image, an object file, or the members of a static library or a shared cache: those that can be read.
    const std::vector<ImagePtr>& images(Node& node, const SliceBytes& slice);

    [[nodiscard]] std::vector<const Image*> allImages() const;
    [[nodiscard]] std::vector<const Node*> allFiles() const;
    /// The files that are shorter now than when they were mapped. On macOS what is gone reads as zeros, with no signal.
    [[nodiscard]] std::vector<Problem> filesCutShort() const;
    /// The paths of the open shared caches, with those of their sub-caches.
    [[nodiscard]] std::vector<std::string> cacheFiles() const;

private:
    struct File {
        bool opened = false;
        FileContents contents;
        llvm::sys::fs::UniqueID identity{}; ///< If it is mapped.
        std::shared_ptr<const SharedCache> cache;
        std::vector<SliceBytes> slices;
        std::optional<Problem> notCode;
        std::map<const SliceBytes*, std::vector<ImagePtr>> images;
    };

    void open(const Node& node, File& file) const;
    const std::vector<ImagePtr>& read(const Node& node, File& file, const SliceBytes& slice) const;
    [[nodiscard]] std::vector<ImagePtr> readArchive(const File& file, const SliceBytes& slice,
                                                    const ImageIdentity& archive) const;
    [[nodiscard]] std::vector<ImagePtr> readCache(const File& file) const;

    std::shared_ptr<ProblemLog> log_;
    std::shared_ptr<DebugFiles> debugFiles_;
    const Node* systemRoot_;
    std::map<const Node*, File> files_;
};

/// "/usr/lib/libobjc.A.dylib" for that file under `root`.
std::string pathUnder(const Node& root, const Node& node);

} // namespace catscan
