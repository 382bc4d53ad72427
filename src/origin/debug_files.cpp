#include "origin/debug_files.h"

#include "input/slices.h"
#include "support/format.h"

#include <algorithm>
#include <filesystem>

namespace catscan {

void DebugFiles::addBundles(Node& folder, const Node* given, unsigned depth) {
    if (!folder.hasExtension(".dSYM") || folder.parent == nullptr) {
        for (Node* entry : tree_->list(folder))
            if (entry->kind == Node::Kind::Folder && depth > 0 && entry->name != "__MACOSX")
                addBundles(*entry, given, depth - 1);
        return;
    }
    Node* dwarf = tree_->resolve(folder, "Contents/Resources/DWARF", &folder).node;
    if (dwarf == nullptr || dwarf->kind != Node::Kind::Folder)
        return;
    for (Node* file : tree_->list(*dwarf))
        if (file->kind == Node::Kind::File && !file->name.starts_with('.'))
            candidates_.push_back({file, given});
}

void DebugFiles::addGivenDsym(Node& given) {
    const std::size_t first = candidates_.size();
    if (given.kind == Node::Kind::Folder)
        addBundles(given, &given, 3);
    else if (isZip(given.head()))
        addBundles(tree_->mount(given), &given, 3);
    else
        candidates_.push_back({&given, &given});
    if (first == candidates_.size())
        throw Error(given.path(), "holds no dSYM");
    for (std::size_t index = first; index < candidates_.size(); ++index)
        open(candidates_[index]);
}

void DebugFiles::addFoundDsym(Node& bundle) {
    try {
        addBundles(bundle, nullptr, 0);
    } catch (const Error& error) {
        log_->add(Problem::Kind::Warning, bundle.path(), error.problem().cause);
    }
}

void DebugFiles::addDsymsBeside(Node& input) {
    // Listing a large folder would cost more than the analysis, so only the names that Xcode and dsymutil give are
    // tried.
    std::error_code ignored;
    unsigned levels = 0;
    for (const Node* node = &input; node->parent != nullptr && levels < 5; node = node->parent, ++levels) {
        if (node != &input && node->name.find('.') == std::string::npos)
            continue; // Not a bundle around the input.
        const std::string folder = node->parent->diskPath() + '/';
        for (const char* place : {"", "dSYMs/", "../../dSYMs/"})
            if (const std::string path = folder + place + node->name + ".dSYM";
                std::filesystem::is_directory(std::filesystem::symlink_status(path, ignored)))
                addFoundDsym(tree_->grant(std::filesystem::path(path).lexically_normal()));
    }
}

void DebugFiles::open(Candidate& candidate) {
    if (std::exchange(candidate.opened, true))
        return;
    try {
        const FileContents contents = candidate.file->contents();
        for (const SliceBytes& slice : slicesOf(contents.bytes)) {
            if (slice.damage)
                throw Error(*slice.damage);
            if (slice.isArchive)
                throw Error("is a static library, not a dSYM");
            const std::string uuid = LoadCommands(slice.bytes).info.uuid;
            dsyms_.try_emplace(uuid, contents, slice.bytes);
            if (candidate.given != nullptr)
                givenUuids_[candidate.given].insert(uuid);
        }
    } catch (const Error& error) {
        Problem problem = error.problem();
        problem.file = candidate.file->path();
        // The user did not ask for one that was merely found, and the results are whole without it.
        problem.kind = candidate.given != nullptr ? Problem::Kind::Unreadable : Problem::Kind::Warning;
        log_->add(std::move(problem));
    }
}

std::vector<const Node*> DebugFiles::dsymFiles() const {
    const auto files = candidates_ | std::views::transform(&Candidate::file);
    return {files.begin(), files.end()};
}

const Dsym* DebugFiles::dsymFor(const ImageInfo& image) {
    if (image.uuid.empty())
        return nullptr;
    const std::scoped_lock lock(mutex_);
    // Matching a renamed dSYM means opening them all, which in a zip would inflate them all.
    for (const bool sameName : {true, false})
        for (Candidate& candidate : candidates_)
            if (!dsyms_.contains(image.uuid) &&
                (sameName ? candidate.file->name == image.name : !candidate.file->inArchive()))
                open(candidate);
    const auto found = dsyms_.find(image.uuid);
    return found == dsyms_.end() ? nullptr : &found->second;
}

void DebugFiles::addLinkMap(const std::string& path, const std::set<std::string>& inputNames,
                            const std::string& fallbackImage) {
    LinkMap map(path);
    const std::string written(map.imageName());
    maps_.push_back({std::move(map), inputNames.contains(written) ? written : fallbackImage});
}

const LinkMap* DebugFiles::linkMapFor(const ImageInfo& image) {
    const std::scoped_lock lock(mutex_);
    for (GivenMap& given : maps_)
        if (given.imageName == image.name && (given.map.arch().empty() || given.map.arch() == image.arch)) {
            given.used = true;
            return &given.map;
        }
    return nullptr;
}

std::vector<Problem> DebugFiles::unused(const std::vector<const Image*>& images) {
    ProblemLog log;
    const std::scoped_lock lock(mutex_);
    for (const auto& given : givenUuids_)
        if (std::ranges::none_of(images, [&](const Image* image) { return given.second.contains(image->info().uuid); }))
            log.add(Problem::Kind::Warning, given.first->path(),
                    "this dSYM's UUID matches no image that was read; not used");
    for (const GivenMap& given : maps_)
        if (!given.used)
            log.add(Problem::Kind::Warning, given.map.path(),
                    fmt::format("this link map is for {} ({}), which matches no image that was read; not used",
                                given.map.imageName(), given.map.arch()));
    return log.problems();
}

} // namespace catscan
