#pragma once

#include "support/bytes.h"

#include <memory>
#include <string>

namespace catscan {

/// The bytes of a file, mapped or inflated, and what keeps them alive.
struct FileContents {
    std::shared_ptr<const void> owner;
    Bytes bytes;
    bool isMapped = false;

    /// Lets the system take back the memory of a part that was read once. It can still be read.
    void release(Bytes part) const;
};

FileContents mapFile(const std::string& path);

/// The path of the file that is mapped at an address, or nothing.
std::string fileMappedAt(const void* address);

/// A text file as UTF-8 with no byte order mark, whether it was saved as UTF-8 or UTF-16.
FileContents readTextFile(const std::string& path);

inline constexpr const char* kCutShort = "was cut short while it was being read";

} // namespace catscan
