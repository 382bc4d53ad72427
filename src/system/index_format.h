// The system index on disk: little-endian records that are read in place, so that opening one costs nothing.
// Any change to these structures needs a new kVersion and a reader for the old one.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/xxhash.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace catscan::index {

inline constexpr std::string_view kMagic{"catscan-index\n\0\0", 16};
inline constexpr std::uint32_t kVersion = 3;
/// Version 3 only added things that a flag or a kind leads to, so the same code reads version 2.
inline constexpr std::uint32_t kOldestVersion = 2;

/// The records fill whole blocks, and a checksum of each block follows the last.
inline constexpr std::size_t kBlockBytes = 4096;
using Checksum = std::uint64_t;
inline Checksum checksumOf(std::string_view block) {
    return llvm::xxh3_64bits(llvm::StringRef(block));
}

/// `count` records of type T, at `offset` in the file.
template <typename T>
struct Array {
    std::uint32_t offset = 0;
    std::uint32_t count = 0;
};
using Text = Array<char>;

struct ClassRef {
    Text name;
    Text symbol;
    std::uint64_t target;
    std::int32_t ordinal;
    std::uint16_t kind;
    std::uint16_t weak;
};

struct Method {
    Text selector;
    Text types;
    Text category;
    std::uint16_t origin;
    std::uint16_t confirmed;
};

struct Property {
    Text name;
    Text attributes;
};

enum ListFlags : std::uint8_t { kIncomplete = 1, kMerged = 2 };

/// Its entries are Methods, Properties or, for protocols, Texts.
struct List {
    std::uint32_t offset;
    std::uint32_t count;
    std::uint32_t flags;
};

enum ImplementationFlags : std::uint8_t {
    kDamaged = 1,
    kSwift = 2,
    kSwiftStable = 4,
    kInCatlist2 = 8,
    kNonLazy = 16,
    kStub = 32
};

/// A class or a category. Each list is the offset of a List, or 0.
struct Implementation {
    Text categoryName;
    ClassRef reference; ///< A class's superclass, or a category's class.
    std::array<std::uint32_t, 2> methods;
    std::array<std::uint32_t, 2> properties;
    std::uint32_t protocols;
    std::uint32_t metaclassProtocols;
    std::uint64_t flags;
};

enum LibraryFlags : std::uint8_t { kWeak = 1, kReexport = 2, kUpward = 4, kDelayInit = 8 };

struct Library {
    Text installName;
    std::uint32_t flags;
};

struct Export {
    Text symbol;
    ClassRef target;
};

enum ImageFlags : std::uint8_t {
    kHasObjC = 1,
    kInterposes = 2,
    kSimulator = 4,
    kBundle = 8,
    kInSharedCache = 16,
    kHasPreattachedCategories = 32
};

struct Image {
    Text path;
    Text arch;
    Text installName;
    std::uint32_t platform;
    std::uint32_t minimumVersion;
    std::uint32_t flags;
    std::uint32_t listedClassCount;
    Array<Library> libraries;
    Array<Text> rpaths;
    Array<Text> classNames; ///< Apart from the classes, so that a search by name touches few pages.
    Array<Implementation> classes;
    Array<Implementation> categories;
    Array<std::uint32_t> nonLazyClasses;
    Array<std::uint32_t> nonLazyCategories;
    Array<Text> initializers;
    Array<Export> exports; ///< Sorted by symbol.
    Array<Text> problems;
};

/// PreattachedPlaces, and whose they are.
struct Preattached {
    std::uint32_t category;
    std::array<std::uint16_t, 2> methods;
    std::array<std::uint16_t, 2> properties;
    std::uint32_t protocols;
};

/// What there is to add about an Image with kInSharedCache.
struct CachedImage {
    Text key;
    std::uint16_t platform; ///< The cache's, as are the next two.
    std::uint16_t simulator;
    std::uint32_t osVersion;
    Array<std::uint64_t> classAddresses;
    Array<Preattached> preattached;
};

inline std::string cachedImageKey(std::string_view arch, std::string_view path) {
    return std::string(arch).append(path);
}

/// A library with one Image for each slice, or a symlink to another path.
struct Path {
    Text foldedPath;
    Text symlinkTarget;
    Array<Image> images;
};

struct Header {
    std::array<char, 16> magic;
    std::uint32_t version;
    std::uint32_t fileSize;
    Array<Path> paths;               ///< Sorted by folded path.
    Array<CachedImage> cachedImages; ///< Sorted by key. From version 3.
};

} // namespace catscan::index
