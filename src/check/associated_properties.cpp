#include "check/associated_properties.h"

#include "runtime/attach_categories.h"
#include "support/format.h"

namespace catscan {

Finding AssociatedProperty::finding(Severity severity, const ClassView& view) const {
    return {.severity = severity,
            .className = view.cls.name,
            .selector = attributes.setter,
            .side = setter.side,
            .subject = name,
            .summary =
                fmt::format("{}.{} is declared ({}) but stored with {}{}", displayName(view.cls.name), name,
                            attributes.declaration(), nameOf(policy),
                            policy == AssociationPolicy::Assign ? ", so it dangles once the object is freed" : ""),
            .parties = {partyOf(view.process, setter)}};
}

std::vector<AssociatedProperty> associatedPropertiesOf(const ClassView& view) {
    std::vector<AssociatedProperty> found;
    const Associations& associations = view.process.associations();
    if (!associations.areUsed())
        return found;
    for (const Side side : kSides)
        // The class's own list counts too: the linker may have merged the category into it.
        for (const ListOwner& list : propertyListsOf(view.cls, side)) {
            if (list.image->info().isSystem)
                continue;
            MethodList entries;
            std::optional<MethodsBySelector> methods;
            for (const Property& property : list.image->properties(list.owner->properties[side]).entries) {
                // A scalar is boxed, and its box is retained whatever the declaration says.
                if (hasIvar(property) || !property.attributes.starts_with("T@"))
                    continue;
                if (!methods)
                    methods.emplace(entries = list.image->methods(*list.owner, side));
                if (const PropertyAccessors accessors(property, *methods); accessors.mayBeAssociated)
                    found.push_back({{list, side, *accessors.setter},
                                     property.name,
                                     accessors.attributes,
                                     associations.policyOf(*list.image, *accessors.setter)});
            }
        }
    return found;
}

} // namespace catscan
