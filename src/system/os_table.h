#pragma once

#include <catscan/os.h>

#include <vector>

namespace catscan {

/// Reads a name such as "ios12" or "macos10.14.4". Throws if it names no release.
OSRelease parseRelease(std::string_view name, bool simulator);

/// The newest release that runs this architecture of this platform.
OSRelease newestRelease(const Target& target, std::string_view arch);

/// One release for each row of the table, from the deployment target to the newest that runs the architecture.
std::vector<OSRelease> releasesFrom(const Target& target, std::string_view arch);

/// The deployment target as a release.
OSRelease oldestRelease(const Target& target);

/// Whether an install name is that of a library of the OS or of Xcode.
bool isSystemPath(std::string_view path);

/// The release of iOS that came with this one.
Version asOnIOS(Platform platform, Version version);

/// Whether this release has a library of this name in /usr/lib/swift.
bool suppliesSwiftLibrary(const OSRelease& os, std::string_view fileName);

/// Reads a name that `--platform` takes, and returns its usual spelling. Throws if it is not one.
std::string parsePlatformName(std::string_view name);

} // namespace catscan
