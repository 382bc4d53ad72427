#pragma once

#include "support/hash_index.h"
#include "support/lazy.h"
#include "support/string_map.h"

#include <catscan/image.h>

namespace catscan {

class ProblemLog;
class Slice;
class Tables;

/// A method, without the origin that takes symbols to find.
struct MethodAt {
    const Implementation* owner;
    Side side;
    std::string_view selector;
    std::uint64_t imp;
};

/// Finds the methods of an image's classes and categories by address or by selector. Safe to use from several threads.
class ImageMethods {
public:
    ImageMethods(const Slice& slice, const Tables& tables, ProblemLog& log)
        : slice_(slice), tables_(tables), log_(log) {}

    /// The first method that a function implements, or null.
    [[nodiscard]] const MethodAt* at(std::uint64_t function) const;
    /// In the order of the image's tables.
    [[nodiscard]] llvm::SmallVector<const MethodAt*, 4> named(std::string_view selector) const;

private:
    [[nodiscard]] std::span<const MethodAt> all() const;

    const Slice& slice_;
    const Tables& tables_;
    ProblemLog& log_;
    Lazy<std::vector<MethodAt>> all_;
    Lazy<HashIndex> byAddress_;
    Lazy<HashIndex> bySelector_;
};

} // namespace catscan
