#pragma once

#include "check/rule.h"

#include <catscan/property.h>

namespace catscan {

/// A property of object type whose setter keeps it as an associated object.
struct AssociatedProperty {
    [[nodiscard]] Finding finding(Severity severity, const ClassView& view) const;

    MethodEntry setter;
    std::string_view name;
    PropertyAttributes attributes;
    AssociationPolicy policy;
};

std::vector<AssociatedProperty> associatedPropertiesOf(const ClassView& view);

} // namespace catscan
