#include "check/associated_properties.h"
#include "check/rule.h"

namespace catscan {
namespace {

using Ownership = PropertyAttributes::Ownership;

void find(const ClassView& view, Findings& findings) {
    for (const AssociatedProperty& property : associatedPropertiesOf(view)) {
        const Ownership ownership = property.attributes.ownership;
        const bool retains =
            property.policy == AssociationPolicy::Retain || property.policy == AssociationPolicy::RetainNonatomic;
        if (property.policy == AssociationPolicy::Assign &&
            (ownership == Ownership::Strong || ownership == Ownership::Copy))
            findings.push_back(property.finding(Severity::Warning, view));
        else if (retains && ownership == Ownership::Copy)
            findings.push_back(property.finding(Severity::Note, view));
    }
}

} // namespace

RuleDefinition associationPolicyMismatchRule() {
    return {.rule = {"association-policy-mismatch", true,
                     "A property's setter passes a policy that its attributes do not promise.",
                     "Pass the RETAIN or COPY policy that matches the declaration, or correct the declaration."},
            .checkClass = find};
}

} // namespace catscan
