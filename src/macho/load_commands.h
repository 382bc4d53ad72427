#pragma once

#include "support/bytes.h"

#include <catscan/image.h>

#include <vector>

namespace catscan {

class AddressSpace;

/// `platform` is one of LC_BUILD_VERSION's.
Target targetOf(std::uint32_t platform, Version minimum);

struct Segment {
    std::string_view name;
    std::uint64_t address = 0;
    std::uint64_t fileOffset = 0;
    std::uint64_t fileSize = 0;
    bool writable = false;
};

struct Section {
    std::string_view segment;
    std::string_view name;
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    std::uint32_t fileOffset = 0;
    std::uint32_t flags = 0;
    std::uint32_t firstIndirectSymbol = 0;
    std::uint32_t stubSize = 0;
    Bytes relocations;

    [[nodiscard]] std::uint32_t type() const;
    [[nodiscard]] bool isCode() const;
    [[nodiscard]] bool isZeroFill() const;
    [[nodiscard]] bool contains(std::uint64_t target) const { return target - address < size; }
};

/// What the header and load commands say. The tables that they point at are left undecoded.
struct LoadCommands {
    /// LLVM validates the commands first, and its message becomes the error.
    explicit LoadCommands(Bytes slice);
    /// Those of the library at an address in a shared cache, without the tables that only its code needs.
    LoadCommands(const AddressSpace& cache, std::uint64_t address);

    [[nodiscard]] bool isObject() const { return info.kind == ImageKind::Object; }
    /// The address of the Mach-O header.
    [[nodiscard]] std::uint64_t imageBase() const;
    /// The sections of this name in the segments where the runtime looks for it.
    [[nodiscard]] std::vector<const Section*> dataSections(std::string_view name) const;

    Bytes file; ///< In a shared cache, only the header and the commands.
    ImageInfo info;
    std::uint32_t cpuType = 0;
    std::uint32_t flags = 0;
    unsigned pointerSize = 8;
    std::vector<Segment> segments;
    std::vector<Section> sections;
    std::optional<std::uint64_t> initRoutine;
    std::uint64_t encryptedOffset = 0;
    std::uint64_t encryptedSize = 0;

    Bytes symbols;
    Bytes strings;
    Bytes indirectSymbols;
    Bytes externalRelocations;
    Bytes binds;
    Bytes weakBinds;
    Bytes functionStarts;
    std::optional<Bytes> chainedFixups;
    std::optional<Bytes> exportTrie;
};

} // namespace catscan
