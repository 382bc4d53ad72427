#include "check/associated_properties.h"
#include "check/rule.h"

namespace catscan {
namespace {

void find(const ClassView& view, Findings& findings) {
    for (const AssociatedProperty& property : associatedPropertiesOf(view))
        if (property.policy == AssociationPolicy::Assign &&
            property.attributes.ownership == PropertyAttributes::Ownership::Weak)
            findings.push_back(property.finding(Severity::Error, view));
}

} // namespace

RuleDefinition weakPropertyAssignedRule() {
    return {
        .rule =
            {"weak-property-assigned", true,
             "A weak property is stored with OBJC_ASSOCIATION_ASSIGN, which is never zeroed.",
             "Use a weak box: retain a small object or block that holds a __weak reference, and read through it in the "
             "getter."},
        .checkClass = find};
}

} // namespace catscan
