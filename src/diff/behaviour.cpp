// Takes a snapshot of a replayed process.
#include "diff/behaviour.h"

#include "code/fingerprint.h"
#include "launch/callers.h"
#include "runtime/attach_categories.h"
#include "runtime/runtime.h"
#include "support/json_writer.h"
#include "support/parallel.h"

#include <algorithm>

namespace catscan {
namespace {

class ReplayedBehaviour final : public ProcessBehaviour {
public:
    explicit ReplayedBehaviour(std::shared_ptr<const Process> process) : process_(std::move(process)) {
        name = storable(process_->name());
        arch = process_->arch();
        os = process_->os().name();
        platform = process_->platformName();
        hasSystem = process_->runtime().graph.hasSystem;
        assumptions = process_->assumptions();
        const HeadStart hooks(true, [&] { static_cast<void>(process_->swizzles()); });
        addClasses();
        addCalls();
        addSwizzles();
        ViewSet roles;
        for (const Image* image : process_->images())
            if (!image->info().isSystem && roles.insert(roleOf(*image)).second)
                images.push_back(
                    {roleOf(*image), image->info().kind == ImageKind::Object ? name : storable(image->info().name)});
    }

    [[nodiscard]] std::vector<MethodBehaviour> methodsOf(std::size_t index) const override {
        const std::array orders{MethodOrder(*runtimeClasses_[index], Side::Instance),
                                MethodOrder(*runtimeClasses_[index], Side::Class)};
        std::size_t count = 0;
        for (const MethodOrder& order : orders)
            for (const AttachedMethods& list : order.lists)
                count += list.methods.entries.size();
        std::vector<MethodBehaviour> methods;
        methods.reserve(count);
        for (const MethodOrder& order : orders) {
            const Side side = order.side;
            for (std::uint32_t list = 0; list < order.lists.size(); ++list) {
                const std::vector<Method>& entries = order.lists[list].methods.entries;
                const std::string_view role = roleOf(*order.lists[list].image);
                const bool isSystem = order.lists[list].image->info().isSystem;
                for (std::uint32_t at = 0; at < entries.size(); ++at) {
                    if (isSystem && !isContestedByInputs(order, {list, at}))
                        continue;
                    methods.push_back({side, storable(entries[at].selector), storableProvider(role, entries[at])});
                    if (order.contestOf({list, at}) != nullptr && !isLoad(side, entries[at].selector)) {
                        const MethodEntry entry = order.entry({list, at});
                        addIdentity(methods.back().provider, *process_, entry,
                                    entry.image->sourceOf(*entry.owner, entry.method));
                    }
                }
            }
        }
        if (runtimeClasses_[index]->isSystem())
            addHiddenSystemMethods(*runtimeClasses_[index], methods);
        return methods;
    }

    [[nodiscard]] std::optional<std::vector<std::string_view>>
    selectorsReferredToBy(std::string_view role) const override {
        std::vector<std::string_view> selectors;
        for (const Image* image : process_->images()) {
            const ImageCode* code = roleOf(*image) == role ? codeOf(*image) : nullptr;
            // A relative method list has references too, which are not the code's.
            if (code != nullptr && code->instructionSet() != nullptr)
                llvm::append_range(selectors, findSelectorsInCode(*code));
            else if (code != nullptr)
                llvm::append_range(selectors,
                                   code->selectorReferences() | std::views::transform(&SelectorReference::selector));
        }
        const ViewSet distinct(selectors.begin(), selectors.end());
        selectors.clear();
        for (const std::string_view selector : distinct)
            selectors.push_back(storable(selector));
        std::ranges::sort(selectors);
        return selectors;
    }

private:
    void addClasses() {
        std::vector<std::pair<ClassIdentity, const RuntimeClass*>> sorted;
        sorted.reserve(process_->classes().size());
        for (const RuntimeClass* cls : process_->classes()) {
            const bool isTheInputs = !cls->isExternal() && !cls->isSystem();
            const auto isElsewhere = [&](const ListOwner& category) {
                return roleOf(*category.image) != roleOf(*cls->image);
            };
            sorted.push_back(
                {{storable(cls->name), isTheInputs ? roleOf(*cls->image) : "", storable(listedSuperclassOf(*cls)),
                  !isTheInputs || std::ranges::any_of(cls->categories, isElsewhere)},
                 cls});
        }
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

    void addCalls() {
        initializers.emplace();
        for (const Call& call : process_->runtime().calls()) {
            if (call.image->info().isSystem)
                continue;
            Provider provider =
                call.load ? storableProvider(roleOf(*call.image), call.load->method) : Provider{roleOf(*call.image)};
            provider.code = fingerprintOf(*call.image, call.address());
            if (call.load)
                loads.push_back({storable(call.load->owner->className), provider});
            else
                initializers->push_back({names_.intern(asUtf8(call.initializer.name)), provider});
        }
    }

    void addSwizzles() {
        swizzles.emplace();
        for (const Swizzle& swizzle : process_->swizzles()) {
            const Imp& imp = swizzle.replacement;
            swizzles->push_back({storable(swizzle.className),
                                 swizzle.side.value_or(Side::Instance),
                                 storable(swizzle.selector),
                                 swizzle.when,
                                 // An address would differ in the next build.
                                 swizzle.by.name.find(" at 0x") == std::string::npos ? storable(swizzle.by.name) : "",
                                 {.image = roleOf(*swizzle.by.image),
                                  .category = storable(swizzle.helperSelector),
                                  .code = imp.image != nullptr ? fingerprintOf(*imp.image, imp.address) : 0}});
        }
        gaps = process_->swizzlingGaps();
    }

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
        for (const auto& [key, count] : entries)
            if (count == 1 && !isLoad(key.first, key.second))
                if (const auto hidden = process_->runtime().dispatch.findInSystem({&cls, key.first}, key.second))
                    methods.push_back({key.first, key.second, {.image = roleOf(*hidden->image)}});
    }
    static bool isContestedByInputs(const MethodOrder& order, MethodOrder::Position position) {
        const MethodOrder::Contest* contest = order.contestOf(position);
        return contest != nullptr && std::ranges::any_of(*contest, [&](MethodOrder::Position other) {
                   return !order.lists[other.list].image->info().isSystem;
               });
    }

    /// The text as it would come back from a file, so that a snapshot never differs from its source.
    std::string_view storable(std::string_view text) const {
        return isPlain<'\0'>(text) ? text : names_.intern(asUtf8(text));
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
    StringPool names_;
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

bool ProcessBehaviour::mayReferTo(std::string_view selector) const {
    const std::optional<ViewSet>& referred = referred_.get([&]() -> std::optional<ViewSet> {
        ViewSet all;
        for (const ImageName& image : images) {
            const auto selectors = selectorsReferredToBy(image.role);
            if (!selectors)
                return std::nullopt;
            all.insert(selectors->begin(), selectors->end());
        }
        return all;
    });
    return !referred || referred->contains(selector);
}

bool ProcessBehaviour::isSystemRole(std::string_view role) const {
    return !namesByRole().contains(role);
}

std::string_view ProcessBehaviour::nameOfImage(std::string_view role) const {
    // Other images are known by their install names, which read well enough.
    return role == kMainRole && namesByRole().contains(role) ? namesByRole().lookup(role) : role;
}

} // namespace catscan
