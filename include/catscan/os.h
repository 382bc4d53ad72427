#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace catscan {

enum class Platform : std::uint8_t { Unknown, MacOS, IOS, TvOS, WatchOS, VisionOS, MacCatalyst };

/// A version as load commands pack it: 16 bits of major, 8 of minor, 8 of patch.
struct Version {
    std::uint32_t packed = 0;

    static constexpr Version of(unsigned major, unsigned minor = 0, unsigned patch = 0) {
        return {major << 16 | minor << 8 | patch};
    }
    /// "10.14.4", or "12" for 12.0.0.
    [[nodiscard]] std::string text() const;
    auto operator<=>(const Version&) const = default;
};

/// What an image was built for.
struct Target {
    Platform platform = Platform::Unknown;
    bool simulator = false;
    Version minimum; ///< The deployment target.

    /// The name that `--platform` takes: "ios", "ios-simulator".
    [[nodiscard]] std::string platformName() const;
};

/// Whether a process of one architecture can load a slice of the other, as armv7s can armv7.
bool isSameFamily(std::string_view arch, std::string_view other);

enum class Loader : std::uint8_t { Dyld2, Dyld3, Dyld4 };

/// One OS release, and what its objc4 and dyld do differently from others.
struct OSRelease {
    Platform platform = Platform::MacOS;
    Version version;
    std::string_view objc4; ///< The source tag whose rules are replayed.
    Loader loader = Loader::Dyld4;
    bool modelled = true; ///< False for a release before or after the table, which borrows the nearest rules.
    bool measuresUpwardLinks = false;
    bool readsCatlist2 = false;
    bool addsProtocolsToMetaclass = false;
    bool abortsOnSwiftCategoryLoad = false;
    bool attachesSystemFirst = false; ///< The shared cache's categories go behind those of images on disk.
    bool honoursDelayInit = false;

    [[nodiscard]] std::string name() const;        ///< "ios18"
    [[nodiscard]] std::string displayName() const; ///< "iOS 18"
    [[nodiscard]] std::string_view loaderName() const;
};

} // namespace catscan
