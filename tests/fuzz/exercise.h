#pragma once

#include "support/files.h"

#include <array>

namespace catscan::test {

inline constexpr std::array<std::string_view, 6> kFuzzTargets{"image",  "archive", "container",
                                                              "origin", "stored",  "cache"};

/// In the bytes of a `cache`, this comes before each sub-cache's suffix, a zero and its contents.
inline constexpr std::string_view kSubCacheMark = "<sub-cache>";

/// Gives bytes to the real command line, as the kind of file that `target` stands for:
///   image, archive  an input, through the tables, the replay, the check and the comparison
///   container       a zip or, if it is not one, the Info.plist of an app and of an xcframework
///   origin          a dSYM's DWARF file or, if it is not Mach-O, a link map
///   stored          a system index or, if it is not one, a baseline and a snapshot
///   cache           a dyld shared cache with its sub-caches, as an input, as a system and to index
/// Returns what was wrong with the outcome: an exit code above 2, invalid JSON, a control character in text, or an
/// exit 2 that does not name the file. Empty if nothing was.
std::string exercise(std::string_view target, std::string_view bytes);

/// The image that goes with the `origin` and `stored` files.
Path companionImage();

} // namespace catscan::test
