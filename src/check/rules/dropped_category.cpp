#include "check/rule.h"
#include "support/format.h"

#include <algorithm>
#include <map>
#include <set>

namespace catscan {
namespace {

/// What the product has on the classes that the library extends. Classes are matched by name, as a linker does.
class ProductContents {
public:
    ProductContents(std::span<const Process* const> product, const ViewSet& extended) {
        llvm::DenseSet<const Image*> seen;
        for (const Process* process : product)
            for (const Image* image : productImagesOf(*process)) {
                if (!seen.insert(image).second)
                    continue;
                for (std::size_t index = 0; index < image->classCount(); ++index)
                    if (extended.contains(image->className(index)))
                        add(*image, image->classAt(index));
                for (const Category& category : image->categories())
                    if (extended.contains(category.className))
                        add(*image, category);
            }
    }

    [[nodiscard]] bool isComplete() const { return complete_; }

    /// Whether the product has all of these methods, using up the entries that stand for them. An entry must bear the
    /// owner's name, or have an origin that a merge could have hidden. With `needsName`, at least one must bear it.
    bool claim(const Image& image, const Implementation& owner, bool needsName) {
        std::map<std::vector<Method>*, std::vector<Method>::iterator> claimed;
        bool anyNamed = false;
        for (const Side side : kSides)
            for (const std::string_view selector : image.selectors(owner, side).entries) {
                std::vector<Method>& entries = methods_[{owner.className, side, selector}];
                auto found = std::ranges::find_if(entries, [&](const Method& entry) {
                    return entry.origin != Origin::Unknown && entry.category == owner.categoryName;
                });
                anyNamed |= found != entries.end();
                if (found == entries.end())
                    found = std::ranges::find(entries, false, &Method::confirmed);
                if (found == entries.end())
                    return false;
                claimed.emplace(&entries, found);
            }
        if (needsName && !anyNamed)
            return false;
        for (const auto& [entries, entry] : claimed)
            entries->erase(entry);
        return !claimed.empty() || hasDeclarations(image, owner);
    }

private:
    void add(const Image& image, const Implementation& owner) {
        for (const Side side : kSides) {
            const MethodList list = image.methods(owner, side);
            complete_ &= list.complete;
            for (const Method& method : list.entries)
                methods_[{owner.className, side, method.selector}].push_back(method);
        }
        for (const std::string_view name : declarationsOf(image, owner))
            declarations_.emplace(owner.className, name);
        complete_ &= !image.info().encrypted;
    }

    static std::vector<std::string_view> declarationsOf(const Image& image, const Implementation& owner) {
        std::vector<std::string_view> names = image.protocols(owner.protocols).entries;
        for (const Property& property : image.properties(owner.properties[Side::Instance]).entries)
            names.push_back(property.name);
        return names;
    }

    /// A category with no methods leaves only its protocols and properties behind when it is merged.
    [[nodiscard]] bool hasDeclarations(const Image& image, const Implementation& owner) const {
        return std::ranges::all_of(declarationsOf(image, owner), [&](std::string_view name) {
            return declarations_.contains({owner.className, name});
        });
    }

    std::map<std::tuple<std::string_view, Side, std::string_view>, std::vector<Method>> methods_;
    std::set<std::pair<std::string_view, std::string_view>> declarations_;
    bool complete_ = true;
};

void find(std::span<const Process* const> product, std::span<const Image* const> library, Findings& findings) {
    ViewSet extended;
    for (const Image* member : library)
        for (const Category& category : member->categories())
            extended.insert(category.className);
    ProductContents contents(product, extended);
    const auto hidesNames = [](const Process* process) {
        return std::ranges::any_of(process->images(), [](const Image* image) { return image->info().encrypted; });
    };
    if (!contents.isComplete() || std::ranges::any_of(product, hidesNames))
        return; // Absence cannot be shown, and the run already ends with exit code 2.

    // Entries go first to the classes themselves, then to the categories that are named, then to the rest.
    std::vector<ListOwner> unnamed;
    for (const Image* member : library)
        for (std::size_t index = 0; index < member->classCount(); ++index)
            if (extended.contains(member->className(index)) && !contents.claim(*member, member->classAt(index), true))
                contents.claim(*member, member->classAt(index), false);
    for (const Image* member : library)
        for (const Category& category : member->categories())
            if (!contents.claim(*member, category, true))
                unnamed.push_back({member, &category});
    for (const ListOwner& category : unnamed)
        if (!contents.claim(*category.image, *category.owner, false))
            findings.push_back(
                {.severity = Severity::Error,
                 .className = category.owner->className,
                 .subject = category.owner->categoryName,
                 .summary = fmt::format("the linker left out {}, so its methods will be unrecognized selectors",
                                        implementationName(category.owner->className, category.owner->categoryName)),
                 .parties = {partyOf(*product.front(), category)}});
}

} // namespace

RuleDefinition droppedCategoryRule() {
    return {.rule = {"dropped-category", true, "A category of a linked static library is absent from the product.",
                     "Add -ObjC to the linker flags, or -force_load for this library."},
            .checkProduct = find};
}

} // namespace catscan
