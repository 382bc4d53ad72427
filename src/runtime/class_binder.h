#pragma once

#include "loader/dyld_order.h"
#include "runtime/realized_class.h"
#include "support/budget.h"
#include "support/limits.h"
#include "support/problem_log.h"
#include "support/string_map.h"
#include "system/declared_classes.h"

#include <catscan/runtime_class.h>

#include <deque>

namespace catscan {

/// Turns class pointers into classes, as dyld's binding and objc4's readClass do. Classes are made when first
/// reached, so that the system's cost nothing until they are needed. Not thread-safe.
class ClassBinder {
public:
    /// `declared` can be null.
    ClassBinder(const ImageGraph& graph, const DyldOrder& order, const DeclaredClasses* declared, ProblemLog& log);

    /// Null if the class, or a superclass, is weakly linked and missing.
    RuntimeClass* bind(const Image& image, const ClassRef& ref);
    RuntimeClass* classAt(const Image& image, std::size_t index);
    /// One of Apple's public classes, whether or not anything refers to it. Null if there is none of this name.
    RuntimeClass* declaredClass(std::string_view name);
    /// Makes the external classes that an image imports. If they were made as code met them, what a search by name
    /// finds would depend on which thread came first.
    void addExternalClassesOf(const Image& image);

    [[nodiscard]] NodeId nodeOf(const Image& image) const { return nodes_.lookup(&image); }
    /// The classes that are referred to but were not read.
    [[nodiscard]] const std::vector<RuntimeClass*>& externalClasses() const { return external_; }

private:
    using Entry = RealizedClass;
    struct Definition {
        const Image* image = nullptr;
        ClassRef ref;
        std::optional<NodeId> unreadLibrary; ///< Where it may be, if it was not found.
    };

    Entry* entryFor(const Image& image, const ClassRef& ref);
    Entry* listed(const Image& image, std::size_t index);
    Entry* imported(const Image& image, const ClassRef& ref);
    Entry* cached(const Image& image, const ClassRef& ref);
    Entry* external(std::string_view name, std::string_view library);
    Entry* externalIn(std::optional<NodeId> library, std::string_view name);
    RuntimeClass* linkSuperclasses(Entry* entry);
    Definition findIn(NodeId library, std::string_view symbol);
    Definition findAnywhere(std::string_view symbol);
    Definition findOwn(NodeId node, std::string_view symbol);

    const ImageGraph& graph_;
    const DyldOrder& order_;
    const DeclaredClasses* declared_;
    ProblemLog& log_;
    llvm::DenseMap<const Image*, NodeId> nodes_;
    ViewMap<const Image*> cachedImages_; ///< By path.
    std::deque<Entry> entries_;
    std::vector<RuntimeClass*> external_;
    llvm::DenseMap<const Image*, std::vector<Entry*>> listed_;
    std::map<std::pair<const Image*, std::uint64_t>, Entry*> unlisted_;
    llvm::DenseMap<std::pair<int, llvm::StringRef>, Entry*> imports_; ///< By node, or a negative ordinal.
    llvm::DenseMap<std::pair<int, llvm::StringRef>, Entry*> externalByName_;
    std::optional<std::map<std::string, Definition, std::less<>>> objectExports_;
    Budget steps_{limits::kBindingSteps,
                  "finding its classes " + limits::over(limits::kBindingSteps, "libraries to search")};
};

} // namespace catscan
