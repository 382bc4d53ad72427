#pragma once

#include "input/file_contents.h"

#include <atomic>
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
    };

    explicit ZipArchive(FileContents contents);

    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
    /// At most the first `count` bytes of a member, without inflating the rest.
    std::string peek(const Entry& entry, unsigned count);
    FileContents inflate(const Entry& entry);

private:
    /// Returns how many bytes it read.
    std::uint64_t read(const Entry& entry, bool compressed, char* into, std::uint64_t count);

    FileContents contents_;
    std::shared_ptr<zip> zip_;
    std::vector<Entry> entries_;
    std::mutex mutex_;
    std::atomic<std::uint64_t> inflated_ = 0;
};

} // namespace catscan
