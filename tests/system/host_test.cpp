#include "support/caches.h"
#include "support/fixture.h"
#include "system/host.h"

#include <catscan/error.h>

namespace catscan::test {
namespace {

constexpr Target kMac{Platform::MacOS};
constexpr Target kSimulator{Platform::IOS, true};
constexpr std::uint32_t kIOSSimulator = 7;
constexpr std::uint32_t kWatchOSSimulator = 9;

class HostSearch : public Fixture {
protected:
    /// A copy of the simulator's cache in a folder, which claims to be of another release.
    [[nodiscard]] std::string addRuntime(const Path& place, Version version,
                                         std::uint32_t platform = kIOSSimulator) const {
        const std::string bytes = Patch(simulator.main).set(0xD8, platform).set(0x16C, version.packed).bytes;
        return writeFile(place / "dyld_sim_shared_cache_arm64", bytes);
    }

    [[nodiscard]] std::string failureFor(const Target& target, std::string_view arch) const {
        try {
            return "found " + host.cacheFor(target, arch);
        } catch (const Error& error) {
            return error.what();
        }
    }

    const TestCache simulator{"ios26-simulator-arm64", folder.path()};
    const Path root = folder / "mac";
    const Path home = root / "Users/me";
    const Host host{root, home};
    const Path builtCaches = home / "Library/Developer/CoreSimulator/Caches/dyld/25A354";
};

TEST_F(HostSearch, AMacBuildGetsTheMacsCacheOfItsArchitecture) {
    const std::string intel = readFile(TestCache("macos26-x86_64", folder.path()).main);
    const std::string arm = readFile(TestCache("macos26-arm64e-far", folder.path()).main);
    for (const char* place : {"System/Library/dyld", "System/Volumes/Preboot/Cryptexes/OS/System/Library/dyld"}) {
        fs::remove_all(root);
        const Path forIntel = writeFile(root / place / "dyld_shared_cache_x86_64", intel);
        const Path forArm = writeFile(root / place / "dyld_shared_cache_arm64e", arm);
        writeFile(root / place / "dyld_shared_cache_arm64e.01", arm);
        EXPECT_EQ(host.cacheFor(kMac, "x86_64"), forIntel);
        EXPECT_EQ(host.cacheFor(kMac, "arm64"), forArm);
        EXPECT_EQ(host.cacheFor({Platform::MacCatalyst}, "arm64"), forArm);
    }
}

TEST_F(HostSearch, ASimulatorBuildGetsTheNewestRuntimeOfItsPlatform) {
    const std::string ios18 = addRuntime(builtCaches / "iOS-18-4", Version::of(18, 4));
    const std::string ios9 = addRuntime(builtCaches / "iOS-9-0", Version::of(9));
    const std::string watch = addRuntime(builtCaches / "watchOS-26-0", Version::of(26), kWatchOSSimulator);
    EXPECT_EQ(host.cacheFor(kSimulator, "arm64"), ios18);
    EXPECT_EQ(host.cacheFor({Platform::WatchOS, true}, "arm64"), watch);

    const std::string ios27 = addRuntime(
        root / "Library/Developer/CoreSimulator/Volumes/iOS_24A1/Library/Developer/CoreSimulator/Profiles" /
            "Runtimes/iOS 27.0.simruntime/Contents/Resources/RuntimeRoot/System/Library/Caches/com.apple.dyld",
        Version::of(27));
    EXPECT_EQ(host.cacheFor(kSimulator, "arm64"), ios27);
}

TEST_F(HostSearch, NoMatchIsAnError) {
    const std::string cache = addRuntime(builtCaches / "iOS-26-0", Version::of(26));
    ASSERT_EQ(host.cacheFor(kSimulator, "arm64"), cache);
    EXPECT_THAT(failureFor(kSimulator, "x86_64"), HasSubstr("no dyld shared cache for ios-simulator (x86_64)"));
    EXPECT_THAT(failureFor(kMac, "arm64"), HasSubstr("no dyld shared cache for macos"));
    EXPECT_THAT(failureFor({Platform::IOS}, "arm64"), HasSubstr("no cache for ios devices"));
}

TEST_F(HostSearch, TheCommandSaysWhichCacheItTook) {
    // Newer than any runtime that the machine under test really has.
    const std::string cache = addRuntime(builtCaches / "iOS-99-0", Version::of(99));
    const CommandResult result =
        tryShell(fmt::format("HOME={} {} why {} '-[NSString systemClash]' --system host", forShell(home),
                             forShell(CATSCAN_PROGRAM), forShell(simulator.app)));
    EXPECT_EQ(result.code, 0);
    EXPECT_THAT(result.output,
                AllOf(HasSubstr(cache + ": --system host is this cache, of iOS 99"), HasSubstr("MapKit")));
}

} // namespace
} // namespace catscan::test
