#include "cache/cache_header.h"

#include "input/slices.h"
#include "macho/load_commands.h"
#include "support/limits.h"

#include <llvm/ADT/StringRef.h>

namespace catscan {
namespace {

constexpr Field kHeader{"dyld_cache_header"};

// Offsets in dyld_cache_header.
constexpr std::uint64_t kArch = 0x7;
constexpr std::uint64_t kMappingOffset = 0x10;
constexpr std::uint64_t kImagesOffsetOld = 0x18;
constexpr std::uint64_t kUuid = 0x58;
constexpr std::uint64_t kPlatform = 0xD8;
constexpr std::uint64_t kDylibsTrieAddr = 0x108;
constexpr std::uint64_t kMappingWithSlideOffset = 0x138;
constexpr std::uint64_t kOsVersion = 0x16C;
constexpr std::uint64_t kSubCacheArrayOffset = 0x188;
constexpr std::uint64_t kImagesOffset = 0x1C0;
constexpr std::uint64_t kCacheSubType = 0x1C8;
constexpr std::uint64_t kObjcOptsOffset = 0x1D0;

constexpr std::uint64_t kOldestHeaderBytes = 0x140;
constexpr std::uint64_t kUuidBytes = 16;

struct StoredMapping {
    std::uint64_t address;
    std::uint64_t size;
    std::uint64_t fileOffset;
    std::uint64_t slideInfoFileOffset;
    std::uint64_t slideInfoFileSize;
    std::uint64_t flags;
    std::uint32_t maxProt;
    std::uint32_t initProt;
};

struct StoredImage {
    std::uint64_t address;
    std::uint64_t modTime;
    std::uint64_t inode;
    std::uint32_t pathFileOffset;
    std::uint32_t pad;
};

// dyld_subcache_entry: a UUID, an offset and, from iOS 16, a suffix.
constexpr std::uint64_t kFileSuffix = 24;
constexpr std::uint64_t kFileSuffixBytes = 32;

} // namespace

CacheHeader::CacheHeader(Bytes file) : file_(file) {
    if (!isSharedCache(file.view()))
        throw Error("is not a dyld shared cache");
    // The first table follows the header directly.
    const auto size = file.read<std::uint32_t>(kMappingOffset, kHeader);
    header_ = file.slice(0, size, kHeader);
    if (size < kOldestHeaderBytes)
        throw Error("is a dyld shared cache from before iOS 14 and macOS 11, which catscan does not read");
}

template <typename T>
T CacheHeader::field(std::uint64_t offset) const {
    return header_.holds(offset, sizeof(T)) ? header_.read<T>(offset, kHeader) : T();
}

std::vector<Bytes> CacheHeader::table(std::uint64_t offset, std::uint64_t entrySize, const char* name) const {
    const std::uint64_t count = field<std::uint32_t>(offset + 4);
    const Bytes bytes = file_.slice(field<std::uint32_t>(offset), count * entrySize, {kHeader.structure, name});
    std::vector<Bytes> entries;
    entries.reserve(count);
    for (std::uint64_t index = 0; index < count; ++index)
        entries.push_back(bytes.slice(index * entrySize, entrySize, kHeader));
    return entries;
}

std::string_view CacheHeader::arch() const {
    const llvm::StringRef name = header_.slice(kArch, kMappingOffset - kArch, kHeader).view();
    return name.split('\0').first.ltrim(' ');
}

std::string_view CacheHeader::uuid() const {
    return header_.slice(kUuid, kUuidBytes, kHeader).view();
}

Target CacheHeader::target() const {
    return targetOf(field<std::uint32_t>(kPlatform), {field<std::uint32_t>(kOsVersion)});
}

std::vector<CacheMapping> CacheHeader::mappings() const {
    constexpr const char* kName = "dyld_cache_mapping_and_slide_info";
    std::vector<CacheMapping> mappings;
    for (const Bytes entry : table(kMappingWithSlideOffset, sizeof(StoredMapping), "mappingWithSlideOffset")) {
        const auto stored = entry.read<StoredMapping>(0, {kName});
        CacheMapping& mapping = mappings.emplace_back();
        mapping.bytes = Bytes(file_.slice(stored.fileOffset, stored.size, {kName, "size"}).view(), stored.address);
        if (stored.slideInfoFileSize != 0)
            mapping.slideInfo =
                file_.slice(stored.slideInfoFileOffset, stored.slideInfoFileSize, {kName, "slideInfoFileSize"});
    }
    if (mappings.empty())
        fail({kHeader.structure, "mappingWithSlideCount"}, kMappingWithSlideOffset, "is 0, so the file maps nothing");
    return mappings;
}

std::vector<SubCacheEntry> CacheHeader::subCaches() const {
    constexpr Field kSuffix{"dyld_subcache_entry", "fileSuffix"};
    const bool areNamed = header_.size() > kCacheSubType;
    std::vector<SubCacheEntry> entries;
    for (const Bytes entry :
         table(kSubCacheArrayOffset, kFileSuffix + (areNamed ? kFileSuffixBytes : 0), "subCacheArrayOffset")) {
        const std::string suffix =
            areNamed ? std::string(entry.string(kFileSuffix, kSuffix)) : '.' + std::to_string(entries.size() + 1);
        if (!suffix.starts_with('.') || suffix.find('/') != std::string::npos)
            fail(kSuffix, entry.base(), "does not name a file beside this one");
        entries.push_back({entry.slice(0, kUuidBytes, kHeader).view(), suffix});
    }
    return entries;
}

std::vector<CachedImage> CacheHeader::images() const {
    constexpr Field kPath{"dyld_cache_image_info", "pathFileOffset"};
    const std::uint64_t offset = header_.size() > kImagesOffset ? kImagesOffset : kImagesOffsetOld;
    if (field<std::uint32_t>(offset + 4) > limits::kImagesInCache)
        fail({kHeader.structure, "imagesCount"}, offset, limits::over(limits::kImagesInCache, "images"));
    std::vector<CachedImage> images;
    for (const Bytes entry : table(offset, sizeof(StoredImage), "imagesOffset")) {
        const auto stored = entry.read<StoredImage>(0, kPath);
        const std::string_view path = file_.string(stored.pathFileOffset, kPath);
        if (path.size() > limits::kNameBytes)
            fail(kPath, entry.base(), limits::overSize(limits::kNameBytes) + " for a name");
        images.push_back({stored.address, path});
    }
    return images;
}

AddressRange CacheHeader::dylibsTrie() const {
    return field<AddressRange>(kDylibsTrieAddr);
}

std::uint64_t CacheHeader::objcOptsOffset() const {
    return field<std::uint64_t>(kObjcOptsOffset);
}

} // namespace catscan
