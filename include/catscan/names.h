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

/// The last component of a path or an install name.
inline std::string_view leafName(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

} // namespace catscan
