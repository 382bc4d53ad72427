#include "system/host.h"

#include "support/format.h"
#include "support/naming.h"
#include "system/cache_search.h"

#include <llvm/ADT/STLExtras.h>

#include <filesystem>

namespace catscan {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCoreSimulator = "Library/Developer/CoreSimulator";

/// From 27 a runtime brings its cache with it.
void addCachesInRuntimes(const fs::path& top, std::vector<std::string>& found) {
    for (const fs::path runtime : entriesOf(top / kCoreSimulator / "Profiles/Runtimes"))
        llvm::append_range(found, cachesOfRoot(runtime / "Contents/Resources/RuntimeRoot"));
}

std::vector<std::string> simulatorCaches(const Host& host) {
    std::vector<std::string> found;
    for (const fs::path top : {host.root, host.home}) {
        // Before 27 the Mac builds one for each runtime, again after each of its own updates.
        for (const std::string& build : entriesOf(top / kCoreSimulator / "Caches/dyld"))
            for (const std::string& runtime : entriesOf(build))
                llvm::append_range(found, cachesIn(runtime));
        addCachesInRuntimes(top, found);
        for (const std::string& volume : entriesOf(top / kCoreSimulator / "Volumes"))
            addCachesInRuntimes(volume, found);
    }
    return found;
}

} // namespace

Host Host::current() {
    const char* home = std::getenv("HOME");
    return {"/", home != nullptr ? home : "/"};
}

std::string Host::cacheFor(const Target& target, std::string_view arch) const {
    const bool isForMac = target.platform == Platform::MacOS || target.platform == Platform::MacCatalyst ||
                          target.platform == Platform::Unknown;
    if (!isForMac && !target.simulator)
        throw Error(
            fmt::format("--system host has no cache for {} devices; give a device's cache, or a simulator build",
                        target.platformName()));

    // The newest is best, then one of exactly this architecture, then the last by path.
    std::optional<std::tuple<Version, bool, std::string>> best;
    for (const std::string& path : target.simulator ? simulatorCaches(*this) : cachesOfRoot(root)) {
        const FileContents file = mapFile(path);
        const CacheHeader header = naming(path, [&] { return CacheHeader(file.bytes); });
        const bool isForPlatform = !target.simulator || header.target().platformName() == target.platformName();
        if (isForPlatform && isSameFamily(header.arch(), arch))
            best = std::max(best, std::optional(std::tuple(header.target().minimum, header.arch() == arch, path)));
    }
    if (!best)
        throw Error(
            fmt::format("--system host finds no dyld shared cache for {} ({}) on this machine; give the path of "
                        "a cache, a RuntimeRoot or an index",
                        target.platformName(), arch));
    return std::get<std::string>(*best);
}

} // namespace catscan
