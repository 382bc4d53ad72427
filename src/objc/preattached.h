// From iOS 17 the shared cache's builder attaches the cache's categories. A field of class_ro_t then leads to a
// relative_list_list_t: the categories' lists in the order searched, and last the class's own.
#pragma once

#include "objc/record.h"

namespace catscan {

/// The class's own list in a field of class_ro_t, whether or not categories are stored in front of it.
ListRef ownList(const Slice& slice, const Record& ro, FieldLayout field);
/// The same for baseMethods.
ListRef ownMethods(const Slice& slice, const Record& ro);

/// Where a category's list is among those stored in a field of class_ro_t. Nothing if it is not there.
std::optional<std::uint16_t> preattachedPlace(const Slice& slice, const Record& ro, FieldLayout field, ListRef list);

} // namespace catscan
