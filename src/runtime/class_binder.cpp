#include "runtime/class_binder.h"

#include "support/format.h"

namespace catscan {

ClassBinder::ClassBinder(const ImageGraph& graph, const DyldOrder& order, const DeclaredClasses* declared,
                         ProblemLog& log)
    : graph_(graph), order_(order), declared_(declared), log_(log) {
    for (NodeId node = 0; node < graph.nodes.size(); ++node)
        for (const ImagePtr& image : graph.nodes[node].images) {
            nodes_[image.get()] = node;
            if (image->info().sharedCache)
                cachedImages_[image->info().path] = image.get();
        }
}

RuntimeClass* ClassBinder::bind(const Image& image, const ClassRef& ref) {
    return linkSuperclasses(entryFor(image, ref));
}

RuntimeClass* ClassBinder::classAt(const Image& image, std::size_t index) {
    return linkSuperclasses(listed(image, index));
}

void ClassBinder::addExternalClassesOf(const Image& image) {
    const std::vector<ImageGraph::Link>& links = graph_.nodes[nodeOf(image)].links;
    for (const ClassRef& ref : image.details()->classImports()) {
        const bool isFromUnread = ref.ordinal > 0 && ref.ordinal <= std::ssize(links) &&
                                  !graph_.nodes[links[static_cast<std::size_t>(ref.ordinal) - 1].target].isRead;
        if (isFromUnread || ref.ordinal == kFlatOrdinal)
            imported(image, ref);
    }
}

/// A loop, because a chain of superclasses can be deeper than the stack.
RuntimeClass* ClassBinder::linkSuperclasses(Entry* entry) {
    llvm::SmallVector<Entry*, 8> chain;
    Entry* top = entry;
    bool endsAtRoot = false;
    while (top != nullptr && top->state == Entry::State::New) {
        top->state = Entry::State::Linking;
        chain.push_back(top);
        endsAtRoot = top->definition->superclass.kind == ClassRef::Kind::Null;
        top = entryFor(*top->image, top->definition->superclass);
    }
    if (top != nullptr && top->state == Entry::State::Linking) {
        log_.add({.file = top->image->info().file,
                  .arch = graph_.arch,
                  .cause = fmt::format("{} is its own superclass", displayName(top->name))});
        top = external(kUnreadable, {});
    }
    const bool missing = !endsAtRoot && (top == nullptr || top->state == Entry::State::Missing);
    for (Entry* below : llvm::reverse(chain)) {
        below->superclass = top;
        below->chainIsRead = below->definition->complete && (top == nullptr || top->chainIsRead);
        below->chainIsKnown = below->definition->complete && (top == nullptr || top->chainIsKnown);
        below->state = missing ? Entry::State::Missing : Entry::State::Linked;
        top = below;
    }
    return missing ? nullptr : entry;
}

ClassBinder::Entry* ClassBinder::entryFor(const Image& image, const ClassRef& ref) {
    switch (ref.kind) {
    case ClassRef::Kind::Null: return nullptr;
    case ClassRef::Kind::Listed: return listed(image, ref.target);
    case ClassRef::Kind::Imported: return imported(image, ref);
    case ClassRef::Kind::Cached: return cached(image, ref);
    case ClassRef::Kind::Unknown: return external(ref.name, {});
    case ClassRef::Kind::Unlisted: break;
    }
    Entry*& stub = unlisted_[{&image, ref.target}];
    if (stub == nullptr) {
        stub = external(ref.name, image.info().name);
        stub->isSwiftStub = true;
    }
    return stub;
}

ClassBinder::Entry* ClassBinder::listed(const Image& image, std::size_t index) {
    std::vector<Entry*>& classes = listed_[&image];
    if (index >= classes.size())
        classes.resize(std::max(image.classCount(), index + 1));
    if (classes[index] == nullptr) {
        const Class& definition = image.classAt(index);
        classes[index] = &entries_.emplace_back(
            RuntimeClass{definition.className, image.info().name, &image, &definition}, Entry::State::New);
    }
    return classes[index];
}

ClassBinder::Entry* ClassBinder::cached(const Image& image, const ClassRef& ref) {
    const Image* owner = cachedImages_.lookup(ref.symbol);
    // An address means something only in the cache that it came from.
    if (owner == nullptr || owner->info().arch != image.info().arch)
        return externalIn(std::nullopt, ref.name);
    if (const auto index = owner->classIndexAt(ref.target))
        return listed(*owner, *index);
    return entryFor(*owner, {.name = ref.name, .target = ref.target, .kind = ClassRef::Kind::Unlisted});
}

ClassBinder::Entry* ClassBinder::external(std::string_view name, std::string_view library) {
    Entry& entry = entries_.emplace_back(RuntimeClass{name, library}, Entry::State::Linked);
    external_.push_back(&entry);
    return &entry;
}

/// Apple moves classes between libraries and re-exports them, so two images can import one system class from two
/// libraries. Other unread libraries each have classes of their own.
ClassBinder::Entry* ClassBinder::externalIn(std::optional<NodeId> library, std::string_view name) {
    const int scope = library && !graph_.nodes[*library].isSystem ? static_cast<int>(*library) : kFlatOrdinal;
    Entry* entry = externalByName_.lookup({scope, name});
    if (entry == nullptr) {
        entry = externalByName_[{scope, name}] = external(name, {});
        if (const auto* declared = declared_ != nullptr && scope == kFlatOrdinal ? declared_->find(name) : nullptr) {
            entry->declaration = {declared->framework, declared};
            entry->superclass = declaredClass(declared->api.superclass);
            entry->chainIsKnown = true;
        }
    }
    if (library && entry->imageName.empty())
        entry->imageName = graph_.nodes[*library].name;
    return entry;
}

RuntimeClass* ClassBinder::declaredClass(std::string_view name) {
    const auto* declared = declared_ != nullptr ? declared_->find(name) : nullptr;
    return declared != nullptr ? externalIn(std::nullopt, declared->className) : nullptr;
}

ClassBinder::Entry* ClassBinder::imported(const Image& image, const ClassRef& ref) {
    const NodeId self = nodeOf(image);
    std::optional<NodeId> library;
    if (ref.ordinal > 0 && ref.ordinal <= std::ssize(graph_.nodes[self].links))
        library = graph_.nodes[self].links[static_cast<std::size_t>(ref.ordinal) - 1].target;
    else if (ref.ordinal == kSelfOrdinal || (ref.ordinal == kExecutableOrdinal && !graph_.isPrediction))
        library = ref.ordinal == kSelfOrdinal ? self : 0;
    if (library && graph_.nodes[*library].isMissing)
        return nullptr;

    const std::pair<int, llvm::StringRef> key(library ? static_cast<int>(*library) : kFlatOrdinal, ref.symbol);
    if (Entry* known = imports_.lookup(key))
        return known;
    Definition found;
    try {
        found = library ? findIn(*library, ref.symbol) : findAnywhere(ref.symbol);
    } catch (const Error& error) {
        log_.add(error, image.info().file, image.info().arch);
        found.unreadLibrary = library;
    }
    if (found.image != nullptr) {
        found.ref.name = ref.name;
        return imports_[key] = entryFor(*found.image, found.ref);
    }
    if (library && !found.unreadLibrary) {
        if (ref.weak)
            return nullptr;
        log_.add({.kind = Problem::Kind::NotFound,
                  .file = image.info().path,
                  .cause = fmt::format("imports {} from {}, which does not export it; dyld would stop the launch",
                                       displayName(ref.name), graph_.nodes[*library].name)});
    }
    return imports_[key] = externalIn(found.unreadLibrary ? found.unreadLibrary : library, ref.name);
}

ClassBinder::Definition ClassBinder::findOwn(NodeId node, std::string_view symbol) {
    steps_.charge(1);
    const std::vector<ImagePtr>& images = graph_.nodes[node].images;
    if (node != 0 || !graph_.isPrediction) {
        const auto exported = images.empty() ? std::nullopt : images.front()->findExport(symbol);
        return exported ? Definition{images.front().get(), *exported} : Definition();
    }
    if (!objectExports_) {
        objectExports_.emplace();
        for (const ImagePtr& object : images)
            for (ClassExport& exported : object->details()->classExports())
                objectExports_->try_emplace(std::move(exported.symbol), Definition{object.get(), exported.target});
    }
    const auto found = objectExports_->find(symbol);
    return found == objectExports_->end() ? Definition() : found->second;
}

/// Searches a library, then those that it re-exports, depth first.
ClassBinder::Definition ClassBinder::findIn(NodeId library, std::string_view symbol) {
    Definition absent;
    llvm::SmallVector<std::pair<NodeId, std::string_view>> pending{{library, symbol}};
    llvm::SmallDenseSet<std::pair<NodeId, llvm::StringRef>, 8> seen;
    while (!pending.empty()) {
        const auto [id, name] = pending.pop_back_val();
        const ImageGraph::Node& node = graph_.nodes[id];
        if (!seen.insert({id, name}).second || node.isMissing)
            continue;
        if (!node.isRead && !absent.unreadLibrary)
            absent.unreadLibrary = id;
        const Definition own = findOwn(id, name);
        if (own.image == nullptr) {
            steps_.charge(node.links.size());
            for (const ImageGraph::Link& link : llvm::reverse(node.links))
                if (link.reexport)
                    pending.emplace_back(link.target, name);
        } else if (own.ref.kind != ClassRef::Kind::Imported) {
            return own;
        } else if (own.ref.ordinal > 0 && own.ref.ordinal <= std::ssize(node.links)) {
            pending.emplace_back(node.links[static_cast<std::size_t>(own.ref.ordinal) - 1].target,
                                 own.ref.symbol.empty() ? name : own.ref.symbol);
        }
    }
    return absent;
}

ClassBinder::Definition ClassBinder::findAnywhere(std::string_view symbol) {
    for (const NodeId node : order_.loadOrder())
        if (findOwn(node, symbol).image != nullptr)
            return findIn(node, symbol);
    return {};
}

} // namespace catscan
