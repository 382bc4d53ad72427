#include "input/file_contents.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/MemoryBuffer.h>

#include <sys/mman.h>
#include <unistd.h>

namespace catscan {

FileContents mapFile(const std::string& path) {
    auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!buffer)
        throw Error(path, "cannot be read: " + buffer.getError().message());
    const Bytes bytes((*buffer)->getBuffer());
    const bool isMapped = (*buffer)->getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap;
    return {std::shared_ptr<llvm::MemoryBuffer>(std::move(*buffer)), bytes, isMapped};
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
