#include "check/rules.h"
#include "runtime/attach_categories.h"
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

bool isChainWhole(const ClassView& view) {
    return view.cls.chainIsRead && view.order()[Side::Instance].isComplete() && view.order()[Side::Class].isComplete();
}

} // namespace

bool mayLackAccessor(const ClassView& view) {
    return view.cls.chainIsRead && !accessorsNotInClass(view).empty();
}

void findMissingAccessors(const ClassView& view, const Inherited& inherited, Findings& findings) {
    if (!isChainWhole(view))
        return;
    // The compiler lists an adopted protocol's properties, optional ones too, as if they were declared here.
    const Implementation* adopter = nullptr;
    List<std::string_view> adopted;
    for (const Accessor& accessor : accessorsNotInClass(view)) {
        const Attached<Property>& property = accessor.property;
        if (inherited.find(accessor.side, accessor.selector) != nullptr)
            continue;
        if (std::exchange(adopter, property.owner) != property.owner) {
            adopted = property.image->protocolProperties(property.owner->protocols);
            std::ranges::sort(adopted.entries);
        }
        if (!adopted.complete || std::ranges::binary_search(adopted.entries, property.value.name))
            continue;
        findings.push_back(
            {.rule = &ruleNamed("missing-accessor"),
             .className = view.cls.name,
             .selector = accessor.selector,
             .side = accessor.side,
             .subject = property.value.name,
             .summary = fmt::format("nothing implements {}, an accessor of the property {}",
                                    messageName(view.cls, accessor.side, accessor.selector), property.value.name),
             .parties = {partyOf(view.process, static_cast<const ListOwner&>(property))}});
    }
}

} // namespace catscan
