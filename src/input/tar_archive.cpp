// A .tar.gz has no directory, so libarchive goes through all of it at once.
#include "input/archive.h"
#include "input/slices.h"
#include "support/format.h"

#include <llvm/ADT/StringRef.h>

#include <archive.h>
#include <archive_entry.h>
#include <map>

namespace catscan {
namespace {

/// Of a larger member that is neither code nor a container, only this much is kept.
constexpr std::size_t kLargestResource = 64 * std::size_t{1024};

class TarArchive final : public Archive {
public:
    TarArchive(const FileContents& contents, const Archive* outer) : Archive(outer, "tarball") {
        archive_read_support_filter_gzip(reader_.get());
        archive_read_support_format_tar(reader_.get());
        check(archive_read_open_memory(reader_.get(), contents.bytes.view().data(), contents.bytes.size()));
        for (archive_entry* header = nullptr; check(archive_read_next_header(reader_.get(), &header)) != ARCHIVE_EOF;)
            add(header);
    }

    std::string peek(const Entry& entry, unsigned count) override { return members_[indexOf(entry)]->substr(0, count); }

    FileContents inflate(const Entry& entry) override {
        const std::shared_ptr<const std::string>& bytes = members_[indexOf(entry)];
        if (bytes->size() < entry.size)
            throw Error("is not a Mach-O file");
        return {bytes, Bytes(*bytes)};
    }

private:
    template <typename Status>
    Status check(Status status) {
        if (status >= ARCHIVE_WARN)
            return status;
        if (archive_errno(reader_.get()) == ENOMEM)
            throw std::bad_alloc();
        const char* cause = archive_error_string(reader_.get());
        throw Error(
            fmt::format("is not a readable .tar.gz: {}", cause != nullptr ? cause : "it is truncated or damaged"));
    }

    void readUpTo(std::string& bytes, std::uint64_t size) {
        // It grows as data arrives, since a header can claim any size.
        while (bytes.size() < size) {
            const std::size_t have = bytes.size();
            bytes.resize(std::min<std::uint64_t>(size, 2 * have + kLargestResource));
            if (check(archive_read_data(reader_.get(), bytes.data() + have, bytes.size() - have)) !=
                static_cast<la_ssize_t>(bytes.size() - have))
                throw Error("is not a readable .tar.gz: it is truncated");
        }
    }

    void add(archive_entry* header) {
        countMembers(1);
        const char* name = archive_entry_pathname(header);
        Entry entry{name != nullptr ? name : "", static_cast<std::uint64_t>(archive_entry_size(header))};
        countInflated(entry);
        auto bytes = std::make_shared<std::string>();
        if (const char* target = archive_entry_symlink(header)) {
            *bytes = target;
            entry.isSymlink = true;
        } else if (const char* original = archive_entry_hardlink(header);
                   original != nullptr && byName_.contains(original)) {
            bytes = members_[byName_.at(original)];
            entry.size = entries_[byName_.at(original)].size;
        } else if (archive_entry_filetype(header) == AE_IFDIR) {
            entry.name += '/';
        } else {
            readUpTo(*bytes, std::min<std::uint64_t>(entry.size, kLargestResource));
            if (mayHoldCode(*bytes) || isZip(*bytes) || isGzip(*bytes) ||
                llvm::StringRef(entry.name).ends_with_insensitive(".plist"))
                readUpTo(*bytes, entry.size);
        }
        byName_[entry.name] = entries_.size();
        entries_.push_back(std::move(entry));
        members_.push_back(std::move(bytes));
    }

    std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
    std::vector<std::shared_ptr<std::string>> members_;
    std::map<std::string, std::size_t, std::less<>> byName_;
};

} // namespace

std::unique_ptr<Archive> openTarball(const FileContents& contents, const Archive* outer) {
    return std::make_unique<TarArchive>(contents, outer);
}

} // namespace catscan
