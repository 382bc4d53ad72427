#pragma once

#include "cache/shared_cache.h"

namespace catscan {

/// The shared caches that a path stands for.
struct FoundCaches {
    std::vector<std::string> mainFiles;
    /// Whether libraries are also to be read from the path, as from the top of a file system.
    bool isRoot = false;
};

/// The main files that lie directly in a folder, sorted by name.
std::vector<std::string> cachesIn(const std::string& folder);

/// Those in the place where an OS keeps them.
std::vector<std::string> cachesOfRoot(const std::string& root);

/// Takes a main file, a system root, or any other folder with a cache in it or below it.
FoundCaches findCaches(const std::string& path);

/// Throws if one cannot be read, or if two are for one architecture.
std::vector<std::shared_ptr<const SharedCache>> openCaches(const std::vector<std::string>& mainFiles);

/// The entries of a folder, sorted by name. None if it cannot be listed.
std::vector<std::string> entriesOf(const std::string& folder);

} // namespace catscan
