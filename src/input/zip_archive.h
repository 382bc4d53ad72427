#pragma once

#include "input/file_contents.h"

#include <atomic>
#include <mutex>
#include <vector>

namespace catscan {

/// A zip file in memory. minizip reads its directory and libdeflate inflates whole members, at about twice zlib's
/// speed. Both link statically, which libzip does not on Debian.
class ZipArchive {
public:
    struct Entry {
        std::string name; ///< UTF-8, with forward slashes.
        std::uint64_t size = 0;
        std::uint64_t compressedSize = 0;
        std::uint64_t directoryOffset = 0;
        std::uint32_t crc = 0;
        unsigned method = 0;
        bool encrypted = false;
        bool isSymlink = false;
    };

    explicit ZipArchive(FileContents contents);
    ~ZipArchive();
    ZipArchive(const ZipArchive&) = delete;
    ZipArchive& operator=(const ZipArchive&) = delete;

    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
    /// At most the first `count` bytes of a member, without inflating the rest.
    std::string peek(const Entry& entry, unsigned count);
    FileContents inflate(const Entry& entry);

    /// What minizip reads in place of a file.
    struct Stream {
        FileContents contents;
        std::uint64_t position = 0;
    };

private:
    void readDirectory();
    void openMember(const Entry& entry);

    Stream stream_;
    void* zip_ = nullptr;
    std::vector<Entry> entries_;
    std::mutex mutex_;
    std::atomic<std::uint64_t> inflated_ = 0;
};

} // namespace catscan
