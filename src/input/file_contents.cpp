#include "input/file_contents.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/MemoryBuffer.h>

namespace catscan {

FileContents mapFile(const std::string& path) {
    auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!buffer)
        throw Error(path, "cannot be read: " + buffer.getError().message());
    const Bytes bytes((*buffer)->getBuffer());
    return {std::shared_ptr<llvm::MemoryBuffer>(std::move(*buffer)), bytes};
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
