#pragma once

#include "cache/cache_files.h"
#include "macho/shared_space.h"
#include "support/lazy.h"

#include <map>

namespace catscan {

/// A dyld shared cache: one address space, and the libraries in it. Opening one reads only its headers and its paths.
/// Safe to use from several threads.
class SharedCache final : public SharedSpace {
public:
    /// Throws an error that names the file.
    static std::shared_ptr<const SharedCache> open(const std::string& mainPath);
    explicit SharedCache(const std::string& mainPath);

    [[nodiscard]] const std::string& path() const { return files_.paths.front(); }
    [[nodiscard]] const std::vector<std::string>& filePaths() const { return files_.paths; }
    [[nodiscard]] const std::string& arch() const { return arch_; }
    /// Its platform, with the OS version as `minimum`.
    [[nodiscard]] const Target& target() const { return target_; }

    /// Each library once, in the cache's order.
    [[nodiscard]] const std::vector<CachedImage>& images() const { return images_; }
    /// Every path that leads to a library, aliases included, with its index in images().
    [[nodiscard]] const std::map<std::string, std::size_t, std::less<>>& paths() const { return paths_; }
    /// Null if the cache has no library at this path.
    [[nodiscard]] const CachedImage* find(std::string_view path) const;

    const Budget& budget() const override { return budget_; }
    const AddressSpace& space() const override { return space_; }
    std::shared_ptr<const PointerReader> pointers() const override { return pointers_; }
    std::optional<std::uint64_t> selectorBase() const override { return selectorBase_; }
    std::string_view ownerOfData(std::uint64_t address) const override;

private:
    struct DataSegment {
        AddressRange range;
        std::string_view owner;
    };

    void readImages(const CacheHeader& header);
    [[nodiscard]] LoadCommands libobjc() const;
    [[nodiscard]] std::vector<DataSegment> readDataSegments() const;

    CacheFiles files_;
    Budget budget_;
    AddressSpace space_;
    std::shared_ptr<const PointerReader> pointers_;
    std::string arch_;
    Target target_;
    std::vector<CachedImage> images_;
    std::map<std::string, std::size_t, std::less<>> paths_;
    std::optional<std::uint64_t> selectorBase_;
    Lazy<std::vector<DataSegment>> dataSegments_; ///< Sorted by address.
};

} // namespace catscan
