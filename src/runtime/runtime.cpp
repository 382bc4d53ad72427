#include "runtime/runtime.h"

#include "support/parallel.h"

#include <catscan/inputs.h>

#include <algorithm>

namespace catscan {

namespace {

using ClassPlace = std::pair<const Image*, std::size_t>;

/// Binding is serial, so the classes that it will need are read before it on every core, each with its superclass.
void readAhead(const std::vector<ClassPlace>& places) {
    parallelFor(places.size(), 512, [&](std::size_t at) {
        const auto [image, index] = places[at];
        if (const ClassRef& superclass = image->classAt(index).superclass; superclass.kind == ClassRef::Kind::Listed)
            static_cast<void>(image->classAt(superclass.target));
    });
}

} // namespace

Runtime::Runtime(ImageGraph imageGraph, const OSRelease& release)
    : graph(std::move(imageGraph)), os(release), order(graph, os),
      declared(graph.hasSystem ? nullptr : std::make_unique<DeclaredClasses>(os)), dispatch(declared.get()),
      binder_(graph, order, declared.get(), log), firstLinkers_(graph.nodes.size()) {
    mapImages();
    for (const Image* image : imagesInLoadOrder())
        if (!image->info().isSystem)
            binder_.addExternalClassesOf(*image);
    lacksLibrary_ = std::ranges::any_of(
        graph.nodes, [](const ImageGraph::Node& node) { return !node.isRead && !node.isSystem && !node.isMissing; });
    for (const NodeId node : llvm::reverse(order.loadOrder()))
        for (const ImageGraph::Link& link : graph.nodes[node].links)
            firstLinkers_[link.target] = node;
}

/// map_images and load_categories_nolock. Headers are registered from the end of dyld's array to its start, so the
/// image that dyld lists first attaches its categories last.
void Runtime::mapImages() {
    for (const Batch& batch : order.batches()) {
        const std::size_t first = headers_.size();
        for (const NodeId node : llvm::reverse(batch.priority))
            for (const ImagePtr& image : graph.nodes[node].images) {
                hasSystemImages_ |= image->info().isSystem;
                if (image->info().hasObjC)
                    headers_.push_back(image.get());
            }
        loadCategories(std::span(headers_).subspan(first));
    }
}

void Runtime::loadCategories(std::span<const Image* const> headers) {
    std::vector<ClassPlace> extended;
    for (const Image* image : headers)
        for (const Category& category : image->categories())
            if (category.cls.kind == ClassRef::Kind::Listed && !image->info().isSystem)
                extended.emplace_back(image, category.cls.target);
    readAhead(extended);

    // What the shared cache has attached is there before the runtime attaches anything.
    for (const Image* image : headers)
        for (const Category& category : image->categories())
            if (category.preattached)
                attach(*image, category);
    for (const Image* image : headers)
        for (const Category& category : image->categories())
            if (!category.preattached && (!category.inCatlist2 || os.readsCatlist2))
                attach(*image, category);
}

void Runtime::attach(const Image& image, const Category& category) {
    RuntimeClass* cls = binder_.bind(image, category.cls);
    if (cls == nullptr)
        return;
    // Attaching at run time copies the class's lists, so a cached image that is opened later goes in front of them.
    const bool listsAreCopied = cls->categories.size() > cls->preattachedCount;
    if (category.preattached && !listsAreCopied) {
        ++cls->preattachedCount;
        preattached_.insert(&category);
    }
    cls->categories.push_back({&image, &category});
    cls->isSwiftStub |= category.inCatlist2;
}

std::vector<const RuntimeClass*> Runtime::listClasses() const {
    std::vector<ClassPlace> unread;
    for (const Image* image : headers_)
        for (std::size_t index = 0, count = image->info().isSystem ? 0 : image->classCount(); index < count; ++index)
            unread.emplace_back(image, index);
    readAhead(unread);
    const std::scoped_lock lock(mutex_);
    std::vector<const RuntimeClass*> classes;
    llvm::DenseSet<const RuntimeClass*> extended;
    for (const Image* image : headers_)
        for (const Category& category : image->info().isSystem ? std::span<const Category>() : image->categories())
            if (category.cls.kind != ClassRef::Kind::Listed && category.cls.kind != ClassRef::Kind::Unknown)
                if (const RuntimeClass* cls = binder_.bind(*image, category.cls);
                    cls != nullptr && cls->isSystem() && extended.insert(cls).second)
                    classes.push_back(cls);
    for (const RuntimeClass* cls : binder_.externalClasses())
        if (hasCategory(*cls))
            classes.push_back(cls);
    std::ranges::stable_sort(classes, {}, &RuntimeClass::name);

    for (const Batch& batch : llvm::reverse(order.batches()))
        for (const NodeId node : batch.priority)
            for (const ImagePtr& image : graph.nodes[node].images) {
                const std::size_t count = image->info().hasObjC && !image->info().isSystem ? image->classCount() : 0;
                for (std::size_t index = 0; index < count; ++index)
                    if (const RuntimeClass* cls = binder_.classAt(*image, index))
                        classes.push_back(cls);
            }
    return classes;
}

std::vector<const Image*> Runtime::imagesInLoadOrder() const {
    std::vector<const Image*> images;
    for (const NodeId node : order.loadOrder())
        for (const ImagePtr& image : graph.nodes[node].images)
            images.push_back(image.get());
    return images;
}

bool Runtime::hasUnreadable() const {
    return graph.hasUnreadable ||
           std::ranges::any_of(headers_, [](const Image* image) { return catscan::hasUnreadable(image->problems()); });
}

const RuntimeClass* Runtime::classAt(const Image& image, std::size_t index) const {
    const std::scoped_lock lock(mutex_);
    return binder_.classAt(image, index);
}

const RuntimeClass* Runtime::bind(const Image& image, const ClassRef& cls) const {
    const std::scoped_lock lock(mutex_);
    return binder_.bind(image, cls);
}

const RuntimeClass* Runtime::classNamed(std::string_view name) const {
    return byName_.get(std::string(name), [&] {
        const std::vector<const RuntimeClass*> classes = classesNamed({name}).lookup(name);
        return classes.empty() ? nullptr : classes.front();
    });
}

ViewMap<std::vector<const RuntimeClass*>> Runtime::classesNamed(const std::vector<std::string_view>& names) const {
    ViewMap<std::vector<const RuntimeClass*>> found;
    std::uint64_t lengths = 0; // Rules out most names without hashing them, or touching their page of an index.
    bool anyReadable = false;
    for (const std::string_view name : names) {
        found.try_emplace(name);
        lengths |= std::uint64_t{1} << name.size() % 64;
        anyReadable |= name.find('.') != std::string_view::npos;
    }
    const auto consider = [&](std::string_view name, auto classOf) {
        auto wanted = (lengths >> name.size() % 64 & 1) != 0 ? found.find(name) : found.end();
        if (wanted == found.end() && anyReadable && isMangled(name))
            wanted = found.find(displayName(name));
        if (const RuntimeClass* cls = wanted != found.end() ? classOf() : nullptr)
            wanted->second.push_back(cls);
    };
    const std::scoped_lock lock(mutex_);
    // A class in the shared cache is there before any other is registered.
    for (const bool system : {true, false})
        for (const Image* image : headers_)
            for (std::size_t index = 0, count = image->info().isSystem == system ? image->classCount() : 0;
                 index < count; ++index)
                consider(image->className(index), [&] { return binder_.classAt(*image, index); });
    for (const RuntimeClass* cls : binder_.externalClasses())
        consider(cls->name, [&] { return cls; });
    for (auto& [name, classes] : found)
        if (const RuntimeClass* cls = classes.empty() ? binder_.declaredClass(name) : nullptr)
            classes.push_back(cls);
    return found;
}

} // namespace catscan
