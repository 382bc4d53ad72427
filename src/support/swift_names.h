#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace catscan {

/// The runtime name of the class behind a Swift metadata or class stub symbol, such as `_$s3Kit4ViewCN`.
std::optional<std::string> runtimeNameOfSwiftSymbol(std::string_view symbol);

inline bool isSwiftSymbol(std::string_view symbol) {
    return symbol.starts_with("_$s") || symbol.starts_with("_$S") || symbol.starts_with("__T");
}

} // namespace catscan
