#pragma once

#include "input/file_contents.h"
#include "system/index_format.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <ranges>
#include <vector>

namespace catscan {

inline constexpr Field kIndex{"system index"};

/// The records of a system index, read in place. Each block is checked against its checksum when it is first used.
class IndexFile {
public:
    /// Throws if it is not an index, is cut short, or is from a newer catscan.
    IndexFile(FileContents contents, std::string path);

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] std::uint64_t size() const { return contents_.bytes.size(); }
    [[nodiscard]] index::Header header() const { return at(index::Array<index::Header>{0, 1}, 0); }
    [[nodiscard]] std::string_view text(index::Text array) const;

    /// Throws if the file is too small to hold them.
    template <typename T>
    [[nodiscard]] Bytes uncheckedBytesOf(index::Array<T> array) const {
        return records_.slice(array.offset, sizeof(T) * std::uint64_t{array.count}, kIndex);
    }

    template <typename T>
    [[nodiscard]] T at(index::Array<T> array, std::uint64_t position) const {
        return checked(uncheckedBytesOf(array).slice(sizeof(T) * position, sizeof(T), kIndex))
            .template read<T>(0, kIndex);
    }

    template <typename T, typename Convert>
    auto convertAll(index::Array<T> array, Convert convert) const {
        const Bytes bytes = checked(uncheckedBytesOf(array));
        std::vector<decltype(convert(T()))> converted;
        converted.reserve(array.count);
        for (std::uint64_t offset = 0; offset < bytes.size(); offset += sizeof(T))
            converted.push_back(convert(bytes.read<T>(offset, kIndex)));
        return converted;
    }

    /// Searches an array that is sorted by one of its strings.
    template <typename T>
    std::optional<T> find(index::Array<T> array, index::Text T::* key, std::string_view wanted) const {
        const auto positions = std::views::iota(0U, array.count);
        const auto found = std::ranges::lower_bound(
            positions, wanted, {}, [&](std::uint32_t position) { return text(at(array, position).*key); });
        return found != positions.end() && text(at(array, *found).*key) == wanted ? std::optional(at(array, *found))
                                                                                  : std::nullopt;
    }

private:
    [[nodiscard]] Bytes checked(Bytes part) const;

    FileContents contents_;
    std::string path_;
    Bytes records_;
    Bytes checksums_;
    mutable std::vector<std::atomic<bool>> isChecked_; ///< For each block.
};

} // namespace catscan
