#include "input/zip_archive.h"

#include "support/format.h"
#include "support/limits.h"

#include <llvm/Support/JSON.h>
#include <minizip/unzip.h>

#include <algorithm>
#include <iconv.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace catscan {
namespace {

constexpr unsigned kStored = 0;
constexpr unsigned kBestDeflateRatio = 1032;

ZipArchive::Stream& streamOf(voidpf stream) {
    return *static_cast<ZipArchive::Stream*>(stream);
}

zlib_filefunc64_def functionsFor(ZipArchive::Stream& source) {
    zlib_filefunc64_def functions{};
    functions.opaque = &source;
    functions.zopen64_file = [](voidpf opaque, const void*, int) { return opaque; };
    functions.zclose_file = functions.zerror_file = [](voidpf, voidpf) { return 0; };
    functions.ztell64_file = [](voidpf, voidpf stream) -> ZPOS64_T { return streamOf(stream).position; };
    functions.zread_file = [](voidpf, voidpf stream, void* into, uLong count) -> uLong {
        auto& [contents, position] = streamOf(stream);
        const std::size_t copied = contents.bytes.view().copy(static_cast<char*>(into), count, position);
        position += copied;
        return copied;
    };
    functions.zseek64_file = [](voidpf, voidpf stream, ZPOS64_T offset, int origin) -> long {
        auto& [contents, position] = streamOf(stream);
        if (origin != ZLIB_FILEFUNC_SEEK_SET)
            offset += origin == ZLIB_FILEFUNC_SEEK_CUR ? position : contents.bytes.size();
        if (offset > contents.bytes.size())
            return -1;
        position = offset;
        return 0;
    };
    return functions;
}

/// A Mac writes UTF-8 without saying so; Windows writes code page 437 and sometimes backslashes.
std::string portableName(std::string name) {
    std::ranges::replace(name, '\\', '/');
    if (llvm::json::isUTF8(name))
        return name;
    iconv_t converter = iconv_open("UTF-8", "CP437");
    if (reinterpret_cast<std::intptr_t>(converter) == -1)
        return name;
    std::string converted(3 * name.size(), '\0');
    char* from = name.data();
    char* to = converted.data();
    std::size_t fromLeft = name.size();
    std::size_t toLeft = converted.size();
    iconv(converter, &from, &fromLeft, &to, &toLeft);
    iconv_close(converter);
    converted.resize(converted.size() - toLeft);
    return converted;
}

/// Memory in huge pages where the system has them: faulting in small ones costs a third as much as inflating.
std::shared_ptr<char> allocate(std::size_t size) {
    void* memory = mmap(nullptr, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        throw Error("there is not enough memory to inflate it");
#ifdef MADV_HUGEPAGE
    madvise(memory, size + 1, MADV_HUGEPAGE);
#endif
    return {static_cast<char*>(memory), [size](char* bytes) { munmap(bytes, size + 1); }};
}

} // namespace

ZipArchive::ZipArchive(FileContents contents) : stream_{std::move(contents)} {
    zlib_filefunc64_def functions = functionsFor(stream_);
    zip_ = unzOpen2_64("", &functions);
    if (zip_ == nullptr)
        throw Error("the zip has no readable directory; it is truncated or damaged");
    try {
        readDirectory();
    } catch (...) {
        unzClose(zip_);
        throw;
    }
}

ZipArchive::~ZipArchive() {
    unzClose(zip_);
}

void ZipArchive::readDirectory() {
    std::string name(UINT16_MAX + 1, '\0');
    unz_global_info64 summary{};
    unzGetGlobalInfo64(zip_, &summary);
    int status = summary.number_entry == 0 ? UNZ_END_OF_LIST_OF_FILE : unzGoToFirstFile(zip_);
    for (; status == UNZ_OK; status = unzGoToNextFile(zip_)) {
        unz_file_info64 info{};
        if (unzGetCurrentFileInfo64(zip_, &info, name.data(), name.size(), nullptr, 0, nullptr, 0) != UNZ_OK)
            break;
        entries_.push_back({.name = portableName(name.substr(0, info.size_filename)),
                            .size = info.uncompressed_size,
                            .compressedSize = info.compressed_size,
                            .directoryOffset = unzGetOffset64(zip_),
                            .crc = static_cast<std::uint32_t>(info.crc),
                            .method = static_cast<unsigned>(info.compression_method),
                            .encrypted = (info.flag & 1) != 0,
                            .isSymlink = S_ISLNK(info.external_fa >> 16)});
    }
    if (entries_.size() < summary.number_entry)
        throw Error(formatted("the zip's directory is damaged at entry {}", entries_.size() + 1));
}

void ZipArchive::openMember(const Entry& entry) {
    if (entry.encrypted)
        throw Error("the zip member is protected by a password; unzip it first");
    if (entry.method != kStored && entry.method != Z_DEFLATED)
        throw Error(formatted("the zip member uses compression method {}, not deflate; unzip it first", entry.method));
    if (unzSetOffset64(zip_, entry.directoryOffset) != UNZ_OK || unzOpenCurrentFile(zip_) != UNZ_OK)
        throw Error("the zip member's header is damaged");
}

std::string ZipArchive::peek(const Entry& entry, unsigned count) {
    const std::scoped_lock lock(mutex_);
    openMember(entry);
    std::string head(count, '\0');
    const int length = unzReadCurrentFile(zip_, head.data(), count);
    unzCloseCurrentFile(zip_);
    if (length < 0)
        throw Error("the zip member's data is damaged");
    head.resize(static_cast<std::size_t>(length));
    return head;
}

FileContents ZipArchive::inflate(const Entry& entry) {
    if (entry.size > limits::kSliceBytes)
        throw Error("the zip member is over the limit of 4 GiB");
    if ((inflated_ += entry.size) > limits::kInflatedBytes)
        throw Error("the zip is over the limit of 16 GiB to inflate");
    std::unique_lock lock(mutex_);
    openMember(entry);
    const std::uint64_t start = unzGetCurrentFileZStreamPos64(zip_);
    unzCloseCurrentFile(zip_);
    lock.unlock();

    const std::string_view stored = stream_.contents.bytes.slice(start, entry.compressedSize, {"zip member"}).view();
    FileContents member{stream_.contents.owner, Bytes(stored)};
    if (entry.method == Z_DEFLATED) {
        if (entry.size / kBestDeflateRatio > stored.size())
            throw Error("the zip member claims more bytes than its data can hold");
        const std::shared_ptr<char> memory = allocate(entry.size);
        const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decompressor(
            libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
        if (!decompressor || libdeflate_deflate_decompress(decompressor.get(), stored.data(), stored.size(),
                                                           memory.get(), entry.size, nullptr) != LIBDEFLATE_SUCCESS)
            throw Error("the zip member's data is damaged");
        member = {memory, Bytes(std::string_view(memory.get(), entry.size))};
    }
    if (libdeflate_crc32(0, member.bytes.view().data(), member.bytes.size()) != entry.crc)
        throw Error("the zip member fails its checksum");
    return member;
}

} // namespace catscan
