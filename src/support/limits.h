// Past one of these, catscan refuses and names the limit. docs/limits.md lists them for users.
#pragma once

#include "support/format.h"

#include <cstdint>

namespace catscan::limits {

/// Offsets in a slice, a link map and a stored file have 32 bits.
inline constexpr std::uint64_t kFileBytes = std::uint64_t{4} << 30;
inline constexpr std::uint64_t kInflatedBytes = std::uint64_t{16} << 30;
/// Class, category and library names are repeated in the output, so a long one would multiply it.
inline constexpr unsigned kNameBytes = 4096;
inline constexpr unsigned kNestedContainers = 8;
inline constexpr unsigned kFolderDepth = 256;
inline constexpr unsigned kSymlinkHops = 32;
inline constexpr unsigned kZipMembers = 1'000'000;
inline constexpr unsigned kNestedZips = 256;
/// LLVM compares each section and note with every other.
inline constexpr unsigned kLoadCommandBytes = 1 << 20;
inline constexpr unsigned kInitializers = 100'000;
inline constexpr unsigned kImagesInProcess = 8192;
inline constexpr unsigned kImagesInCache = 65536;
/// A path counts once more for each kPathBytes of its length.
inline constexpr unsigned kLibraryPaths = 1'000'000;
inline constexpr unsigned kPathBytes = 64;
/// Classes, categories, links and paths that are gone through again because processes share a library.
inline constexpr unsigned kRepeatedRecords = 4'000'000;
inline constexpr unsigned kFindingsOnOneMethod = 1024;
/// The steps that each byte of an image earns for reading what its entries share.
inline constexpr unsigned kWorkPerByte = 128;
/// So lists may add up to twice the file's size, and the code that is decoded to eight times it.
inline constexpr unsigned kWorkPerListByte = 64;
inline constexpr unsigned kWorkPerCodeByte = 16;
/// Bytes of DWARF tables that may be read for each byte of the file.
inline constexpr unsigned kDwarfFactor = 16;
/// The interpreter's steps: for one +load, initializer or other function, and for all of an image's together.
inline constexpr unsigned kStepsInOneRun = 400'000;
inline constexpr unsigned kStepsInImage = 4'000'000;
inline constexpr unsigned kStepsPerImageByte = 2;
inline constexpr unsigned kBindingSteps = 16'000'000;
/// Repairing bytes that are not UTF-8 can make a name three times as long.
inline constexpr unsigned kStoredNameBytes = 4 * kNameBytes;
inline constexpr unsigned kComparedSuperclasses = 100'000'000;
inline constexpr unsigned kIndexedTextBytes = 16384;
/// A longer string is charged to the image's budget each time that it is read.
inline constexpr unsigned kLongStringBytes = 1024;
inline constexpr unsigned kTrieEdgeBytes = 16 * kNameBytes;
inline constexpr unsigned kSelectorsInSurvey = 100;

/// "is over the limit of 8,192 images"
inline std::string over(std::uint64_t limit, std::string_view what) {
    return fmt::format("is over the limit of {} {}", roundNumber(limit), what);
}

/// "is over the limit of 4 GiB"
inline std::string overSize(std::uint64_t limit) {
    return "is over the limit of " + roundSize(limit);
}

} // namespace catscan::limits
