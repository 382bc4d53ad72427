#pragma once

#include "origin/debug_files.h"

namespace catscan {

class SharedCache;
struct CachedImage;

struct ImageIdentity {
    std::string name;
    std::string path;
    std::string arch;
    std::optional<std::string> systemPath; ///< For a system image, its path on the device.
};

/// Reads the image in `slice`, which lies in `file`. Throws if none of it can be read. `debugFiles` can be null.
ImagePtr readImage(const FileContents& file, Bytes slice, ImageIdentity identity,
                   std::shared_ptr<DebugFiles> debugFiles);

/// Reads one of a cache's libraries, as a system image. Throws, naming the cache and the library, if none of it can be
/// read.
ImagePtr readImage(const std::shared_ptr<const SharedCache>& cache, const CachedImage& image);

} // namespace catscan
