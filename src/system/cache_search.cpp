#include "system/cache_search.h"

#include "input/slices.h"
#include "support/format.h"

#include <catscan/names.h>

#include <llvm/ADT/STLExtras.h>

#include <filesystem>

namespace catscan {
namespace {

namespace fs = std::filesystem;

/// Where a root keeps its caches. From iOS 16 and macOS 13 they are in a cryptex, under the same paths.
constexpr std::array kCryptexes{"", "System/Volumes/Preboot/Cryptexes/OS", "private/preboot/Cryptexes/OS"};
constexpr std::array kCacheFolders{"System/Library/dyld", "System/Library/Caches/com.apple.dyld"};

/// Those of the highest level of folders that has any.
std::vector<std::string> cachesBelow(const std::string& top) {
    std::error_code ignored;
    std::vector<std::string> found;
    for (std::vector<std::string> level{top}; !level.empty() && found.empty();) {
        std::vector<std::string> next;
        for (const std::string& folder : level) {
            llvm::append_range(found, cachesIn(folder));
            for (std::string& entry : entriesOf(folder))
                if (fs::is_directory(fs::symlink_status(entry, ignored)))
                    next.push_back(std::move(entry));
        }
        level = std::move(next);
    }
    return found;
}

} // namespace

std::vector<std::string> entriesOf(const std::string& folder) {
    std::error_code error;
    std::vector<std::string> entries;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
        entries.push_back(entry->path());
    std::ranges::sort(entries);
    return entries;
}

std::vector<std::string> cachesIn(const std::string& folder) {
    std::error_code ignored;
    std::vector<std::string> found = entriesOf(folder);
    std::erase_if(found, [&](const std::string& path) {
        return !isMainCacheName(leafName(path)) || !fs::is_regular_file(path, ignored);
    });
    return found;
}

std::vector<std::string> cachesOfRoot(const std::string& root) {
    for (const char* cryptex : kCryptexes)
        for (const char* folder : kCacheFolders)
            if (std::vector<std::string> found = cachesIn(fs::path(root) / cryptex / folder); !found.empty())
                return found;
    return {};
}

FoundCaches findCaches(const std::string& path) {
    std::error_code ignored;
    if (!fs::is_directory(path, ignored))
        return {{path}};
    if (std::vector<std::string> found = cachesIn(path); !found.empty())
        return {std::move(found)};
    // A root of loose libraries has hundreds of thousands of files, so only the usual places in it are searched.
    const bool hasLooseLibraries = fs::exists(fs::path(path) / "usr/lib/libobjc.A.dylib", ignored);
    if (std::vector<std::string> found = cachesOfRoot(path); !found.empty() || hasLooseLibraries)
        return {std::move(found), true};
    std::vector<std::string> found = cachesBelow(path);
    const bool isRoot = found.empty();
    return {std::move(found), isRoot};
}

std::vector<std::shared_ptr<const SharedCache>> openCaches(const std::vector<std::string>& mainFiles) {
    std::vector<std::shared_ptr<const SharedCache>> caches;
    for (const std::string& path : mainFiles) {
        const auto cache = SharedCache::open(path);
        for (const auto& other : caches)
            if (other->arch() == cache->arch())
                throw Error(path, fmt::format("is a shared cache for {}, and so is {}; give one of them", cache->arch(),
                                              other->path()));
        caches.push_back(cache);
    }
    return caches;
}

} // namespace catscan
