#include "cache/cache_files.h"

#include "support/format.h"
#include "support/naming.h"

#include <llvm/ADT/STLExtras.h>

#include <filesystem>

namespace catscan {

namespace fs = std::filesystem;

CacheFiles::CacheFiles(const std::string& mainPath) {
    const CacheHeader main = add(mainPath);
    if (main.dylibsTrie().size == 0)
        throw Error(mainPath, "is a part of a dyld shared cache; give the main file, whose name has no suffix");

    // The sub-caches lie beside the file itself, not beside a symlink to it.
    std::error_code ignored;
    const std::string stem = fs::is_symlink(mainPath, ignored) ? fs::canonical(mainPath, ignored).native() : mainPath;
    for (const SubCacheEntry& entry : main.subCaches()) {
        const std::string path = stem + entry.suffix;
        if (!fs::is_regular_file(path, ignored))
            throw Error(mainPath, fmt::format("its sub-cache {} is missing", path));
        if (llvm::is_contained(paths, path))
            throw Error(mainPath, fmt::format("lists its sub-cache {} twice", path));
        if (add(path).uuid() != entry.uuid)
            throw Error(path, fmt::format("is not the sub-cache that {} was built with: the UUID differs", mainPath));
    }
}

CacheHeader CacheFiles::add(const std::string& path) {
    return naming(path, [&] {
        const CacheHeader header(files.emplace_back(mapFile(path)).bytes);
        paths.push_back(path);
        llvm::append_range(mappings, header.mappings());
        return header;
    });
}

std::uint64_t CacheFiles::mappedSize() const {
    std::uint64_t size = 0;
    for (const FileContents& file : files)
        size += file.bytes.size();
    return size;
}

} // namespace catscan
