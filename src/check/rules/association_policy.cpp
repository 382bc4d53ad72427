// weak-property-assigned and association-policy-mismatch.
#include "check/rules.h"
#include "runtime/attach_categories.h"
#include "support/format.h"

#include <catscan/property.h>

namespace catscan {
namespace {

using Ownership = PropertyAttributes::Ownership;

std::optional<std::pair<std::string_view, Severity>> judge(const PropertyAttributes& attributes,
                                                           AssociationPolicy policy) {
    if (!attributes.type.starts_with('@')) // A scalar is boxed, and its box is retained whatever the declaration says.
        return std::nullopt;
    if (policy == AssociationPolicy::Assign && attributes.ownership == Ownership::Weak)
        return {{"weak-property-assigned", Severity::Error}};
    if (policy == AssociationPolicy::Assign && attributes.ownership != Ownership::Assign)
        return {{"association-policy-mismatch", Severity::Warning}};
    if ((policy == AssociationPolicy::Retain || policy == AssociationPolicy::RetainNonatomic) &&
        attributes.ownership == Ownership::Copy)
        return {{"association-policy-mismatch", Severity::Note}};
    return std::nullopt;
}

} // namespace

void findWrongPolicies(const ClassView& view, Findings& findings) {
    for (const Side side : kSides)
        // The class's own list counts too: the linker may have merged the category into it.
        for (const ListOwner& list :
             attachCategories(view.cls, [&](const Implementation& owner) { return owner.properties[side]; })) {
            if (!list.image->usesAssociatedObjects())
                continue;
            MethodList entries;
            std::optional<MethodsBySelector> methods;
            for (const Property& property : list.image->properties(list.owner->properties[side]).entries) {
                if (hasIvar(property))
                    continue;
                if (!methods)
                    methods.emplace(entries = list.image->methods(*list.owner, side));
                const PropertyAccessors accessors(*list.image, property, *methods);
                const auto verdict = accessors.policy ? judge(accessors.attributes, *accessors.policy) : std::nullopt;
                if (!verdict)
                    continue;
                findings.push_back(
                    {.rule = &ruleNamed(verdict->first),
                     .severity = verdict->second,
                     .className = view.cls.name,
                     .selector = accessors.attributes.setter,
                     .side = side,
                     .subject = property.name,
                     .summary = fmt::format(
                         "{}.{} is declared ({}) but stored with {}{}", displayName(view.cls.name), property.name,
                         accessors.attributes.declaration(), nameOf(*accessors.policy),
                         verdict->second == Severity::Note ? "" : ", so it dangles once the object is freed"),
                     .parties = {partyOf(view.process, MethodEntry{list, side, *accessors.setter})}});
            }
        }
}

} // namespace catscan
