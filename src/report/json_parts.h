// Members that several commands' JSON share.
#pragma once

#include "report/report.h"

namespace catscan {

/// `display_name`
inline Json& writeDisplayName(Json& json, std::string_view runtimeName) {
    json.key("display_name");
    return isMangled(runtimeName) ? json.string(displayName(runtimeName)) : json.name(runtimeName);
}

/// `category` and `origin`
inline Json& writeOrigin(Json& json, const Method& method) {
    return json.key("category").optional(method.category).key("origin").string(nameOf(method.origin));
}

/// `object`, `file` and `line`, where known.
void writeSource(Json& json, const Source& source);
/// A method and where it is, as members.
void writeEntry(Json& json, const MethodEntry& entry);
/// The same, with its source.
void writeLocatedEntry(Json& json, const MethodEntry& entry);

/// These write whole objects. Code that is unknown is null.
void writeImp(Json& json, const Imp& imp);
void writeSwizzle(Json& json, const Swizzle& swizzle);
void writeSender(Json& json, const Sender& sender);
void writeAfterLaunch(Json& json, const AfterLaunch& after);

/// An array, or null if nothing of it could be read. `complete` is cleared if some could not.
template <typename T, typename Write>
void writeList(Json& json, const List<T>& list, bool& complete, Write write) {
    complete &= list.complete;
    if (!list.complete && list.entries.empty())
        json.null();
    else
        json.array(list.entries, write);
}

} // namespace catscan
