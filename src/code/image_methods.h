#pragma once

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
    /// The numbers of the methods, in chains that share a hash.
    class Index {
    public:
        Index(std::span<const MethodAt> methods, std::uint64_t (*hashOf)(const MethodAt&));

        static constexpr std::uint32_t kEnd = UINT32_MAX;
        [[nodiscard]] std::uint32_t first(std::uint64_t hash) const { return firsts_[hash & (firsts_.size() - 1)]; }
        [[nodiscard]] std::uint32_t next(std::uint32_t method) const { return nexts_[method]; }

    private:
        std::vector<std::uint32_t> firsts_;
        std::vector<std::uint32_t> nexts_;
    };

    [[nodiscard]] std::span<const MethodAt> all() const;

    const Slice& slice_;
    const Tables& tables_;
    ProblemLog& log_;
    Lazy<std::vector<MethodAt>> all_;
    Lazy<Index> byAddress_;
    Lazy<Index> bySelector_;
};

} // namespace catscan
