// LC_DYLD_CHAINED_FIXUPS. Decoded here because LLVM knows only pointer formats 2 and 6, misreads the names of import
// format 3, leaves out the extra page starts of 32-bit chains, and crashes on bad offsets.
#include "macho/pointer_chains.h"
#include "support/format.h"

#include <llvm/BinaryFormat/MachO.h>

namespace catscan {
namespace {

using namespace llvm::MachO;

std::vector<Import> readImports(Bytes data, const dyld_chained_fixups_header& header) {
    constexpr Field kImport{"dyld_chained_import"};
    if (header.symbols_format != 0)
        fail({"dyld_chained_fixups_header", "symbols_format"}, data.base(),
             "compressed import names are not supported");
    if (header.imports_format < DYLD_CHAINED_IMPORT || header.imports_format > DYLD_CHAINED_IMPORT_ADDEND64)
        fail({"dyld_chained_fixups_header", "imports_format"}, data.base(),
             fmt::format("format {} is unknown", header.imports_format));
    const std::uint64_t entrySize = std::uint64_t{2} << header.imports_format;
    const Bytes table = data.slice(header.imports_offset, entrySize * header.imports_count, kImport);
    const Bytes names = data.from(header.symbols_offset, {"dyld_chained_fixups_header", "symbols_offset"});

    std::vector<Import> imports(header.imports_count);
    std::uint64_t nameBytes = 0;
    for (std::uint64_t index = 0; index < imports.size(); ++index) {
        Import& import = imports[index];
        const auto word = table.read<std::uint32_t>(index * entrySize, kImport);
        std::uint32_t nameOffset = word >> 9;
        if (header.imports_format == DYLD_CHAINED_IMPORT_ADDEND64) {
            const auto ordinal = static_cast<std::uint16_t>(word);
            import.ordinal = ordinal > 0xFFF0 ? static_cast<std::int16_t>(ordinal) : ordinal;
            import.weak = (word >> 16 & 1) != 0;
            import.addend = table.read<std::int64_t>(index * entrySize + 8, kImport);
            nameOffset = table.read<std::uint32_t>(index * entrySize + 4, kImport);
        } else {
            const auto ordinal = static_cast<std::uint8_t>(word);
            import.ordinal = ordinal > 0xF0 ? ordinal - 0x100 : ordinal;
            import.weak = (word >> 8 & 1) != 0;
            if (header.imports_format == DYLD_CHAINED_IMPORT_ADDEND)
                import.addend = table.read<std::int32_t>(index * entrySize + 4, kImport);
        }
        import.symbol = names.string(nameOffset, {"dyld_chained_import", "name_offset"});
        if ((nameBytes += import.symbol.size()) > data.size() * limits::kWorkPerByte)
            fail(kImport, table.base(),
                 "reading the names that its entries share " +
                     limits::over(limits::kWorkPerByte, "steps for each byte of the table"));
    }
    return imports;
}

/// dyld_chained_starts_in_segment, whose page starts follow its 22 bytes of fields.
struct SegmentStarts {
    static constexpr Field kField{"dyld_chained_starts_in_segment"};

    [[nodiscard]] std::uint16_t pageSize() const { return bytes.read<std::uint16_t>(4, kField); }
    [[nodiscard]] std::uint16_t format() const { return bytes.read<std::uint16_t>(6, kField); }
    [[nodiscard]] std::uint32_t maxValidPointer() const { return bytes.read<std::uint32_t>(16, kField); }
    [[nodiscard]] std::uint16_t pageCount() const { return bytes.read<std::uint16_t>(20, kField); }
    [[nodiscard]] std::uint16_t start(std::uint64_t index) const {
        return bytes.read<std::uint16_t>(22 + 2 * index, kField);
    }

    Bytes bytes;
};

/// `budget` is how many starts the table has room for, which bounds pages and segments that share theirs.
void walkSegment(PointerChains& chains, const SegmentStarts& starts, const Bytes& segment, std::uint64_t& budget) {
    const auto startAt = [&](std::uint64_t index) {
        if (budget-- == 0)
            fail(SegmentStarts::kField, starts.bytes.base(), "has more page starts than bytes to hold them");
        return starts.start(index);
    };
    for (std::uint64_t page = 0; page < starts.pageCount(); ++page) {
        const std::uint64_t pageOffset = page * starts.pageSize();
        std::uint16_t start = startAt(page);
        if (start == DYLD_CHAINED_PTR_START_NONE)
            continue;
        if (starts.format() != DYLD_CHAINED_PTR_32 || (start & DYLD_CHAINED_PTR_START_MULTI) == 0) {
            chains.walk(segment, pageOffset + start);
            continue;
        }
        std::uint64_t index = start & ~DYLD_CHAINED_PTR_START_MULTI;
        do {
            start = startAt(index++);
            chains.walk(segment, pageOffset + (start & ~DYLD_CHAINED_PTR_START_LAST));
        } while ((start & DYLD_CHAINED_PTR_START_LAST) == 0);
    }
}

} // namespace

std::unique_ptr<PointerReader> readChainedFixups(const LoadCommands& commands) {
    constexpr Field kImageStarts{"dyld_chained_starts_in_image"};
    const Bytes data = commands.chainedFixups.value_or(Bytes());
    const auto header = data.read<dyld_chained_fixups_header>(0, {"dyld_chained_fixups_header"});
    if (header.fixups_version != 0)
        fail({"dyld_chained_fixups_header", "fixups_version"}, data.base(), "is newer than catscan knows");
    const Bytes imageStarts = data.from(header.starts_offset, kImageStarts);
    const auto segmentCount = imageStarts.read<std::uint32_t>(0, kImageStarts);

    std::unique_ptr<PointerChains> chains;
    unsigned format = 0;
    std::uint64_t budget = data.size();
    for (std::uint64_t index = 0; index < segmentCount; ++index) {
        const auto offset = imageStarts.read<std::uint32_t>(4 + 4 * index, kImageStarts);
        if (offset == 0)
            continue;
        if (index >= commands.segments.size())
            fail(kImageStarts, imageStarts.base(), "has chains for a segment that does not exist");
        const SegmentStarts starts{imageStarts.from(offset, SegmentStarts::kField)};
        if (!chains) {
            format = starts.format();
            chains = std::make_unique<PointerChains>(commands, format, starts.maxValidPointer());
        } else if (starts.format() != format) {
            fail(SegmentStarts::kField, starts.bytes.base(), "segments differ in pointer format, which dyld refuses");
        }
        const Segment& segment = commands.segments[index];
        walkSegment(*chains, starts, commands.file.slice(segment.fileOffset, segment.fileSize, {"segment"}), budget);
    }
    if (!chains)
        chains = std::make_unique<PointerChains>(commands,
                                                 commands.pointerSize == 8 ? DYLD_CHAINED_PTR_64 : DYLD_CHAINED_PTR_32);
    chains->imports = readImports(data, header);
    return chains;
}

} // namespace catscan
