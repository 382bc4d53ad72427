#pragma once

#include <string_view>
#include <utility>

namespace catscan {

/// In version 1, a process has its classes in one list, and no platform, initializers, swizzles, fingerprints or
/// selector references.
inline constexpr unsigned kSnapshotVersion = 2;

/// A process's classes are stored in parts, so that extensions can share those of the app's frameworks. A part is an
/// image with its classes, or one class that other images extend. This is the image's role and that class's name.
using PartKey = std::pair<std::string_view, std::string_view>;

} // namespace catscan
