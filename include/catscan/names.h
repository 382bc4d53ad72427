#pragma once

#include <string>
#include <string_view>

namespace catscan {

/// Stands in for a string that is encrypted or damaged.
inline constexpr std::string_view kUnreadable = "<unreadable>";

/// Whether this is the runtime name of a Swift class or protocol.
inline bool isMangled(std::string_view name) {
    return name.starts_with("_Tt");
}

/// `Module.Class` for a Swift runtime name; any other name as it is.
std::string displayName(std::string_view runtimeName);

/// Whether a class that was not read is one of Apple's root classes.
inline bool isRootClassName(std::string_view name) {
    return name == "NSObject" || name == "NSProxy";
}

/// `lib.a` for `lib.a(member.o)`; any other name as it is.
inline std::string_view libraryName(std::string_view imageName) {
    return imageName.ends_with(')') ? imageName.substr(0, imageName.rfind('(')) : imageName;
}

/// The last component of a path or an install name.
inline std::string_view leafName(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

} // namespace catscan
