#include "input/zip_archive.h"

#include "support/budget.h"
#include "support/format.h"
#include "support/limits.h"
#include "support/string_map.h"

#include <algorithm>
#include <libdeflate.h>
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

} // namespace

struct ZipArchive::Budgets {
    Budget inflatedBytes{limits::kInflatedBytes, "the zip " + limits::overSize(limits::kInflatedBytes) + " to inflate"};
    Budget members{limits::kZipMembers, "the zip " + limits::over(limits::kZipMembers, "members")};
    Budget nestedZips{limits::kNestedZips, "the zip " + limits::over(limits::kNestedZips, "zips inside it")};
};

ZipArchive::ZipArchive(FileContents contents, const ZipArchive* outer)
    : contents_(std::move(contents)), budgets_(outer != nullptr ? outer->budgets_ : std::make_shared<Budgets>()) {
    budgets_->nestedZips.charge(outer != nullptr ? 1 : 0);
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
    budgets_->members.charge(count);
    entries_.resize(count);
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        zip_stat_t status{};
        zip_uint32_t attributes = 0;
        if (zip_stat_index(opened, index, 0, &status) != 0 ||
            zip_file_get_external_attributes(opened, index, 0, nullptr, &attributes) != 0) {
            throwIfOutOfMemory(zip_get_error(opened));
            throw Error(fmt::format("the zip's directory is damaged at entry {}", index + 1));
        }
        entries_[index] = {status.name,
                           status.size,
                           status.comp_size,
                           status.crc,
                           status.comp_method == ZIP_CM_DEFLATE,
                           S_ISLNK(attributes >> 16)};
        std::ranges::replace(entries_[index].name, '\\', '/'); // As some Windows tools write them.
    }
    ViewMap<Entry*> byName(static_cast<unsigned>(count));
    for (Entry& entry : entries_)
        if (Entry* earlier = std::exchange(byName[entry.name], &entry))
            entry.isAmbiguous = earlier->isAmbiguous || earlier->crc != entry.crc || earlier->size != entry.size;
}

std::uint64_t ZipArchive::read(const Entry& entry, bool compressed, char* into, std::uint64_t count) {
    if (entry.isAmbiguous)
        throw Error("the zip has two different members of this name");
    const std::scoped_lock lock(mutex_);
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
        zip_fopen_index(zip_.get(), static_cast<std::uint64_t>(&entry - entries_.data()),
                        compressed ? ZIP_FL_COMPRESSED : 0),
        zip_fclose);
    if (!file) {
        throwIfOutOfMemory(zip_get_error(zip_.get()));
        throw Error(fmt::format("the zip member cannot be opened: {}", zip_strerror(zip_.get())));
    }
    const zip_int64_t length = zip_fread(file.get(), into, count);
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
    if (entry.size > limits::kFileBytes)
        throw Error("the zip member " + limits::overSize(limits::kFileBytes));
    budgets_->inflatedBytes.charge(entry.size);
    if (entry.compressedSize > contents_.bytes.size() || entry.size / kBestDeflateRatio > entry.compressedSize)
        throw Error("the zip member claims more bytes than its data can hold");
    const std::shared_ptr<char> memory = allocate(entry.size);
    bool whole = false;
    if (entry.isDeflated) {
        const auto compressed = std::make_unique_for_overwrite<char[]>(entry.compressedSize);
        const std::uint64_t length = read(entry, true, compressed.get(), entry.compressedSize);
        const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decompressor(
            libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
        if (!decompressor)
            throw std::bad_alloc();
        whole = libdeflate_deflate_decompress(decompressor.get(), compressed.get(), length, memory.get(), entry.size,
                                              nullptr) == LIBDEFLATE_SUCCESS;
    } else {
        whole = read(entry, false, memory.get(), entry.size) == entry.size;
    }
    if (!whole || libdeflate_crc32(0, memory.get(), entry.size) != entry.crc)
        throw Error("the zip member's data is damaged");
    return {memory, Bytes(std::string_view(memory.get(), entry.size))};
}

} // namespace catscan
