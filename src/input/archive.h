#pragma once

#include "input/file_contents.h"

#include <vector>

namespace catscan {

/// A file that holds other files, and is mounted in the FileTree.
class Archive {
public:
    struct Entry {
        std::string name; ///< UTF-8, with forward slashes. A folder's ends in one.
        std::uint64_t size = 0;
        bool isSymlink = false;
    };

    /// One inside another shares the limits of that one. `kind` is what messages call it.
    Archive(const Archive* outer, std::string_view kind);
    virtual ~Archive() = default;

    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
    /// At most the first `count` bytes of a member, without inflating the rest.
    virtual std::string peek(const Entry& entry, unsigned count) = 0;
    virtual FileContents inflate(const Entry& entry) = 0;

protected:
    [[nodiscard]] std::size_t indexOf(const Entry& entry) const {
        return static_cast<std::size_t>(&entry - entries_.data());
    }
    void countMembers(std::uint64_t count) const;
    void countInflated(const Entry& entry) const;

    std::vector<Entry> entries_;

private:
    struct Budgets;

    std::string_view kind_;
    std::shared_ptr<const Budgets> budgets_;
};

bool isGzip(std::string_view head);

/// A zip, or a tar that is compressed with gzip.
std::unique_ptr<Archive> openArchive(FileContents contents, const Archive* outer);
std::unique_ptr<Archive> openZip(FileContents contents, const Archive* outer);
std::unique_ptr<Archive> openTarball(const FileContents& contents, const Archive* outer);
/// Has one member, which is all of the standard input.
std::unique_ptr<Archive> openStandardInput();

} // namespace catscan
