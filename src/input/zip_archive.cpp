// libzip reads a zip in memory, and libdeflate inflates whole members, at about twice zlib's speed.
#include "input/archive.h"
#include "support/format.h"
#include "support/string_map.h"

#include <algorithm>
#include <libdeflate.h>
#include <mutex>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zip.h>
#include <zlib.h>

namespace catscan {
namespace {

constexpr unsigned kBestDeflateRatio = 1032;

/// So that a sound zip is not called damaged.
void throwIfOutOfMemory(const zip_error_t* error) {
    const bool isZlibs = zip_error_code_zip(error) == ZIP_ER_ZLIB && zip_error_code_system(error) == Z_MEM_ERROR;
    if (zip_error_code_zip(error) == ZIP_ER_MEMORY || isZlibs)
        throw std::bad_alloc();
}

/// Memory in huge pages where the system has them: faulting in small ones costs a third as much as inflating.
std::shared_ptr<char> allocate(std::size_t size) {
    void* memory = mmap(nullptr, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    madvise(memory, size + 1, MADV_HUGEPAGE);
#endif
    return {static_cast<char*>(memory), [size](char* bytes) { munmap(bytes, size + 1); }};
}

class ZipArchive final : public Archive {
public:
    ZipArchive(FileContents contents, const Archive* outer);

    std::string peek(const Entry& entry, unsigned count) override;
    FileContents inflate(const Entry& entry) override;

private:
    struct Member {
        std::uint64_t compressedSize = 0;
        std::uint32_t crc = 0;
        bool isDeflated = false;
        bool isAmbiguous = false; ///< Another member has its name and other contents, so reading it throws.
    };

    /// Returns how many bytes it read.
    std::uint64_t read(const Entry& entry, bool compressed, char* into, std::uint64_t count);

    FileContents contents_;
    std::shared_ptr<zip> zip_;
    std::vector<Member> members_;
    std::mutex mutex_;
    std::uint64_t bytesMapped_ = 0; ///< About how much of the zip has been brought into memory.
};

ZipArchive::ZipArchive(FileContents contents, const Archive* outer)
    : Archive(outer, "zip"), contents_(std::move(contents)) {
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t* source = zip_source_buffer_create(contents_.bytes.view().data(), contents_.bytes.size(), 0, &error);
    zip_t* opened = source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr;
    if (opened == nullptr) {
        zip_source_free(source);
        throwIfOutOfMemory(&error);
        throw Error("the zip has no readable directory; it is truncated or damaged");
    }
    zip_.reset(opened, zip_discard);
    const auto count = static_cast<std::size_t>(zip_get_num_entries(opened, 0));
    countMembers(count);
    members_.resize(count);
    entries_.resize(count);
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        zip_stat_t status{};
        zip_uint32_t attributes = 0;
        if (zip_stat_index(opened, index, 0, &status) != 0 ||
            zip_file_get_external_attributes(opened, index, 0, nullptr, &attributes) != 0) {
            throwIfOutOfMemory(zip_get_error(opened));
            throw Error(fmt::format("the zip's directory is damaged at entry {}", index + 1));
        }
        entries_[index] = {status.name, status.size, S_ISLNK(attributes >> 16)};
        members_[index] = {status.comp_size, status.crc, status.comp_method == ZIP_CM_DEFLATE};
        std::ranges::replace(entries_[index].name, '\\', '/'); // As some Windows tools write them.
    }
    ViewMap<Entry*> byName(static_cast<unsigned>(count));
    for (Entry& entry : entries_)
        if (const Entry* earlier = std::exchange(byName[entry.name], &entry)) {
            const Member& other = members_[indexOf(*earlier)];
            Member& member = members_[indexOf(entry)];
            member.isAmbiguous = other.isAmbiguous || other.crc != member.crc || earlier->size != entry.size;
        }
}

std::uint64_t ZipArchive::read(const Entry& entry, bool compressed, char* into, std::uint64_t count) {
    if (members_[indexOf(entry)].isAmbiguous)
        throw Error("the zip has two different members of this name");
    const std::scoped_lock lock(mutex_);
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
        zip_fopen_index(zip_.get(), indexOf(entry), compressed ? ZIP_FL_COMPRESSED : 0), zip_fclose);
    if (!file) {
        throwIfOutOfMemory(zip_get_error(zip_.get()));
        throw Error(fmt::format("the zip member cannot be opened: {}", zip_strerror(zip_.get())));
    }
    const zip_int64_t length = zip_fread(file.get(), into, count);
    // A look at a member's first bytes maps the pages around them too, which in a zip of assets adds up to all of it.
    constexpr std::uint64_t kBytesMappedByALook = std::uint64_t{256} << 10;
    constexpr std::uint64_t kMostBytesMapped = std::uint64_t{8} << 20;
    if ((bytesMapped_ += count + kBytesMappedByALook) > kMostBytesMapped) {
        contents_.release(contents_.bytes);
        bytesMapped_ = 0;
    }
    if (length < 0) {
        throwIfOutOfMemory(zip_file_get_error(file.get()));
        throw Error("the zip member's data is damaged");
    }
    return static_cast<std::uint64_t>(length);
}

std::string ZipArchive::peek(const Entry& entry, unsigned count) {
    std::string head(count, '\0');
    head.resize(read(entry, false, head.data(), count));
    return head;
}

FileContents ZipArchive::inflate(const Entry& entry) {
    countInflated(entry);
    const Member& member = members_[indexOf(entry)];
    if (member.compressedSize > contents_.bytes.size() || entry.size / kBestDeflateRatio > member.compressedSize)
        throw Error("the zip member claims more bytes than its data can hold");
    const std::shared_ptr<char> memory = allocate(entry.size);
    bool whole = false;
    if (member.isDeflated) {
        const auto compressed = std::make_unique_for_overwrite<char[]>(member.compressedSize);
        const std::uint64_t length = read(entry, true, compressed.get(), member.compressedSize);
        const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decompressor(
            libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
        if (!decompressor)
            throw std::bad_alloc();
        whole = libdeflate_deflate_decompress(decompressor.get(), compressed.get(), length, memory.get(), entry.size,
                                              nullptr) == LIBDEFLATE_SUCCESS;
    } else {
        whole = read(entry, false, memory.get(), entry.size) == entry.size;
    }
    if (!whole || libdeflate_crc32(0, memory.get(), entry.size) != member.crc)
        throw Error("the zip member's data is damaged");
    return {memory, Bytes(std::string_view(memory.get(), entry.size))};
}

} // namespace

std::unique_ptr<Archive> openZip(FileContents contents, const Archive* outer) {
    return std::make_unique<ZipArchive>(std::move(contents), outer);
}

} // namespace catscan
