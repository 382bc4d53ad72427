#include "system/index_file.h"

#include "support/format.h"
#include "support/limits.h"

namespace catscan {

IndexFile::IndexFile(FileContents contents, std::string path)
    : contents_(std::move(contents)), path_(std::move(path)), records_(contents_.bytes) {
    if (!records_.view().starts_with(index::kMagic) || size() < sizeof(index::Header))
        throw Error(path_,
                    "is not a folder, a dyld shared cache or a system index; make an index with `catscan index`");
    const index::Header stored = header();
    if (stored.version < index::kOldestVersion)
        throw Error(
            path_,
            fmt::format("is a system index of version {}, which no release wrote; make it again with `catscan index`",
                        stored.version));
    if (stored.version > index::kVersion)
        throw Error(path_,
                    fmt::format("is a system index of version {}, and this catscan reads up to {}; upgrade catscan",
                                stored.version, index::kVersion));
    if (stored.fileSize != size())
        throw Error(path_, fmt::format("the system index is damaged: it has {} bytes and was written with {}", size(),
                                       stored.fileSize));

    isChecked_ = std::vector<std::atomic<bool>>(size() / (index::kBlockBytes + sizeof(index::Checksum)));
    records_ = contents_.bytes.slice(0, isChecked_.size() * index::kBlockBytes, kIndex);
    checksums_ = contents_.bytes.from(records_.size(), kIndex);
}

std::string_view IndexFile::text(index::Text array) const {
    if (array.count > limits::kIndexedTextBytes)
        fail(kIndex, array.offset, "has a string that is too long");
    return checked(uncheckedBytesOf(array)).view();
}

Bytes IndexFile::checked(Bytes part) const {
    const std::uint64_t end = isChecked_.empty() ? 0 : part.base() + part.size();
    for (std::uint64_t block = part.base() / index::kBlockBytes; block * index::kBlockBytes < end; ++block) {
        if (isChecked_[block].load(std::memory_order_relaxed))
            continue;
        const Bytes bytes = records_.slice(block * index::kBlockBytes, index::kBlockBytes, kIndex);
        if (index::checksumOf(bytes.view()) !=
            checksums_.read<index::Checksum>(block * sizeof(index::Checksum), kIndex))
            fail(kIndex, bytes.base(), "does not match its checksum; the file is damaged");
        isChecked_[block].store(true, std::memory_order_relaxed);
    }
    return part;
}

} // namespace catscan
