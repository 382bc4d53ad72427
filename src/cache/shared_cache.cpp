#include "cache/shared_cache.h"

#include "cache/slide_info.h"
#include "input/slices.h"
#include "macho/trie.h"
#include "support/format.h"
#include "support/naming.h"

namespace catscan {
namespace {

constexpr std::string_view kLibobjc = "/usr/lib/libobjc.A.dylib";
constexpr std::string_view kDyld = "/usr/lib/dyld";

std::vector<Bytes> bytesOf(const std::vector<CacheMapping>& mappings) {
    std::vector<Bytes> all;
    all.reserve(mappings.size());
    for (const CacheMapping& mapping : mappings)
        all.push_back(mapping.bytes);
    return all;
}

/// From iOS 16, ObjCOptimizationHeader has it as an offset from the cache's first address.
std::uint64_t selectorBaseInHeader(const AddressSpace& space, std::uint64_t base, std::uint64_t header) {
    constexpr std::uint32_t kNewestVersion = 4;
    constexpr std::uint64_t kSelectorBaseOffset = 48;
    const auto version = space.read<std::uint32_t>(header, {"ObjCOptimizationHeader", "version"});
    if (version == 0 || version > kNewestVersion)
        throw Error(
            fmt::format("has an ObjC header of version {}, and catscan reads 1 to {}", version, kNewestVersion));
    return base + space.read<std::uint64_t>(header + kSelectorBaseOffset, {"ObjCOptimizationHeader"});
}

/// Before that, libobjc's objc_opt_t has it from version 16, as an offset from itself.
std::optional<std::uint64_t> selectorBaseInLibobjc(const AddressSpace& space, const LoadCommands& libobjc) {
    constexpr std::uint64_t kSelectorBaseOffset = 40;
    const auto section = std::ranges::find(libobjc.sections, "__objc_opt_ro", &Section::name);
    if (section == libobjc.sections.end())
        throw Error("has no ObjC header, without which its selectors cannot be read");
    const auto version = space.read<std::uint32_t>(section->address, {"objc_opt_t", "version"});
    if (version == 15)
        return std::nullopt;
    if (version != 16)
        throw Error(fmt::format("has an objc_opt_t of version {}, and catscan reads 15 and 16", version));
    return section->address + space.read<std::uint64_t>(section->address + kSelectorBaseOffset, {"objc_opt_t"});
}

} // namespace

std::shared_ptr<const SharedCache> SharedCache::open(const std::string& mainPath) {
    return naming(mainPath, [&] { return std::make_shared<const SharedCache>(mainPath); });
}

SharedCache::SharedCache(const std::string& mainPath)
    : files_(mainPath), budget_(Budget::forImage(files_.mappedSize())), space_(bytesOf(files_.mappings), budget_) {
    const CacheHeader header = files_.header();
    arch_ = header.arch();
    if (archRank(arch_) == knownArchs().size())
        throw Error(fmt::format("is a dyld shared cache for {}, an architecture that catscan does not know", arch_));
    readImages(header);
    const LoadCommands runtime = libobjc();
    pointers_ = readSlideInfo(files_.mappings, runtime.pointerSize);

    const std::uint64_t base = files_.mappings.front().bytes.base();
    if (const std::uint64_t offset = header.objcOptsOffset(); offset != 0)
        selectorBase_ = selectorBaseInHeader(space_, base, base + offset);
    else
        selectorBase_ = selectorBaseInLibobjc(space_, runtime);

    target_ = header.target();
    if (target_.minimum == Version()) // The OS's own libraries are built for exactly its version.
        target_.minimum = runtime.info.target.minimum;
}

void SharedCache::readImages(const CacheHeader& header) {
    const std::vector<CachedImage> table = header.images();
    std::map<std::uint64_t, std::size_t> byAddress;
    const auto addPath = [&](std::string_view path, const CachedImage& image) {
        if (image.path == kDyld) // It is in the table, but is not a library.
            return;
        const auto [place, isNew] = byAddress.try_emplace(image.address, images_.size());
        if (isNew)
            images_.push_back(image);
        paths_.try_emplace(std::string(path), place->second);
    };
    for (const CachedImage& image : table)
        addPath(image.path, image);

    constexpr Field kTrie{"dylibs trie"};
    const AddressRange trie = header.dylibsTrie();
    forEachInTrie(space_.at(trie.address, trie.size, kTrie), kTrie, [&](std::string_view path, Cursor value) {
        const std::uint64_t index = value.uleb();
        if (index >= table.size())
            value.fail("names an image that the cache does not hold");
        budget_.chargeEntries(path.size());
        addPath(path, table[index]);
    });
}

LoadCommands SharedCache::libobjc() const {
    const CachedImage* image = find(kLibobjc);
    if (image == nullptr)
        throw Error("is a dyld shared cache without libobjc, so no Objective-C runs on it");
    return {space_, image->address};
}

const CachedImage* SharedCache::find(std::string_view path) const {
    const auto found = paths_.find(path);
    return found == paths_.end() ? nullptr : &images_[found->second];
}

std::vector<SharedCache::DataSegment> SharedCache::readDataSegments() const {
    std::vector<DataSegment> segments;
    for (const CachedImage& image : images_) {
        try {
            budget_.requireSomeLeft();
            const LoadCommands commands(space_, image.address);
            budget_.charge(commands.file.size());
            for (const Segment& segment : commands.segments)
                if (segment.writable && segment.fileSize != 0)
                    segments.push_back({{segment.address, segment.fileSize}, image.path});
        } catch (const Error&) {
            continue; // The damage is reported if the image is needed.
        }
    }
    std::ranges::sort(segments, {}, [](const DataSegment& segment) { return segment.range.address; });
    return segments;
}

std::string_view SharedCache::ownerOfData(std::uint64_t address) const {
    const std::vector<DataSegment>& segments = dataSegments_.get([&] { return readDataSegments(); });
    const auto next = std::ranges::upper_bound(segments, address, {},
                                               [](const DataSegment& segment) { return segment.range.address; });
    if (next == segments.begin())
        return {};
    const DataSegment& segment = *std::prev(next);
    return address - segment.range.address < segment.range.size ? segment.owner : std::string_view();
}

} // namespace catscan
