// Finds a process's libraries as dyld does. An image's libraries are all looked for before any of theirs, and the
// search then descends into each in turn. A name that starts with @rpath is tried against the rpaths of the images that
// the search has descended through, innermost first. A library that is not found stays in the graph as an unread node.
#include "loader/graph_builder.h"

#include "support/format.h"
#include "support/limits.h"
#include "system/os_table.h"

#include <catscan/filter.h>

#include <llvm/ADT/StringRef.h>
#include <llvm/BinaryFormat/MachO.h>

#include <algorithm>
#include <filesystem>

namespace catscan {
namespace {

using llvm::StringRef;

/// `Foo.framework/Versions/A/Foo` for a framework, and otherwise the file name.
std::string_view tailOf(std::string_view installName) {
    const std::size_t framework = installName.rfind(".framework/");
    return installName.substr(installName.rfind('/', framework) + 1);
}

std::size_t sharedFolders(const Node* a, const Node& b) {
    while (a != nullptr && !b.isUnder(a))
        a = a->parent;
    std::size_t depth = 0;
    for (; a != nullptr; a = a->parent)
        ++depth;
    return depth;
}

} // namespace

GraphBuilder::GraphBuilder(LibrarySources& sources, std::string arch) : sources_(sources) {
    graph_.arch = std::move(arch);
    graph_.hasSystem = sources.system != nullptr;
    graph_.roots.push_back(0);
}

NodeId GraphBuilder::addNode(ImageGraph::Node node, Place place) {
    if (graph_.nodes.size() >= limits::kImagesInProcess)
        throw Error("its process " + limits::over(limits::kImagesInProcess, "images"));
    graph_.nodes.push_back(std::move(node));
    places_.push_back(place);
    return static_cast<NodeId>(graph_.nodes.size() - 1);
}

NodeId GraphBuilder::addImage(const ImagePtr& image, Place place) {
    if (const auto known = byImage_.find(image.get()); known != byImage_.end())
        return known->second;
    const ImageInfo& info = image->info();
    const NodeId node = addNode({.images = {image},
                                 .name = info.name,
                                 .installName = std::string(info.installName),
                                 .isRead = true,
                                 .isSystem = info.isSystem},
                                place);
    byImage_[image.get()] = node;
    // Any other name with an @ means another file to each image that uses it.
    if (!info.installName.empty() && (!info.installName.starts_with('@') || info.installName.starts_with("@rpath/")))
        byInstallName_.try_emplace(std::string(info.installName), node);
    files_.insert(place.file);
    return node;
}

NodeId GraphBuilder::addUnread(std::string_view installName, bool missing) {
    const std::pair key(std::string(installName), missing);
    if (const auto known = unread_.find(key); known != unread_.end())
        return known->second;
    return unread_[key] = addNode({.name = std::string(leafName(installName)),
                                   .installName = key.first,
                                   .isMissing = missing,
                                   .isSystem = isSystemPath(installName)},
                                  {});
}

void GraphBuilder::startExecutable(const FoundFile& executable, const ImagePtr& image) {
    graph_.name = image->info().name;
    graph_.target = image->info().target;
    graph_.platform = graph_.target.platformName();
    mustBeWhole_ = sources_.options.requiresEmbedded &&
                   (executable.bundle != nullptr ||
                    (executable.reach != nullptr && executable.file->parent->hasExtension(".app")));
    resolveLinks(addImage(image, {executable.file, executable.reach}), std::nullopt);
    mustBeWhole_ = false;
    addLazyLibraries();
}

void GraphBuilder::startPrediction(const std::vector<const FoundFile*>& files) {
    graph_.isPrediction = true;
    addNode({.name = "the app", .isRead = true}, {});
    std::vector<std::string_view> names;
    for (const FoundFile* found : files) {
        const SliceBytes* slice = sources_.store.sliceFor(*found->file, graph_.arch);
        if (slice == nullptr || !files_.insert(found->file).second)
            continue;
        names.push_back(found->file->name);
        for (const ImagePtr& image : sources_.store.images(*found->file, *slice)) {
            // The app can run only where everything that it links can.
            const Target& target = image->info().target;
            if (graph_.target.platform == Platform::Unknown ||
                (target.platform == graph_.target.platform && target.minimum > graph_.target.minimum))
                graph_.target = target;
            if (image->info().kind == ImageKind::Object) {
                graph_.nodes[0].images.push_back(image);
            } else {
                const NodeId library = addImage(image, {found->file, found->reach});
                graph_.nodes[0].links.push_back({library});
            }
        }
    }
    graph_.name =
        names.size() > 3 ? fmt::format("{} + {} more", names.front(), names.size() - 1) : joined(names, " + ");
    graph_.platform = files.front()->platform.empty() ? graph_.target.platformName() : files.front()->platform;
    linkSystemForObjects();
    places_[0].linksResolved = true;
    for (const ImageGraph::Link& link : std::vector(graph_.nodes[0].links))
        resolveLinks(link.target, 0);
    addLazyLibraries();
}

/// Object files have no load commands, so they get the libraries that every app links, and those they ask for.
void GraphBuilder::linkSystemForObjects() {
    if (sources_.system == nullptr || graph_.nodes[0].images.empty())
        return;
    std::set<std::string_view> frameworks{"Foundation", "CoreFoundation", "UIKit", "AppKit"};
    for (const ImagePtr& object : graph_.nodes[0].images)
        frameworks.insert(object->info().autolinkedFrameworks.begin(), object->info().autolinkedFrameworks.end());
    std::vector<std::string> paths{"/usr/lib/libobjc.A.dylib"};
    for (const std::string_view name : frameworks)
        paths.push_back(fmt::format("/System/Library/Frameworks/{0}.framework/{0}", name));
    for (const std::string& path : paths) {
        Search search{0};
        trySystem(path, search);
        if (search.found)
            graph_.nodes[0].links.push_back({*search.found});
    }
}

void GraphBuilder::dlopen(const FoundFile& file) {
    Search search{0};
    tryFile(*file.file, file.reach != nullptr ? file.reach : places_[0].reach, search);
    if (!search.found) {
        sources_.log.add(Problem::Kind::Warning, file.file->path(),
                         fmt::format("is not opened into {}{}", graph_.name, search.note));
        return;
    }
    graph_.roots.push_back(*search.found);
    resolveLinks(*search.found, 0);
}

void GraphBuilder::resolveLinks(NodeId node, std::optional<NodeId> descendedFrom) {
    if (std::exchange(places_[node].linksResolved, true) || !graph_.nodes[node].isRead)
        return;
    places_[node].descendedFrom = descendedFrom;
    std::vector<ImageGraph::Link> links;
    for (const Library& library : graph_.nodes[node].images.front()->info().libraries)
        links.push_back({findLibrary(library, node), library.reexport, library.upward, library.delayInit});
    graph_.nodes[node].links = links;
    for (const ImageGraph::Link& link : links)
        resolveLinks(link.target, node);
}

/// No link leads to these, so they stay unloaded unless something opens them.
void GraphBuilder::addLazyLibraries() {
    for (NodeId node = 0; node < graph_.nodes.size(); ++node) {
        if (graph_.nodes[node].images.size() != 1 || graph_.nodes[node].isSystem)
            continue;
        const ImagePtr image = graph_.nodes[node].images.front();
        for (const std::string_view name : image->info().lazyLibraries)
            resolveLinks(lazy_.emplace_back(findLibrary({.installName = name, .weak = true}, node)), node);
    }
}

void GraphBuilder::openDelayed() {
    std::set<NodeId> delayed(lazy_.begin(), lazy_.end());
    for (const ImageGraph::Node& node : graph_.nodes)
        for (const ImageGraph::Link& link : node.links)
            if (link.delayInit)
                delayed.insert(link.target);
    for (const NodeId node : delayed)
        if (graph_.nodes[node].isRead && !graph_.nodes[node].isSystem) {
            graph_.roots.push_back(node);
            graph_.openedDelayed.push_back(graph_.nodes[node].name);
        }
}

bool GraphBuilder::supplies(std::string_view installName) const {
    return byInstallName_.contains(installName);
}

NodeId GraphBuilder::findLibrary(const Library& library, NodeId from) {
    if (const auto loaded = byInstallName_.find(library.installName); loaded != byInstallName_.end())
        return loaded->second;
    Search search{from};
    StringRef name = library.installName;
    if (name.consume_front("@rpath/")) {
        for (std::optional<NodeId> owner = from; owner && !search.found; owner = places_[*owner].descendedFrom)
            if (*owner != 0 || !graph_.isPrediction)
                for (const std::string_view rpath : graph_.nodes[*owner].images.front()->info().rpaths)
                    tryPath(fmt::format("{}/{}", rpath, std::string_view(name)), *owner, search);
    } else {
        tryPath(name.str(), from, search);
    }
    tryOutsideDyld(library.installName, search);
    if (search.found) {
        if (library.installName.starts_with("@rpath/") && graph_.nodes[*search.found].isSystem)
            byInstallName_.try_emplace(std::string(library.installName), *search.found);
        return *search.found;
    }

    const bool missing =
        library.weak && !graph_.isPrediction && !search.unknowable && !library.installName.starts_with('/');
    const NodeId node = addUnread(library.installName, missing);
    if (!missing && !graph_.nodes[node].isSystem && !graph_.nodes[from].isSystem)
        reportNotFound(library, from, search);
    return node;
}

void GraphBuilder::reportNotFound(const Library& library, NodeId from, const Search& search) {
    const std::string_view name = library.installName;
    const Filter provided{.images = sources_.options.provided};
    const bool isProvided =
        !provided.images.empty() && (provided.passesImage(leafName(name)) || provided.passesImage(name));
    const bool isRequired = mustBeWhole_ && !library.weak && name.starts_with('@') && !isProvided;
    if (!reported_.emplace(name, isRequired).second)
        return;
    std::string cause = fmt::format("links {}, which was not found{}", name, search.note);
    if (isRequired)
        cause += fmt::format(", so {} could not launch. Give --search-path if it is elsewhere, or --provided {} if the "
                             "environment supplies it",
                             graph_.name, shellQuoted(leafName(name)));
    notFound_.push_back({.kind = isRequired ? Problem::Kind::Unreadable : Problem::Kind::NotFound,
                         .file = graph_.nodes[from].images.front()->info().path,
                         .cause = std::move(cause)});
}

void GraphBuilder::tryPath(const std::string& path, NodeId owner, Search& search) {
    if (search.found)
        return;
    if ((pathsTried_ += 1 + path.size() / limits::kPathBytes) > limits::kLibraryPaths)
        throw Error("finding its libraries " + limits::over(limits::kLibraryPaths, "paths to try"));
    StringRef rest = path;
    if (rest.starts_with("/")) {
        trySystem(path, search);
        // A build folder's own absolute paths, as CMake writes them.
        if (Node* file = places_[search.from].file; !search.found && file != nullptr && !isSystemPath(path)) {
            const bool unknowable = search.unknowable;
            tryUnder(*file->parent, path, search);
            search.unknowable = unknowable;
        }
        return;
    }
    if (rest.consume_front("@executable_path"))
        owner = 0;
    else
        rest.consume_front("@loader_path");
    if (places_[owner].file != nullptr)
        tryUnder(*places_[owner].file->parent, rest.ltrim('/'), search);
    else if (graph_.nodes[owner].isSystem)
        trySystem(fmt::format("{}/../{}", graph_.nodes[owner].images.front()->info().path, std::string_view(rest)),
                  search);
    else
        search.unknowable = true;
}

void GraphBuilder::tryUnder(Node& folder, std::string_view path, Search& search) {
    if (search.found)
        return;
    const Node* reach = places_[search.from].reach;
    try {
        const Resolution resolution = sources_.tree.resolve(folder, path, reach);
        search.unknowable |= resolution.outside;
        if (resolution.node != nullptr && resolution.node->kind == Node::Kind::File)
            tryFile(*resolution.node, reach, search);
    } catch (const Error& error) {
        search.unknowable = true;
        search.note = fmt::format(" ({})", error.what());
    }
}

void GraphBuilder::tryFile(Node& file, const Node* reach, Search& search) {
    const SliceBytes* slice = sources_.store.sliceFor(file, graph_.arch);
    if (slice == nullptr && !sources_.store.slices(file, true).empty()) {
        search.note = fmt::format(" ({} has no {} slice)", file.name, graph_.arch);
    } else if (slice != nullptr && !slice->damage &&
               (slice->fileType == llvm::MachO::MH_OBJECT || slice->isSharedCache)) {
        search.note = fmt::format(" ({} is not a dynamic library)", file.name);
    } else if (slice == nullptr || sources_.store.images(file, *slice).empty()) {
        files_.insert(&file); // The store has reported why it cannot be read.
        search.found = addUnread(file.path(), false);
        graph_.nodes[*search.found].isSystem = false;
        graph_.hasUnreadable = true;
    } else {
        search.found = addImage(sources_.store.images(file, *slice).front(), {&file, reach});
    }
}

void GraphBuilder::trySystem(const std::string& path, Search& search) {
    const std::string normal = std::filesystem::path(path).lexically_normal();
    if (sources_.system != nullptr) {
        if (const ImagePtr image = sources_.system->find(normal, graph_.arch, graph_.target))
            search.found = addImage(image, {});
    } else if (!normal.starts_with("/usr/lib/swift/")) {
        search.unknowable = true;
    } else if (suppliesSwiftLibrary(release(), leafName(normal))) {
        search.found = addUnread(normal, false);
    }
}

OSRelease GraphBuilder::release() const {
    return sources_.options.os.empty() ? newestRelease(graph_.target, graph_.arch)
                                       : parseRelease(sources_.options.os, graph_.target.simulator);
}

/// Places that dyld would not look, but that the user pointed at or that the app to come would supply.
void GraphBuilder::tryOutsideDyld(std::string_view installName, Search& search) {
    const bool unknowable = search.unknowable;
    const auto [first, last] = sources_.byInstallName.equal_range(installName);
    const FoundFile* nearest = nullptr;
    for (const FoundFile* candidate : std::ranges::subrange(first, last) | std::views::values) {
        const Node* here = places_[search.from].file;
        const bool isForOtherPlatform = sources_.options.platform == "all" && !candidate->platform.empty() &&
                                        candidate->platform != graph_.platform;
        if ((candidate->named || graph_.isPrediction) && !isForOtherPlatform &&
            sources_.store.sliceFor(*candidate->file, graph_.arch) != nullptr &&
            (nearest == nullptr || sharedFolders(here, *candidate->file) > sharedFolders(here, *nearest->file)))
            nearest = candidate;
    }
    if (nearest != nullptr && !search.found)
        tryFile(*nearest->file, nearest->reach, search);
    if (!isSystemPath(installName) || installName.starts_with('@'))
        for (Node* folder : sources_.searchPaths)
            for (const char* place : {"", "Frameworks/", "Contents/Frameworks/"})
                tryUnder(*folder, place + std::string(tailOf(installName)), search);
    search.unknowable = unknowable;
}

ImageGraph GraphBuilder::finish() {
    for (Problem& problem : notFound_)
        sources_.log.add(std::move(problem));
    if (sources_.system != nullptr &&
        std::ranges::none_of(graph_.nodes, [](const ImageGraph::Node& node) { return node.isSystem && node.isRead; }))
        sources_.log.add(Problem::Kind::Unreadable, sources_.options.system,
                         fmt::format("has none of the libraries that {} links, for {}", graph_.name, graph_.arch));
    return std::move(graph_);
}

} // namespace catscan
