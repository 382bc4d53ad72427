#include "check/rule.h"
#include "runtime/attach_categories.h"
#include "runtime/runtime.h"
#include "support/format.h"

#include <catscan/property.h>

#include <algorithm>

namespace catscan {
namespace {

struct Accessor {
    Attached<Property> property;
    Side side;
    std::string selector;
};

/// The accessors that the inputs' properties call for and that the class itself lacks.
std::vector<Accessor> accessorsNotInClass(const ClassView& view) {
    std::vector<Accessor> lacking;
    for (const Side side : kSides) {
        std::optional<ViewSet> selectors;
        for (const Attached<Property>& property : propertyOrder(view.cls, side).entries) {
            // Swift lists properties whose accessors it keeps to itself.
            if (property.image->info().isSystem || property.value.name == kUnreadable || hasIvar(property.value) ||
                (property.owner == view.cls.definition && view.cls.definition->isSwift))
                continue;
            const PropertyAttributes attributes(property.value);
            if (attributes.dynamic)
                continue;
            if (!selectors) {
                selectors.emplace();
                for (const AttachedMethods& list : view.order()[side].lists)
                    for (const Method& method : list.methods.entries)
                        selectors->insert(method.selector);
            }
            for (const std::string& selector : {attributes.getter, attributes.setter})
                if (!selector.empty() && !selectors->contains(selector))
                    lacking.push_back({property, side, selector});
        }
    }
    return lacking;
}

void find(const ClassView& view, Findings& findings) {
    const std::vector<Accessor> lacking = accessorsNotInClass(view);
    const Runtime& runtime = view.process.runtime();
    if (lacking.empty() || !static_cast<const RealizedClass&>(view.cls).chainIsKnown || runtime.lacksLibrary() ||
        runtime.hasUnreadable())
        return;
    // The compiler lists an adopted protocol's properties, optional ones too, as if they were declared here.
    const Implementation* adopter = nullptr;
    List<std::string_view> adopted;
    for (const Accessor& accessor : lacking) {
        const Attached<Property>& property = accessor.property;
        if (view.dispatch().find(Receiver{&view.cls, accessor.side}, accessor.selector))
            continue;
        if (std::exchange(adopter, property.owner) != property.owner) {
            adopted = property.image->details()->protocolProperties(property.owner->protocols);
            std::ranges::sort(adopted.entries);
        }
        if (!adopted.complete || std::ranges::binary_search(adopted.entries, property.value.name) ||
            llvm::is_contained(view.process.swizzles() | std::views::transform(&Swizzle::selector), accessor.selector))
            continue;
        // A category declares a property on one of Apple's classes to reach a private method, too.
        const bool mayBePrivate = view.cls.isDeclared() && !view.cls.isRoot();
        findings.push_back(
            {.severity = mayBePrivate ? Severity::Note : Severity::Warning,
             .className = view.cls.name,
             .selector = accessor.selector,
             .side = accessor.side,
             .subject = property.value.name,
             .summary = fmt::format("nothing implements {}, an accessor of the property {}",
                                    messageName(view.cls, accessor.side, accessor.selector), property.value.name),
             .parties = {partyOf(view.process, static_cast<const ListOwner&>(property))}});
    }
}

} // namespace

RuleDefinition missingAccessorRule() {
    return {.rule = {"missing-accessor", true, "A category declares a property and nothing implements its accessor.",
                     "Categories get no synthesized accessors. Write it, or mark the property @dynamic if it is "
                     "supplied at run time."},
            .checkClass = find};
}

} // namespace catscan
