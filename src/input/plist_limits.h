#pragma once

#include "support/bytes.h"

namespace catscan {

/// Throws for a property list that libplist could not safely parse. It recurses once for each level of nesting, and
/// copies an object each time a binary list refers to it, so a kilobyte can stand for terabytes.
void requireModestPlist(const Bytes& plist, bool isBinary);

} // namespace catscan
