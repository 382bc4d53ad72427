#include "image/image_store.h"

#include "cache/shared_cache.h"
#include "input/static_library.h"
#include "support/format.h"
#include "support/parallel.h"

#include <llvm/BinaryFormat/MachO.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>

namespace catscan {
namespace {

llvm::sys::fs::file_status statusOf(const Node& node) {
    llvm::sys::fs::file_status status;
    return llvm::sys::fs::status(node.diskPath(), status) ? llvm::sys::fs::file_status() : status;
}

} // namespace

std::string pathUnder(const Node& root, const Node& node) {
    return &node == &root || node.parent == nullptr ? "" : pathUnder(root, *node.parent) + '/' + node.name;
}

void ImageStore::open(const Node& node, File& file) const {
    if (std::exchange(file.opened, true))
        return;
    try {
        file.contents = node.contents();
        if (file.contents.isMapped)
            file.identity = statusOf(node).getUniqueID();
        if (isSharedCache(file.contents.bytes.view())) {
            if (node.inArchive())
                throw Error("is a dyld shared cache in an archive; unpack it first");
            file.cache = SharedCache::open(node.path());
            file.slices = {{.arch = file.cache->arch(), .isSharedCache = true}};
            return;
        }
        std::vector<SliceBytes> slices = slicesOf(file.contents.bytes);
        if (!slices.front().damage)
            requireLoadable(slices.front().fileType);
        file.slices = std::move(slices);
    } catch (const NotCode& error) {
        file.notCode = error.problem();
    } catch (const Error& error) {
        Problem problem = error.problem();
        if (!isSharedCache(file.contents.bytes.view()) || problem.file.empty()) // It may be about a sub-cache.
            problem.file = node.path();
        log_->add(std::move(problem));
    }
}

std::vector<ImagePtr> ImageStore::readArchive(const File& file, const SliceBytes& slice,
                                              const ImageIdentity& archive) const {
    std::vector<ArchiveMember> members;
    try {
        appendMembers(slice.bytes, members);
    } catch (const Error& error) {
        log_->add(error, archive.path, slice.arch);
    }
    return parallelCollect<ImagePtr>(members.size(), 32, [&](std::size_t index, std::vector<ImagePtr>& images) {
        const ArchiveMember& member = members[index];
        const std::string suffix = fmt::format("({})", member.name);
        try {
            ImagePtr image = readImage(file.contents, member.bytes,
                                       {archive.name + suffix, archive.path + suffix, slice.arch}, nullptr);
            const std::string arch = slicesOf(member.bytes).front().arch;
            if (image->info().kind != ImageKind::Object || !isSameFamily(arch, slice.arch))
                throw Error(fmt::format("is not an object file for {}, so a linker would not take it", slice.arch));
            images.push_back(std::move(image));
        } catch (const NotCode& error) {
            // Libraries carry other files too, such as Rust metadata.
            if (mayHoldCode(member.bytes.view()))
                log_->add(Error("is not a thin object file, as a member of a static library must be; not read"),
                          archive.path + suffix, slice.arch);
            else if (member.name.ends_with(".o"))
                log_->add(error, archive.path + suffix, slice.arch);
        } catch (const Error& error) {
            log_->add(error, archive.path + suffix, slice.arch);
        }
    });
}

std::vector<ImagePtr> ImageStore::readCache(const File& file) const {
    const std::vector<CachedImage>& cached = file.cache->images();
    return parallelCollect<ImagePtr>(cached.size(), 32, [&](std::size_t index, std::vector<ImagePtr>& images) {
        log_->attempt([&] { images.push_back(readImage(file.cache, cached[index])); });
    });
}

const std::vector<ImagePtr>& ImageStore::read(const Node& node, File& file, const SliceBytes& slice) const {
    const auto [place, isNew] = file.images.try_emplace(&slice);
    if (!isNew)
        return place->second;
    const ImageIdentity identity{node.name, node.path(), slice.arch,
                                 systemRoot_ != nullptr ? std::optional(pathUnder(*systemRoot_, node)) : std::nullopt};
    try {
        if (slice.damage)
            throw Error(*slice.damage);
        if (slice.isSharedCache)
            place->second = readCache(file);
        else if (slice.isArchive)
            place->second = readArchive(file, slice, identity);
        else
            place->second = {readImage(file.contents, slice.bytes, identity, debugFiles_)};
    } catch (const Error& error) {
        log_->add(error, node.path(), slice.arch);
    }
    return place->second;
}

void ImageStore::preload(const std::vector<Node*>& nodes,
                         const std::function<std::vector<const SliceBytes*>(const std::vector<SliceBytes>&)>& wanted,
                         const Progress& progress) {
    std::vector<std::pair<const Node*, File*>> work;
    for (const Node* node : nodes)
        if (const auto [place, isNew] = files_.try_emplace(node); isNew)
            work.emplace_back(node, &place->second);
    // The largest first, so that no thread is left inflating it alone at the end.
    std::ranges::stable_sort(work, std::greater(), [](const auto& item) { return item.first->inflatedSize(); });
    parallelFor(work.size(), 1, [&](std::size_t index) {
        const auto [node, file] = work[index];
        if (progress)
            progress(fmt::format("reading {} ({} of {})", node->name, index + 1, work.size()));
        open(*node, *file);
        for (const SliceBytes* slice : wanted(file->slices))
            read(*node, *file, *slice);
    });
}

const std::vector<SliceBytes>& ImageStore::slices(Node& node, bool required) {
    File& file = files_[&node];
    open(node, file);
    if (required && file.notCode)
        log_->add(Error(*file.notCode), node.path());
    return file.slices;
}

const SliceBytes* ImageStore::sliceFor(Node& node, std::string_view arch) {
    const std::vector<SliceBytes>& all = slices(node, true);
    auto found = std::ranges::find(all, arch, &SliceBytes::arch);
    if (found == all.end())
        found = std::ranges::find_if(all, [&](const SliceBytes& slice) { return isSameFamily(slice.arch, arch); });
    return found == all.end() ? nullptr : &*found;
}

const std::vector<ImagePtr>& ImageStore::images(Node& node, const SliceBytes& slice) {
    return read(node, files_.at(&node), slice);
}

std::vector<const Image*> ImageStore::allImages() const {
    std::vector<const Image*> all;
    for (const auto& [node, file] : files_)
        for (const auto& [slice, images] : file.images)
            for (const ImagePtr& image : images)
                all.push_back(image.get());
    return all;
}

std::vector<const Node*> ImageStore::allFiles() const {
    std::vector<const Node*> all;
    all.reserve(files_.size());
    for (const auto& [node, file] : files_)
        all.push_back(node);
    return all;
}

std::vector<Problem> ImageStore::filesCutShort() const {
    std::vector<Problem> problems;
    for (const auto& [node, file] : files_) {
        if (!file.contents.isMapped)
            continue;
        // A file that was removed or replaced stays whole for its reader.
        if (const auto now = statusOf(*node);
            exists(now) && now.getUniqueID() == file.identity && now.getSize() < file.contents.bytes.size())
            problems.push_back({.file = node->path(), .cause = kCutShort});
    }
    return problems;
}

std::vector<std::string> ImageStore::cacheFiles() const {
    std::vector<std::string> paths;
    for (const auto& [node, file] : files_)
        if (file.cache)
            std::ranges::copy(file.cache->filePaths(), std::back_inserter(paths));
    return paths;
}

} // namespace catscan
