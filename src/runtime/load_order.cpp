// prepare_load_methods and call_load_methods, for each image in the order that dyld initializes them.
#include "runtime/attach_categories.h"
#include "runtime/runtime.h"
#include "support/format.h"

#include <algorithm>

namespace catscan {
namespace {

class LoadScheduler {
public:
    explicit LoadScheduler(const Runtime& runtime) : runtime_(runtime) {}

    /// All the classes, then all the categories, then the static initializers. The object files of a predicted link
    /// count as one image.
    void loadImage(const std::vector<ImagePtr>& parts) {
        for (const ImagePtr& image : parts)
            if (image->info().hasObjC)
                for (const std::uint32_t index : image->nonLazyClasses())
                    scheduleClassLoad(runtime_.classAt(*image, index));
        for (const ImagePtr& image : parts)
            if (image->info().hasObjC)
                for (const std::uint32_t index : image->nonLazyCategories())
                    scheduleCategoryLoad(*image, image->categories()[index]);
        for (const ImagePtr& image : parts)
            for (Initializer& initializer : image->initializers())
                calls.push_back({.image = image.get(), .initializer = std::move(initializer)});
    }

    std::vector<Call> calls;

private:
    /// Superclasses first, even from an image that is not yet initialized, and each class once.
    void scheduleClassLoad(const RuntimeClass* cls) {
        llvm::SmallVector<const RuntimeClass*, 8> chain;
        for (; cls != nullptr && !cls->isExternal() && visited_.insert(cls).second; cls = cls->superclass)
            chain.push_back(cls);
        for (const RuntimeClass* next : llvm::reverse(chain))
            addLoad({next->image, next->definition});
    }

    void scheduleCategoryLoad(const Image& image, const Category& category) {
        if (runtime_.bind(image, category.cls) != nullptr)
            addLoad({&image, &category});
    }

    /// The first +load in the owner's own list is called directly, so it is never inherited or shadowed.
    void addLoad(const ListOwner& from) {
        const auto [known, isNew] = loads_.try_emplace(from.owner);
        if (isNew && mayImplement(from, Side::Class, "load")) {
            const MethodList list = from.image->methods(*from.owner, Side::Class);
            if (const auto load = std::ranges::find(list.entries, "load", &Method::selector);
                load != list.entries.end())
                known->second = *load;
            else if (!list.complete) // Non-lazy nearly always means +load.
                known->second = Method{.selector = kUnreadable, .category = from.owner->categoryName};
        }
        if (const std::optional<Method>& load = known->second)
            calls.push_back({.image = from.image, .load = MethodEntry{from, Side::Class, *load}});
    }

    const Runtime& runtime_;
    llvm::DenseSet<const RuntimeClass*> visited_;
    llvm::DenseMap<const Implementation*, std::optional<Method>> loads_;
};

} // namespace

std::vector<Call> Runtime::scheduleCalls() const {
    LoadScheduler scheduler(*this);
    for (const Batch& batch : order.batches())
        for (const NodeId node : batch.initialization)
            scheduler.loadImage(graph.nodes[node].images);
    return std::move(scheduler.calls);
}

std::string Call::name() const {
    if (load)
        return load->name();
    if (!initializer.name.empty())
        return initializer.name;
    return initializer.address == 0 || image->info().isSystem
               ? "an initializer"
               : fmt::format("the initializer at {:#x}", initializer.address);
}

} // namespace catscan
