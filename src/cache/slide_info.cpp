// A pointer in a shared cache shares its word with the distance to the next pointer and, on arm64e, with how it is
// signed. The target can be had from the word alone, so the chains are never walked.
#include "cache/slide_info.h"

#include "support/format.h"

#include <llvm/Support/MathExtras.h>

namespace catscan {
namespace {

constexpr const char* kStructure = "dyld_cache_slide_info";

std::uint64_t lowBits(std::uint64_t word, unsigned count) {
    return word & llvm::maskTrailingOnes<std::uint64_t>(count);
}

/// What one mapping's slide info says about its pointers.
class SlideInfo {
public:
    explicit SlideInfo(Bytes info) : version_(info.read<std::uint32_t>(0, {kStructure, "version"})) {
        switch (version_) {
        case 1: break;
        case 2:
            deltaMask_ = info.read<std::uint64_t>(24, {kStructure, "delta_mask"});
            valueAdd_ = info.read<std::uint64_t>(32, {kStructure, "value_add"});
            break;
        case 3:
        case 5: valueAdd_ = info.read<std::uint64_t>(16, {kStructure, "value_add"}); break;
        default: throw Error(fmt::format("has slide info of version {}, and catscan reads 1, 2, 3 and 5", version_));
        }
    }

    /// 0 for a null pointer.
    [[nodiscard]] std::uint64_t targetOf(std::uint64_t word) const {
        switch (version_) {
        case 2: {
            const std::uint64_t offset = lowBits(word & ~deltaMask_, 56);
            return offset == 0 ? 0 : valueAdd_ + offset;
        }
        case 3: {
            const bool isAuthenticated = (word >> 63) != 0;
            return isAuthenticated ? valueAdd_ + lowBits(word, 32) : lowBits(word, 43);
        }
        case 5: return word == 0 ? 0 : valueAdd_ + lowBits(word, 34);
        default: return word;
        }
    }

private:
    std::uint32_t version_;
    std::uint64_t deltaMask_ = 0;
    std::uint64_t valueAdd_ = 0;
};

class SlidPointers final : public PointerReader {
public:
    SlidPointers(const std::vector<CacheMapping>& mappings, unsigned pointerSize) : is64_(pointerSize == 8) {
        for (const CacheMapping& mapping : mappings)
            if (!mapping.slideInfo.empty())
                slid_.push_back(
                    {mapping.bytes.base(), mapping.bytes.base() + mapping.bytes.size(), SlideInfo(mapping.slideInfo)});
        std::ranges::sort(slid_, {}, &SlidMapping::end);
    }

    /// In a cache's address space, the base of any bytes is their address.
    Pointer read(const Bytes& bytes, std::uint64_t offset, Field field) const override {
        std::uint64_t word =
            is64_ ? bytes.read<std::uint64_t>(offset, field) : bytes.read<std::uint32_t>(offset, field);
        const std::uint64_t address = bytes.base() + offset;
        const auto mapping = std::ranges::upper_bound(slid_, address, {}, &SlidMapping::end);
        if (mapping != slid_.end() && address >= mapping->start)
            word = mapping->info.targetOf(word);
        return word == 0 ? Pointer() : Pointer::to(word);
    }

    bool isFixedUp(std::uint64_t /*offset*/) const override { return false; }

private:
    struct SlidMapping {
        std::uint64_t start;
        std::uint64_t end;
        SlideInfo info;
    };

    bool is64_;
    std::vector<SlidMapping> slid_;
};

} // namespace

std::unique_ptr<PointerReader> readSlideInfo(const std::vector<CacheMapping>& mappings, unsigned pointerSize) {
    return std::make_unique<SlidPointers>(mappings, pointerSize);
}

} // namespace catscan
