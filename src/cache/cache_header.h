// dyld_cache_header, which starts each file of a shared cache, and the tables that it leads to.
#pragma once

#include "support/bytes.h"

#include <catscan/os.h>

#include <string>
#include <vector>

namespace catscan {

/// dyld_cache_mapping_and_slide_info.
struct CacheMapping {
    Bytes bytes;     ///< Their base is their address.
    Bytes slideInfo; ///< Empty if the pointers here are plain addresses.
};

/// dyld_subcache_entry.
struct SubCacheEntry {
    std::string_view uuid;
    std::string suffix; ///< What its file name adds to the main file's.
};

/// dyld_cache_image_info.
struct CachedImage {
    std::uint64_t address = 0; ///< Of its Mach header.
    std::string_view path;
};

struct AddressRange {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
};

/// The header has no version number. It grows with each release, and a field that lies past its end reads as 0.
class CacheHeader {
public:
    /// Throws if the file is not a shared cache, or is from before iOS 14.
    explicit CacheHeader(Bytes file);

    [[nodiscard]] std::string_view arch() const;
    [[nodiscard]] std::string_view uuid() const;
    /// The OS version is the `minimum`, and is 0 before iOS 15.
    [[nodiscard]] Target target() const;
    [[nodiscard]] std::vector<CacheMapping> mappings() const;

    // Only the main file has these.
    [[nodiscard]] std::vector<SubCacheEntry> subCaches() const;
    [[nodiscard]] std::vector<CachedImage> images() const;
    [[nodiscard]] AddressRange dylibsTrie() const;
    /// From the address of the first mapping. 0 before iOS 16.
    [[nodiscard]] std::uint64_t objcOptsOffset() const;

private:
    template <typename T>
    [[nodiscard]] T field(std::uint64_t offset) const;
    /// The entries of the table whose offset and count are at `offset`.
    [[nodiscard]] std::vector<Bytes> table(std::uint64_t offset, std::uint64_t entrySize, const char* name) const;

    Bytes file_;
    Bytes header_;
};

} // namespace catscan
