#pragma once

#include "input/file_contents.h"

#include <mutex>
#include <vector>

struct zip;

namespace catscan {

/// A zip file in memory. libzip reads it, and libdeflate inflates whole members, at about twice zlib's speed.
class ZipArchive {
public:
    struct Entry {
        std::string name; ///< UTF-8, with forward slashes.
        std::uint64_t size = 0;
        std::uint64_t compressedSize = 0;
        std::uint32_t crc = 0;
        bool isDeflated = false;
        bool isSymlink = false;
        bool isAmbiguous = false; ///< Another member has its name and other contents, so reading it throws.
    };

    /// A zip inside another shares the limits of that one.
    ZipArchive(FileContents contents, const ZipArchive* outer);

    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
    /// At most the first `count` bytes of a member, without inflating the rest.
    std::string peek(const Entry& entry, unsigned count);
    FileContents inflate(const Entry& entry);

private:
    struct Budgets;

    /// Returns how many bytes it read.
    std::uint64_t read(const Entry& entry, bool compressed, char* into, std::uint64_t count);

    FileContents contents_;
    std::shared_ptr<zip> zip_;
    std::vector<Entry> entries_;
    std::mutex mutex_;
    std::shared_ptr<const Budgets> budgets_;
};

} // namespace catscan
