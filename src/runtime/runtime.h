#pragma once

#include "runtime/class_binder.h"
#include "runtime/dispatch_table.h"
#include "support/lazy.h"

#include <catscan/process.h>

namespace catscan {

/// The state of the Objective-C runtime once every image has been mapped.
class Runtime {
public:
    Runtime(ImageGraph imageGraph, const OSRelease& release);

    [[nodiscard]] NodeId nodeOf(const Image& image) const { return binder_.nodeOf(image); }
    /// The images that the runtime is told of, in the order that it registers them: the reverse of their priority.
    [[nodiscard]] const std::vector<const Image*>& headers() const { return headers_; }
    /// Every image that is loaded, with or without Objective-C, in the order of a flat lookup.
    [[nodiscard]] std::vector<const Image*> imagesInLoadOrder() const;
    [[nodiscard]] const std::vector<const RuntimeClass*>& classes() const {
        return classes_.get([&] { return listClasses(); });
    }
    [[nodiscard]] bool hasSystemImages() const { return hasSystemImages_; }
    /// Whether an image that may hold categories could not be read in full.
    [[nodiscard]] bool hasUnreadable() const;

    /// Whether a library that is not the system's was not read. It may hold categories too.
    [[nodiscard]] bool lacksLibrary() const { return lacksLibrary_; }
    /// The same, or there are object files, whose undefined symbols may be any library's.
    [[nodiscard]] bool mayLackCode() const {
        return lacksLibrary_ || (graph.isPrediction && !graph.nodes[0].images.empty());
    }

    /// Null if the class is missing.
    [[nodiscard]] const RuntimeClass* classAt(const Image& image, std::size_t index) const;
    [[nodiscard]] const RuntimeClass* bind(const Image& image, const ClassRef& cls) const;
    /// For each name, runtime or readable, the classes that have it. The first is the one that objc_getClass finds.
    [[nodiscard]] ViewMap<std::vector<const RuntimeClass*>>
    classesNamed(const std::vector<std::string_view>& names) const;
    /// objc_getClass. Null if there is none.
    [[nodiscard]] const RuntimeClass* classNamed(std::string_view name) const;
    /// Whether a category is searched in the place that the shared cache stores for it.
    [[nodiscard]] bool isPreattached(const Implementation& category) const { return preattached_.contains(&category); }
    /// The first image in load order that links this one.
    [[nodiscard]] NodeId firstLinker(NodeId node) const { return firstLinkers_[node]; }

    /// The +load methods and initializers, in call order. What they do is not filled in.
    [[nodiscard]] const std::vector<Call>& calls() const {
        return calls_.get([&] { return scheduleCalls(); });
    }

    const ImageGraph graph;
    const OSRelease os;
    const DyldOrder order;
    /// Apple's public API. Null if `--system` replaces it.
    const std::unique_ptr<const DeclaredClasses> declared;
    const DispatchTable dispatch;
    mutable ProblemLog log;
    /// For names that must last as long as the process.
    const StringPool names;

private:
    void mapImages();
    void loadCategories(std::span<const Image* const> headers);
    void attach(const Image& image, const Category& category);
    [[nodiscard]] std::vector<const RuntimeClass*> listClasses() const;
    [[nodiscard]] std::vector<Call> scheduleCalls() const;

    mutable std::mutex mutex_;
    mutable ClassBinder binder_;
    std::vector<const Image*> headers_;
    Lazy<std::vector<const RuntimeClass*>> classes_;
    Lazy<std::vector<Call>> calls_;
    std::vector<NodeId> firstLinkers_;
    llvm::DenseSet<const Implementation*> preattached_;
    bool hasSystemImages_ = false;
    bool lacksLibrary_ = false;
    LazyMap<std::string, const RuntimeClass*> byName_;
};

} // namespace catscan
