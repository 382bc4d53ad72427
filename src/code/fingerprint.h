#pragma once

#include <catscan/image.h>

namespace catscan {

/// A hash of a function's code that survives relinking and stripping. 0 if the code is not there to decode.
/// Baselines and snapshots store these, so a change to how they are made needs a new version of both.
std::uint64_t fingerprintOf(const Image& image, std::uint64_t function);

} // namespace catscan
