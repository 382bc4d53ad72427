// A file to its architectures.
#pragma once

#include "support/bytes.h"
#include "support/problem_log.h"

#include <span>
#include <vector>

namespace catscan {

/// Whether a file that starts like this could hold Mach-O code. Scans pass over all others.
bool mayHoldCode(std::string_view head);
bool isZip(std::string_view head);

inline bool isSharedCache(std::string_view head) {
    return head.starts_with("dyld_v1");
}
/// Whether a file has the name that Apple gives to a shared cache's main file, rather than to one of its parts.
bool isMainCacheName(std::string_view name);

inline bool isGitLfsPointer(std::string_view head) {
    return head.starts_with("version https://git-lfs");
}
inline constexpr std::string_view kGitLfsPointer = "is a git-lfs pointer, not the file itself; run `git lfs pull`";

struct SliceBytes {
    std::string arch; ///< lipo's name.

    std::uint32_t fileType = 0; ///< MH_OBJECT for a static library.
    bool isArchive = false;
    Bytes bytes;
    std::optional<Problem> damage; ///< Why this slice of a fat file cannot be read.
    bool isSharedCache = false;
};

/// Thrown for a well-formed file of a kind that catscan does not read. Scans pass over these quietly.
class NotCode : public Error {
public:
    using Error::Error;
};

/// The slices of a thin or fat file, most useful architecture first.
std::vector<SliceBytes> slicesOf(Bytes file);

/// Lower for the architectures that are chosen by default; arm64 is first.
std::size_t archRank(std::string_view arch);
std::span<const std::string_view> knownArchs();

/// Whether it is a dylib or a bundle.
bool isLibrary(const SliceBytes& slice);

/// Throws, naming what it is, unless this Mach-O file type can hold Objective-C.
void requireLoadable(std::uint32_t fileType);
/// The same for the whole header.
void requireImage(Bytes bytes);

} // namespace catscan
