#pragma once

#include "support/files.h"

namespace catscan::test {

/// Writes a made-up arm64e shared cache for macOS 26 with about as many images, selectors and categories as Apple's.
/// Its code is a hole in the file, so it takes up far less of the disk than its size.
void writeLargeCache(const Path& path);

} // namespace catscan::test
