#include "input/file_contents.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/MemoryBuffer.h>

#include <map>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

namespace catscan {
namespace {

struct OpenFiles {
    std::mutex mutex;
    std::map<const llvm::MemoryBuffer*, std::string> paths;
};

/// Never destroyed, since a program's own globals may hold inputs.
OpenFiles& openFiles() {
    static OpenFiles& files = *new OpenFiles;
    return files;
}

void closeFile(const llvm::MemoryBuffer* buffer) {
    const std::unique_ptr<const llvm::MemoryBuffer> owner(buffer);
    const std::scoped_lock lock(openFiles().mutex);
    openFiles().paths.erase(buffer);
}

} // namespace

std::string fileMappedAt(const void* address) {
    const std::scoped_lock lock(openFiles().mutex);
    for (const auto& [buffer, path] : openFiles().paths)
        if (address >= buffer->getBufferStart() && address < buffer->getBufferEnd())
            return path;
    return {};
}

FileContents mapFile(const std::string& path) {
    auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!buffer && buffer.getError() == std::errc::not_enough_memory)
        throw std::bad_alloc();
    if (!buffer)
        throw Error(path, "cannot be read: " + buffer.getError().message());
    const std::shared_ptr<const llvm::MemoryBuffer> file(buffer->release(), closeFile);
    const std::scoped_lock lock(openFiles().mutex);
    openFiles().paths.emplace(file.get(), path);
    return {file, Bytes(file->getBuffer()), file->getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap};
}

void FileContents::release(Bytes part) const {
    if (!isMapped || part.empty())
        return;
    // A mapping starts on a page, so the page before the part is the file's too.
    const std::size_t intoPage =
        reinterpret_cast<std::uintptr_t>(part.view().data()) % static_cast<std::size_t>(getpagesize());
    madvise(const_cast<char*>(part.view().data()) - intoPage, part.size() + intoPage, MADV_DONTNEED);
}

FileContents readTextFile(const std::string& path) {
    FileContents contents = mapFile(path);
    llvm::StringRef text = contents.bytes.view();
    if (const llvm::ArrayRef<char> raw(text.data(), text.size()); llvm::hasUTF16ByteOrderMark(raw)) {
        auto converted = std::make_shared<std::string>();
        if (!llvm::convertUTF16ToUTF8String(raw, *converted))
            throw Error(path, "is not valid UTF-16");
        return {converted, Bytes(*converted)};
    }
    text.consume_front("\xEF\xBB\xBF");
    return {contents.owner, Bytes(text)};
}

} // namespace catscan
