#pragma once

#include "support/toolchain.h"

#include <span>

namespace catscan::test {

/// Something to time.
struct Subject {
    std::string name;
    Path input;
    Path other;                  ///< A second build, for `diff`.
    std::vector<Path> peerFiles; ///< The same code in the form that the peer can read.
    std::string arch;
};

std::span<const std::string_view> shapeNames();

/// Builds a seeded app of this shape under `cache`, unless it is there, at `percent` of its full size. Returns it with
/// classic fixups and symbols and then, with `everyForm`, with chained fixups and stripped.
std::vector<Subject> generate(std::string_view shape, unsigned percent, const Path& cache, bool everyForm);

} // namespace catscan::test
