// What a bundle's Info.plist says.
#pragma once

#include "input/file_tree.h"

#include <optional>

namespace catscan {

/// Whether a folder's name marks it as a bundle that can hold code.
bool hasBundleExtension(std::string_view name);
/// The same, or as an xcframework, an xcarchive or a dSYM.
bool hasContainerExtension(std::string_view name);

/// CFBundleExecutable, from any bundle layout. Throws if the Info.plist is there but damaged.
std::optional<std::string> declaredExecutable(FileTree& tree, Node& bundle);

/// Looks for a bundle's executable wherever the iOS, macOS and versioned framework layouts keep it.
Resolution findExecutable(FileTree& tree, Node& bundle, std::string_view name);

struct XCFrameworkChoice {
    std::string platform; ///< As `--platform` takes it; any one if empty.
    std::string arch;     ///< Any if empty.
    std::string preferredPlatform;
};

struct XCFrameworkPart {
    std::string path; ///< Inside the xcframework.
    std::string platform;
};

/// The libraries for the platforms chosen, a device's first. By default there is only that one.
std::vector<XCFrameworkPart> chooseLibraries(FileTree& tree, Node& xcframework, const XCFrameworkChoice& choice);

} // namespace catscan
