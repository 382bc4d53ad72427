#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace catscan {

/// The runtime name of the class behind a Swift metadata, descriptor or stub symbol, such as `_$s3Kit4ViewCN`.
std::optional<std::string> runtimeNameOfSwiftSymbol(std::string_view symbol);

/// For the symbol of a Swift method, the module of the extension that holds it. It is empty if the method is written in
/// its class's own module, and absent if the symbol cannot be read that far.
std::optional<std::string> extensionModuleOf(std::string_view symbol);

inline bool isSwiftSymbol(std::string_view symbol) {
    return symbol.starts_with("_$s") || symbol.starts_with("_$S") || symbol.starts_with("__T");
}

} // namespace catscan
