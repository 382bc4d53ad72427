#include "loader/catalog.h"

#include "support/format.h"
#include "system/os_table.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <filesystem>

namespace catscan {

Catalog::Catalog(const std::vector<std::string>& paths, Options options) : options_(std::move(options)) {
    const bool oneArch = !options_.arch.empty() && options_.arch != "all";
    if (oneArch && archRank(options_.arch) == knownArchs().size())
        throw Error(fmt::format("--arch {} is not an architecture; give all, or one of {}", options_.arch,
                                joined(knownArchs())));
    choice_ = {options_.platform.empty() || options_.platform == "all" ? options_.platform
                                                                       : parsePlatformName(options_.platform),
               oneArch ? options_.arch : "",
               options_.os.empty() ? "" : Target{parseRelease(options_.os, false).platform}.platformName()};

    for (const std::string& path : options_.searchPaths) {
        sources_.searchPaths.push_back(&tree_->grant(path));
        if (sources_.searchPaths.back()->kind != Node::Kind::Folder)
            throw Error(path, "is not a folder, which --search-path takes");
    }
    if (!options_.system.empty()) {
        system_ = openSystemRoot(options_.system, log_);
        sources_.system = system_.get();
    }

    // Every input is granted before any is scanned, because one may hold a symlink into another.
    std::vector<std::pair<std::string, Node*>> inputs;
    for (const std::string& path : paths)
        log_->attempt([&] {
            Node* node = &tree_->grant(path);
            if (std::ranges::count(inputs | std::views::values, node) == 0)
                inputs.emplace_back(path, node);
        });
    std::vector<std::size_t> ends;
    std::set<const Node*> seen;
    for (const auto& [path, node] : inputs) {
        for (const FoundFile& found : scan(*node))
            if (seen.insert(found.file).second)
                files_.push_back(found);
        ends.push_back(files_.size());
    }
    for (const std::string& path : options_.dlopen)
        addOpened(path);
    addDebugFiles();

    std::vector<Node*> nodes;
    nodes.reserve(files_.size());
    for (const FoundFile& found : files_)
        nodes.push_back(found.file);
    store_.preload(nodes, [&](const std::vector<SliceBytes>& slices) { return choose(slices); }, options_.progress);
    for (std::size_t index = 0, begin = 0; index < inputs.size(); begin = ends[index++])
        if (ends[index] > begin || std::ranges::none_of(files_, [&](const FoundFile& found) {
                return found.file->isUnder(inputs[index].second);
            }))
            checkInput(inputs[index].first, std::span(files_).subspan(begin, ends[index] - begin));
}

std::vector<FoundFile> Catalog::scan(Node& input) {
    Scan found = scanInput(*tree_, input, choice_, options_.skipsIpasInFolders, *log_);
    if (input.kind == Node::Kind::File)
        inputFiles_.push_back(input.diskPath());
    for (Node* dsym : found.dsyms)
        debugFiles_->addFoundDsym(*dsym);
    debugFiles_->addDsymsBeside(input);
    return std::move(found.files);
}

/// A path on disk, or else one inside the bundle that is being analysed, which may be in a zip.
void Catalog::addOpened(const std::string& path) {
    std::error_code ignored;
    Node* node = nullptr;
    if (!std::filesystem::exists(path, ignored))
        for (const FoundFile& found : files_)
            if (node == nullptr && !found.isEmbedded())
                node = tree_->resolve(found.bundle != nullptr ? *found.bundle : *found.file->parent, path, found.reach)
                           .node;
    const std::vector<FoundFile> found = scan(node != nullptr ? *node : tree_->grant(path));
    if (found.empty() || !found.front().named)
        throw Error(path, "is not a library or a bundle with code, which --dlopen takes");
    opened_.push_back(found.front());
}

void Catalog::addDebugFiles() {
    for (const std::string& path : options_.dsyms)
        try {
            debugFiles_->addGivenDsym(tree_->grant(path));
        } catch (const Error& error) {
            log_->add(error, path);
        }
    if (options_.linkMaps.empty())
        return;
    std::set<std::string> names;
    for (const FoundFile& found : files_)
        names.insert(found.file->name);
    const auto main = std::ranges::find_if(files_, &FoundFile::named);
    for (const std::string& path : options_.linkMaps)
        log_->attempt([&] { debugFiles_->addLinkMap(path, names, main == files_.end() ? "" : main->file->name); });
}

/// An input that gives nothing must say why, or an empty result would look like a clean one.
void Catalog::checkInput(const std::string& path, std::span<const FoundFile> files) {
    bool anyChosen = false;
    std::vector<Problem> skipped;
    for (const FoundFile& found : files) {
        const std::vector<SliceBytes>& slices = store_.slices(*found.file, found.required);
        anyChosen |= !choose(slices).empty();
        if (slices.empty() || !choose(slices).empty())
            continue;
        skipped.push_back({.kind = found.named ? Problem::Kind::Unreadable : Problem::Kind::Warning,
                           .file = found.file->path(),
                           .cause = fmt::format("has no {} slice, only {}", options_.arch,
                                                joined(slices | std::views::transform(&SliceBytes::arch)))});
    }
    for (Problem& problem : skipped) {
        if (!anyChosen)
            problem.kind = Problem::Kind::Unreadable;
        log_->add(std::move(problem));
    }
    const auto explains = [&](const Problem& problem) {
        return problem.kind == Problem::Kind::Unreadable && problem.file.starts_with(llvm::StringRef(path).rtrim('/'));
    };
    if (!anyChosen && !options_.skipsIpasInFolders && std::ranges::none_of(log_->problems(), explains))
        log_->add(Problem::Kind::Unreadable, path, "holds no Mach-O code");
}

std::vector<const SliceBytes*> Catalog::choose(const std::vector<SliceBytes>& slices) const {
    std::vector<const SliceBytes*> chosen;
    for (const SliceBytes& slice : slices)
        if (options_.arch.empty() ? chosen.empty() : options_.arch == "all" || options_.arch == slice.arch)
            chosen.push_back(&slice);
    return chosen;
}

std::vector<const SliceBytes*> Catalog::chosenSlices(const FoundFile& file) {
    return choose(store_.slices(*file.file, file.required));
}

std::vector<ImagePtr> Catalog::images() {
    std::vector<ImagePtr> all;
    for (const FoundFile& found : files_)
        for (const SliceBytes* slice : chosenSlices(found))
            std::ranges::copy(store_.images(*found.file, *slice), std::back_inserter(all));
    return all;
}

std::vector<Problem> Catalog::problems() const {
    std::vector<const Image*> images = store_.allImages();
    std::vector<Problem> all = debugFiles_->unused(images);
    std::ranges::move(log_->problems(), std::back_inserter(all));
    std::ranges::move(store_.filesCutShort(), std::back_inserter(all));
    if (system_)
        std::ranges::copy(system_->images(), std::back_inserter(images));
    for (const Image* image : images)
        std::ranges::move(image->problems(), std::back_inserter(all));
    return all;
}

std::vector<std::string> Catalog::openedFiles() const {
    std::vector<std::string> paths = inputFiles_;
    std::ranges::copy(store_.cacheFiles(), std::back_inserter(paths));
    for (const std::vector<const Node*>& files : {store_.allFiles(), debugFiles_->dsymFiles()})
        for (const Node* file : files)
            if (!file->inArchive())
                paths.push_back(file->diskPath());
    return paths;
}

} // namespace catscan
