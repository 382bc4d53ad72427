#pragma once

#include "cache/cache_header.h"
#include "input/file_contents.h"

namespace catscan {

/// A shared cache's main file and its sub-caches, mapped.
struct CacheFiles {
    /// Throws, naming the file, if one is missing, damaged or from another cache.
    explicit CacheFiles(const std::string& mainPath);

    [[nodiscard]] CacheHeader header() const { return CacheHeader(files.front().bytes); }
    [[nodiscard]] std::uint64_t mappedSize() const;

    std::vector<FileContents> files;
    std::vector<std::string> paths;
    std::vector<CacheMapping> mappings; ///< The main file's first.

private:
    CacheHeader add(const std::string& path);
};

} // namespace catscan
