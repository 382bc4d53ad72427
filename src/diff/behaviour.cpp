// Takes a snapshot of a replayed process.
#include "diff/behaviour.h"

#include "runtime/attach_categories.h"
#include "runtime/runtime.h"
#include "support/json_writer.h"

#include <algorithm>

namespace catscan {
namespace {

class ReplayedBehaviour final : public ProcessBehaviour {
public:
    explicit ReplayedBehaviour(std::shared_ptr<const Process> process) : process_(std::move(process)) {
        name = storable(process_->name());
        arch = process_->arch();
        os = process_->os().name();
        ViewSet roles;
        for (const Image* image : process_->images())
            if (!image->info().isSystem && roles.insert(roleOf(*image)).second)
                images.push_back(
                    {roleOf(*image), image->info().kind == ImageKind::Object ? name : storable(image->info().name)});
        for (const Call& call : process_->runtime().scheduleCalls(false))
            if (call.load && !call.image->info().isSystem)
                loads.push_back(
                    {storable(call.load->owner->className), storableProvider(roleOf(*call.image), call.load->method)});

        std::vector<std::pair<ClassIdentity, const RuntimeClass*>> sorted;
        sorted.reserve(process_->classes().size());
        for (const RuntimeClass* cls : process_->classes())
            sorted.push_back({{storable(cls->name), cls->isExternal() || cls->isSystem() ? "" : roleOf(*cls->image),
                               storable(listedSuperclassOf(*cls))},
                              cls});
        std::ranges::stable_sort(sorted, [](const auto& a, const auto& b) {
            return std::tie(a.first.name, a.first.image) < std::tie(b.first.name, b.first.image);
        });
        classes.reserve(sorted.size());
        runtimeClasses_.reserve(sorted.size());
        for (const auto& [identity, cls] : sorted) {
            classes.push_back(identity);
            runtimeClasses_.push_back(cls);
        }
    }

    [[nodiscard]] std::vector<MethodBehaviour> methodsOf(std::size_t index) const override {
        std::vector<MethodBehaviour> methods;
        for (const Side side : kSides) {
            const MethodOrder order(*runtimeClasses_[index], side);
            for (std::uint32_t list = 0; list < order.lists.size(); ++list) {
                const std::vector<Method>& entries = order.lists[list].methods.entries;
                const std::string_view role = roleOf(*order.lists[list].image);
                const bool isSystem = order.lists[list].image->info().isSystem;
                if (methods.empty())
                    methods.reserve(entries.size() + 16);
                for (std::uint32_t at = 0; at < entries.size(); ++at)
                    if (!isSystem || isContestedByInputs(order, {list, at}))
                        methods.push_back({side, storable(entries[at].selector), storableProvider(role, entries[at])});
            }
        }
        if (runtimeClasses_[index]->isSystem())
            addHiddenSystemMethods(*runtimeClasses_[index], methods);
        return methods;
    }

private:
    static std::string_view listedSuperclassOf(const RuntimeClass& cls) {
        const RuntimeClass* above = cls.superclass;
        while (above != nullptr && above->isSystem() && above->superclass != nullptr && !hasCategory(*above))
            above = above->superclass;
        return above != nullptr ? above->name : "";
    }

    /// A system method that a category hides is recorded as its rival, since the system's classes are not recorded.
    void addHiddenSystemMethods(const RuntimeClass& cls, std::vector<MethodBehaviour>& methods) const {
        std::map<std::pair<Side, std::string_view>, std::size_t> entries;
        for (const MethodBehaviour& method : methods)
            ++entries[method.key()];
        std::erase_if(entries, [](const auto& entry) {
            return entry.second > 1 || isLoad(entry.first.first, entry.first.second);
        });
        for (const RuntimeClass* above = cls.superclass; above != nullptr && !entries.empty();
             above = above->superclass)
            for (const Side side : kSides)
                for (const ListOwner& from : methodListsOf(*above, side))
                    for (const std::string_view selector : from.image->info().isSystem
                                                               ? from.image->selectors(*from.owner, side).entries
                                                               : std::vector<std::string_view>())
                        if (entries.erase({side, selector}) != 0)
                            methods.push_back({side, selector, {.image = roleOf(*from.image)}});
    }
    static bool isContestedByInputs(const MethodOrder& order, MethodOrder::Position position) {
        const MethodOrder::Contest* contest = order.contestOf(position);
        return contest != nullptr && std::ranges::any_of(*contest, [&](MethodOrder::Position other) {
                   return !order.lists[other.list].image->info().isSystem;
               });
    }

    /// The text as it would come back from a file, so that a snapshot never differs from its source.
    std::string_view storable(std::string_view text) const {
        if (isPlain<'\0'>(text))
            return text;
        const std::scoped_lock lock(mutex_);
        return *repaired_.insert(asUtf8(text)).first;
    }

    std::string_view roleOf(const Image& image) const { return storable(process_->roleOf(image)); }

    Provider storableProvider(std::string_view role, const Method& method) const {
        Provider provider = providerOf(role, method);
        if (!provider.category.empty())
            provider.category = storable(provider.category);
        return provider;
    }

    std::shared_ptr<const Process> process_;
    std::vector<const RuntimeClass*> runtimeClasses_;
    mutable std::mutex mutex_;
    mutable std::set<std::string> repaired_;
};

} // namespace

Snapshot::Snapshot(Inputs& inputs) : os_(inputs.options().os) {
    for (const auto& process : inputs.processes())
        processes_.push_back(std::make_shared<ReplayedBehaviour>(process));
}

void sortBySelector(std::vector<MethodBehaviour>& methods) {
    if (std::ranges::is_sorted(methods, {}, &MethodBehaviour::key))
        return;
    llvm::SmallVector<const MethodBehaviour*, 128> order;
    for (const MethodBehaviour& method : methods)
        order.push_back(&method);
    std::ranges::sort(order, [](const MethodBehaviour* a, const MethodBehaviour* b) {
        if (a->side != b->side)
            return a->side < b->side;
        const int bySelector = a->selector.compare(b->selector);
        return bySelector != 0 ? bySelector < 0 : a < b;
    });
    std::vector<MethodBehaviour> sorted;
    sorted.reserve(methods.size());
    for (const MethodBehaviour* method : order)
        sorted.push_back(*method);
    methods = std::move(sorted);
}

std::span<const MethodBehaviour> sameSelector(std::span<const MethodBehaviour> sorted, std::size_t first) {
    std::size_t end = first + 1;
    while (end < sorted.size() && sorted[end].key() == sorted[first].key())
        ++end;
    return sorted.subspan(first, end - first);
}

const ViewMap<std::string_view>& ProcessBehaviour::namesByRole() const {
    return namesByRole_.get([&] {
        ViewMap<std::string_view> names;
        for (const ImageName& image : images)
            names.try_emplace(image.role, image.name);
        return names;
    });
}

bool ProcessBehaviour::isSystemRole(std::string_view role) const {
    return !namesByRole().contains(role);
}

std::string_view ProcessBehaviour::nameOfImage(std::string_view role) const {
    // Other images are known by their install names, which read well enough.
    return role == kMainRole && namesByRole().contains(role) ? namesByRole().lookup(role) : role;
}

} // namespace catscan
