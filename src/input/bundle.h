// What a bundle's Info.plist says.
#pragma once

#include "input/file_tree.h"

#include <optional>

namespace catscan {

/// Whether a folder's name marks it as a bundle that can hold code.
bool hasBundleExtension(const Node& folder);

/// CFBundleExecutable, from any bundle layout. Throws if the Info.plist is there but damaged.
std::optional<std::string> declaredExecutable(FileTree& tree, Node& bundle);

/// Looks for a bundle's executable wherever the iOS, macOS and versioned framework layouts keep it.
Resolution findExecutable(FileTree& tree, Node& bundle, std::string_view name);

struct XCFrameworkChoice {
    std::string platform; ///< As `--platform` takes it; any if empty.
    std::string arch;     ///< Any if empty.
    std::string preferredPlatform;
};

/// The library for one platform, by default a device's, as a path inside the xcframework.
std::string chooseLibrary(FileTree& tree, Node& xcframework, const XCFrameworkChoice& choice);

} // namespace catscan
