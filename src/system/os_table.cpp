// Everything that differs between OS releases. docs/model.md gives the source of each column.
#include "system/os_table.h"

#include "support/format.h"

#include <catscan/error.h>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/VersionTuple.h>

#include <algorithm>
#include <array>

namespace catscan {
namespace {

enum Behaviour : std::uint8_t {
    MetaclassProtocols = 1,
    SwiftLoadAborts = 2,
    Catlist2 = 4,
    UpwardHeights = 8,
    SystemFirst = 16,
    DelayInit = 32,
};

struct Row {
    Version macOS, iOS, watchOS, visionOS; ///< tvOS and Mac Catalyst have iOS's numbers.
    std::string_view objc4;
    Loader onMac; ///< Simulators too.
    Loader onDevice;
    unsigned behaviours;
};

constexpr auto v = Version::of;
using enum Loader;
constexpr unsigned kSince779 = SwiftLoadAborts | Catlist2;
constexpr unsigned kSince818 = kSince779 | UpwardHeights;
constexpr unsigned kSince912 = kSince818 | SystemFirst | DelayInit;

// clang-format off
constexpr std::array<Row, 10> kRows{{
//   macOS         iOS          watchOS      visionOS     objc4    Mac    device
    {v(10, 14, 0), v(12, 0, 0), v(5, 0, 0),  {},          "750.1", Dyld2, Dyld2, MetaclassProtocols},
    {v(10, 14, 4), v(12, 2, 0), v(5, 2, 0),  {},          "756.2", Dyld2, Dyld2, MetaclassProtocols | SwiftLoadAborts},
    {v(10, 15, 0), v(13, 0, 0), v(6, 0, 0),  {},          "779.1", Dyld2, Dyld3, kSince779},
    {v(11, 0, 0),  v(14, 0, 0), v(7, 0, 0),  {},          "818.2", Dyld2, Dyld3, kSince818},
    {v(12, 0, 0),  v(15, 0, 0), v(8, 0, 0),  {},          "838",   Dyld4, Dyld4, kSince818},
    {v(13, 0, 0),  v(16, 0, 0), v(9, 0, 0),  {},          "866.9", Dyld4, Dyld4, kSince818},
    {v(14, 0, 0),  v(17, 0, 0), v(10, 0, 0), v(1, 0, 0),  "906",   Dyld4, Dyld4, kSince818 | SystemFirst},
    {v(14, 4, 0),  v(17, 4, 0), v(10, 4, 0), v(1, 1, 0),  "912.3", Dyld4, Dyld4, kSince912},
    {v(15, 0, 0),  v(18, 0, 0), v(11, 0, 0), v(2, 0, 0),  "928.2", Dyld4, Dyld4, kSince912},
    {v(26, 0, 0),  v(26, 0, 0), v(26, 0, 0), v(26, 0, 0), "951.1", Dyld4, Dyld4, kSince912},
}};
// clang-format on

struct PlatformName {
    Platform platform;
    std::string_view name;
    std::string_view displayName;
};

/// The first name of each platform is the one shown.
constexpr std::array<PlatformName, 10> kPlatformNames{{
    {Platform::MacOS, "macos", "macOS"},
    {Platform::IOS, "ios", "iOS"},
    {Platform::TvOS, "tvos", "tvOS"},
    {Platform::WatchOS, "watchos", "watchOS"},
    {Platform::VisionOS, "visionos", "visionOS"},
    {Platform::MacCatalyst, "maccatalyst", "Mac Catalyst"},
    {Platform::Unknown, "unknown", "an unknown platform"},
    {Platform::MacOS, "macosx"},
    {Platform::IOS, "ipados"},
    {Platform::VisionOS, "xros"},
}};

const PlatformName& namesOf(Platform platform) {
    return *std::ranges::find(kPlatformNames, platform, &PlatformName::platform);
}

Platform platformNamed(std::string_view name) {
    const auto found = std::ranges::find(kPlatformNames, name, &PlatformName::name);
    return found == kPlatformNames.end() ? Platform::Unknown : found->platform;
}

Version versionIn(const Row& row, Platform platform) {
    switch (platform) {
    case Platform::MacOS: return row.macOS;
    case Platform::WatchOS: return row.watchOS;
    case Platform::VisionOS: return row.visionOS;
    default: return row.iOS;
    }
}

unsigned majorOf(Version version) {
    return version.packed >> 16;
}

OSRelease releaseOf(Platform platform, Version version, bool simulator) {
    const Row* row = &kRows.front();
    for (const Row& candidate : kRows)
        if (versionIn(candidate, platform) <= version)
            row = &candidate;
    const bool onMac = simulator || platform == Platform::MacOS || platform == Platform::MacCatalyst;
    const auto has = [&](Behaviour behaviour) { return (row->behaviours & behaviour) != 0; };
    const Loader loader = onMac ? row->onMac : row->onDevice;
    return {.platform = platform,
            .version = version,
            .objc4 = row->objc4,
            .loader = loader,
            .modelled = version >= versionIn(*row, platform) && majorOf(version) <= majorOf(kRows.back().macOS),
            .measuresUpwardLinks = has(UpwardHeights),
            .readsCatlist2 = has(Catlist2),
            .addsProtocolsToMetaclass = has(MetaclassProtocols),
            .abortsOnSwiftCategoryLoad = has(SwiftLoadAborts),
            // On devices, dyld2's accelerator tables rank the cache's images last too.
            .attachesSystemFirst = has(SystemFirst) || (loader == Dyld2 && !onMac),
            .honoursDelayInit = has(DelayInit)};
}

/// Object files and very old images name no platform.
Platform likelyPlatform(const Target& target, std::string_view arch) {
    if (target.platform != Platform::Unknown)
        return target.platform;
    if (arch == "armv7k" || arch == "arm64_32")
        return Platform::WatchOS;
    return arch.starts_with("arm") ? Platform::IOS : Platform::MacOS;
}

} // namespace

bool isSameFamily(std::string_view arch, std::string_view other) {
    const auto familyOf = [](std::string_view name) -> std::string_view {
        if (name.starts_with("arm64e") || name == "arm64v8")
            return "arm64";
        if (name == "armv7s" || name == "armv6")
            return "armv7";
        return name == "x86_64h" ? "x86_64" : name;
    };
    return familyOf(arch) == familyOf(other);
}

std::string Version::text() const {
    std::string text = std::to_string(packed >> 16);
    if ((packed & 0xFFFF) != 0)
        text += fmt::format(".{}", packed >> 8 & 0xFF);
    if ((packed & 0xFF) != 0)
        text += fmt::format(".{}", packed & 0xFF);
    return text;
}

std::string Target::platformName() const {
    return std::string(namesOf(platform).name) + (simulator ? "-simulator" : "");
}

std::string OSRelease::name() const {
    return std::string(namesOf(platform).name) + version.text();
}

std::string OSRelease::displayName() const {
    return fmt::format("{} {}", namesOf(platform).displayName, version.text());
}

std::string_view OSRelease::loaderName() const {
    return std::array{"dyld2", "dyld3", "dyld4"}[static_cast<std::size_t>(loader)];
}

OSRelease parseRelease(std::string_view name, bool simulator) {
    const std::string lower = llvm::StringRef(name).lower();
    const llvm::StringRef letters = llvm::StringRef(lower).take_while(llvm::isAlpha);
    const Platform platform = platformNamed(letters);
    llvm::VersionTuple parts;
    if (platform == Platform::Unknown ||
        parts.tryParse(llvm::StringRef(lower).drop_front(letters.size()).ltrim(" -")) || parts.getMajor() == 0 ||
        parts.getMajor() > 99 || parts.getMinor() > 99U || parts.getSubminor() > 99U)
        throw Error(
            fmt::format("--os {} is not a release; give a platform and a version, such as ios18, macos10.14, tvos15, "
                        "watchos9, visionos2 or maccatalyst14",
                        name));
    const Version version =
        Version::of(parts.getMajor(), parts.getMinor().value_or(0), parts.getSubminor().value_or(0));
    const unsigned beforeRenumbering = majorOf(versionIn(kRows[kRows.size() - 2], platform));
    if (parts.getMajor() > beforeRenumbering && version < kRows.back().macOS)
        throw Error(fmt::format("--os {} is not a release: {} went from {} to 26", name, namesOf(platform).displayName,
                                beforeRenumbering));
    return releaseOf(platform, version, simulator);
}

OSRelease newestRelease(const Target& target, std::string_view arch) {
    const Platform platform = likelyPlatform(target, arch);
    Version newest = std::max(kRows.back().macOS, target.minimum);
    if (arch == "armv7k")
        newest = Version::of(8);
    else if (arch == "i386" || arch.starts_with("armv"))
        newest = platform == Platform::MacOS     ? Version::of(10, 14)
                 : platform == Platform::WatchOS ? Version::of(6)
                                                 : Version::of(10);
    return releaseOf(platform, newest, target.simulator);
}

OSRelease oldestRelease(const Target& target) {
    return releaseOf(target.platform, target.minimum, target.simulator);
}

std::vector<OSRelease> releasesFrom(const Target& target, std::string_view arch) {
    const OSRelease newest = newestRelease(target, arch);
    if (target.platform == Platform::Unknown || target.minimum >= newest.version)
        return {newest};
    // Whatever the deployment target says, arm64 Macs and their simulators began with macOS 11 and iOS 14.
    const bool onArmMac = arch.starts_with("arm64") && (target.simulator || target.platform == Platform::MacOS ||
                                                        target.platform == Platform::MacCatalyst);
    const Version oldest = std::max(target.minimum, onArmMac ? versionIn(kRows[3], target.platform) : Version());
    std::vector<OSRelease> releases{releaseOf(target.platform, oldest, target.simulator)};
    for (const Row& row : kRows)
        if (const Version version = versionIn(row, target.platform); version > oldest && version <= newest.version)
            releases.push_back(releaseOf(target.platform, version, target.simulator));
    return releases;
}

bool isSystemPath(std::string_view path) {
    return path.starts_with("/System/") || path.starts_with("/usr/lib/") || path.starts_with("/Developer/") ||
           path.starts_with("/Library/Apple/") || path.starts_with("@rpath/libswift");
}

Version asOnIOS(Platform platform, Version version) {
    if (platform != Platform::MacOS && platform != Platform::WatchOS && platform != Platform::VisionOS)
        return version;
    if (version >= kRows.back().macOS)
        return version;
    Version same = v(11, 0, 0);
    for (const Row& row : kRows)
        if (versionIn(row, platform) <= version)
            same = row.iOS;
    return same;
}

bool suppliesSwiftLibrary(const OSRelease& os, std::string_view fileName) {
    if (!fileName.starts_with("libswift") || fileName == "libswiftXCTest.dylib")
        return false;
    // Apps carry these two for the releases before.
    const Version first = fileName == "libswift_Concurrency.dylib"        ? v(15, 0, 0)
                          : fileName == "libswiftCompatibilitySpan.dylib" ? v(26, 0, 0)
                                                                          : v(12, 2, 0);
    return asOnIOS(os.platform, os.version) >= first;
}

std::string parsePlatformName(std::string_view name) {
    const std::string lower = llvm::StringRef(name).lower();
    llvm::StringRef rest = lower;
    const bool simulator = rest.consume_back("-simulator");
    const Target target{platformNamed(rest == "ios-maccatalyst" ? "maccatalyst" : rest), simulator};
    if (target.platform == Platform::Unknown)
        throw Error(fmt::format(
            "--platform {} is not a platform; give ios, tvos, watchos or visionos, with or without -simulator, "
            "or macos or maccatalyst",
            name));
    return target.platformName();
}

} // namespace catscan
