#include "macho/load_commands.h"

#include "macho/address_space.h"
#include "support/format.h"
#include "support/limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/MachO.h>

namespace catscan {
namespace {

using namespace llvm::MachO;

constexpr Field kCommand{"load_command"};
/// Newer than LLVM 19. Its data starts with the offset of the library's path.
constexpr std::uint32_t kLazyLoadDylibInfo = 0x3A;

std::string_view fixedName(Bytes bytes, std::uint64_t offset) {
    const std::string_view name = bytes.slice(offset, 16, kCommand).view();
    return name.substr(0, name.find('\0'));
}

std::string_view pathAt(Bytes command, std::uint32_t offset) {
    const std::string_view path = command.string(offset, {"load_command", "name"});
    if (path.size() > limits::kNameBytes)
        fail({"load_command", "name"}, command.base(), limits::overSize(limits::kNameBytes) + " for a name");
    return path;
}

template <typename SegmentCommand, typename SectionHeader>
void readSegment(Bytes command, LoadCommands& image) {
    const auto segment = command.read<SegmentCommand>(0, kCommand);
    image.segments.push_back({fixedName(command, offsetof(SegmentCommand, segname)), segment.vmaddr, segment.fileoff,
                              segment.filesize, (segment.initprot & VM_PROT_WRITE) != 0});
    for (std::uint64_t index = 0; index < segment.nsects; ++index) {
        const Bytes bytes = command.from(sizeof(SegmentCommand) + index * sizeof(SectionHeader), {"section"});
        const auto header = bytes.read<SectionHeader>(0, {"section"});
        Section section{fixedName(bytes, 16), fixedName(bytes, 0), header.addr,      header.size,
                        header.offset,        header.flags,        header.reserved1, header.reserved2};
        if (image.isObject() && header.nreloc != 0)
            section.relocations =
                image.file.slice(header.reloff, std::uint64_t{8} * header.nreloc, {"section", "reloff"});
        image.info.interposes |= section.type() == S_INTERPOSING || section.name == "__interpose";
        image.sections.push_back(section);
    }
}

Library readLibrary(Bytes command) {
    const auto dylib = command.read<dylib_command>(0, kCommand);
    Library library{.installName = pathAt(command, dylib.dylib.name),
                    .weak = dylib.cmd == LC_LOAD_WEAK_DYLIB,
                    .reexport = dylib.cmd == LC_REEXPORT_DYLIB,
                    .upward = dylib.cmd == LC_LOAD_UPWARD_DYLIB};
    // dylib_use_command, which LLVM has no structure for, is told by its marker and ends in a word of flags.
    constexpr std::uint32_t kDylibUseMarker = 0x1A741800;
    if (dylib.dylib.name == sizeof(dylib_command) + 4 && dylib.dylib.timestamp == kDylibUseMarker) {
        const auto flags = command.read<std::uint32_t>(sizeof(dylib_command), {"dylib_use_command", "flags"});
        enum DylibUse : std::uint8_t { WeakLink = 1, Reexport = 2, Upward = 4, DelayedInit = 8 };
        library.weak |= (flags & WeakLink) != 0;
        library.reexport |= (flags & Reexport) != 0;
        library.upward |= (flags & Upward) != 0;
        library.delayInit = (flags & DelayedInit) != 0;
    }
    return library;
}

/// The older commands have no simulator platforms: Intel code stands for one.
Target oldTargetOf(const version_min_command& command, std::uint32_t cpuType) {
    if (command.cmd == LC_VERSION_MIN_MACOSX)
        return {Platform::MacOS, false, {command.version}};
    const Platform platform = command.cmd == LC_VERSION_MIN_IPHONEOS ? Platform::IOS
                              : command.cmd == LC_VERSION_MIN_TVOS   ? Platform::TvOS
                                                                     : Platform::WatchOS;
    return {platform, (cpuType & ~CPU_ARCH_MASK) == CPU_TYPE_X86, {command.version}};
}

/// A cached image's file offsets do not say which file, so a table is found by its place in __LINKEDIT.
Bytes tableAt(std::uint64_t offset, std::uint64_t size, const LoadCommands& image, const AddressSpace* cache) {
    constexpr Field kOffset{"load_command", "offset"};
    if (size == 0)
        return {};
    if (cache == nullptr)
        return image.file.slice(offset, size, kOffset);
    const auto linkedit = std::ranges::find(image.segments, "__LINKEDIT", &Segment::name);
    if (linkedit == image.segments.end())
        fail(kOffset, image.file.base(), "is in a __LINKEDIT that the image does not have");
    return cache->at(linkedit->address + offset - linkedit->fileOffset, size, kOffset);
}

void readCommand(Bytes command, LoadCommands& image, const AddressSpace* cache = nullptr) {
    const auto table = [&](std::uint64_t offset, std::uint64_t size) { return tableAt(offset, size, image, cache); };
    const auto linkeditData = [&] {
        const auto data = command.read<linkedit_data_command>(0, kCommand);
        return table(data.dataoff, data.datasize);
    };
    switch (command.read<load_command>(0, kCommand).cmd) {
    case LC_SEGMENT: readSegment<segment_command, section>(command, image); break;
    case LC_SEGMENT_64: readSegment<segment_command_64, section_64>(command, image); break;
    case LC_ID_DYLIB: image.info.installName = readLibrary(command).installName; break;
    case LC_LOAD_DYLIB:
    case LC_LOAD_WEAK_DYLIB:
    case LC_REEXPORT_DYLIB:
    case LC_LOAD_UPWARD_DYLIB: image.info.libraries.push_back(readLibrary(command)); break;
    case kLazyLoadDylibInfo:
        image.info.lazyLibraries.push_back(
            pathAt(linkeditData(), linkeditData().read<std::uint32_t>(0, {"lazy_load_dylib_info"})));
        break;
    case LC_RPATH: image.info.rpaths.push_back(pathAt(command, command.read<rpath_command>(0, kCommand).path)); break;
    case LC_LINKER_OPTION:
        if (Cursor words(command, kCommand, sizeof(linker_option_command));
            !words.atEnd() && words.string() == "-framework" && !words.atEnd())
            image.info.autolinkedFrameworks.push_back(words.string());
        break;
    case LC_UUID: image.info.uuid = llvm::toHex(command.slice(8, 16, kCommand).view()); break;
    case LC_ROUTINES: image.initRoutine = command.read<routines_command>(0, kCommand).init_address; break;
    case LC_ROUTINES_64: image.initRoutine = command.read<routines_command_64>(0, kCommand).init_address; break;
    case LC_DYLD_CHAINED_FIXUPS: image.chainedFixups = linkeditData(); break;
    case LC_DYLD_EXPORTS_TRIE: image.exportTrie = linkeditData(); break;
    case LC_FUNCTION_STARTS: image.functionStarts = linkeditData(); break;
    case LC_BUILD_VERSION:
        // A zippered library names macOS first.
        if (const auto build = command.read<build_version_command>(0, kCommand);
            image.info.target.platform == Platform::Unknown)
            image.info.target = targetOf(build.platform, {build.minos});
        break;
    case LC_VERSION_MIN_MACOSX:
    case LC_VERSION_MIN_IPHONEOS:
    case LC_VERSION_MIN_TVOS:
    case LC_VERSION_MIN_WATCHOS:
        image.info.target = oldTargetOf(command.read<version_min_command>(0, kCommand), image.cpuType);
        break;
    case LC_SYMTAB: {
        const auto symtab = command.read<symtab_command>(0, kCommand);
        image.symbols =
            table(symtab.symoff, symtab.nsyms * (image.pointerSize == 8 ? sizeof(nlist_64) : sizeof(nlist)));
        image.strings = table(symtab.stroff, symtab.strsize);
        break;
    }
    case LC_DYSYMTAB: {
        const auto dysymtab = command.read<dysymtab_command>(0, kCommand);
        image.indirectSymbols = table(dysymtab.indirectsymoff, std::uint64_t{4} * dysymtab.nindirectsyms);
        image.externalRelocations = table(dysymtab.extreloff, std::uint64_t{8} * dysymtab.nextrel);
        break;
    }
    case LC_DYLD_INFO:
    case LC_DYLD_INFO_ONLY: {
        const auto dyld = command.read<dyld_info_command>(0, kCommand);
        image.binds = table(dyld.bind_off, dyld.bind_size);
        image.weakBinds = table(dyld.weak_bind_off, dyld.weak_bind_size);
        image.exportTrie = table(dyld.export_off, dyld.export_size);
        break;
    }
    case LC_ENCRYPTION_INFO:
    case LC_ENCRYPTION_INFO_64:
        if (const auto encryption = command.read<encryption_info_command>(0, kCommand); encryption.cryptid != 0) {
            image.info.encrypted = true;
            image.encryptedOffset = encryption.cryptoff;
            image.encryptedSize = encryption.cryptsize;
        }
        break;
    default: break;
    }
}

void readHeader(const mach_header& header, LoadCommands& image) {
    if (header.sizeofcmds > limits::kLoadCommandBytes)
        fail({"mach_header", "sizeofcmds"}, 0, limits::overSize(limits::kLoadCommandBytes) + " of load commands");
    image.cpuType = header.cputype;
    image.flags = header.flags;
    image.pointerSize = header.magic == MH_MAGIC_64 ? 8 : 4;
    image.info.kind = header.filetype == MH_EXECUTE  ? ImageKind::Executable
                      : header.filetype == MH_OBJECT ? ImageKind::Object
                      : header.filetype == MH_BUNDLE ? ImageKind::Bundle
                                                     : ImageKind::Dylib;
}

/// The stub that a mergeable library leaves behind has only the other sections.
bool showsCode(const Section& section) {
    return section.size != 0 && section.name != "__objc_imageinfo" && section.name != "__unwind_info" &&
           section.name != "__const";
}

} // namespace

Target targetOf(std::uint32_t platform, Version minimum) {
    switch (platform) {
    case PLATFORM_MACOS: return {Platform::MacOS, false, minimum};
    case PLATFORM_MACCATALYST: return {Platform::MacCatalyst, false, minimum};
    case PLATFORM_IOS:
    case PLATFORM_IOSSIMULATOR: return {Platform::IOS, platform != PLATFORM_IOS, minimum};
    case PLATFORM_TVOS:
    case PLATFORM_TVOSSIMULATOR: return {Platform::TvOS, platform != PLATFORM_TVOS, minimum};
    case PLATFORM_WATCHOS:
    case PLATFORM_WATCHOSSIMULATOR: return {Platform::WatchOS, platform != PLATFORM_WATCHOS, minimum};
    case PLATFORM_XROS:
    case PLATFORM_XROS_SIMULATOR: return {Platform::VisionOS, platform != PLATFORM_XROS, minimum};
    default: return {};
    }
}

std::uint32_t Section::type() const {
    return flags & SECTION_TYPE;
}

bool Section::isCode() const {
    return (flags & (S_ATTR_PURE_INSTRUCTIONS | S_ATTR_SOME_INSTRUCTIONS)) != 0 || name == "__text";
}

bool Section::isZeroFill() const {
    return type() == S_ZEROFILL || type() == S_GB_ZEROFILL || type() == S_THREAD_LOCAL_ZEROFILL;
}

LoadCommands::LoadCommands(Bytes slice) : file(slice) {
    readHeader(file.read<mach_header>(0, {"mach_header"}), *this);
    const bool is64 = pointerSize == 8;
    auto object = llvm::object::MachOObjectFile::create(llvm::MemoryBufferRef(file.view(), ""), true, is64);
    if (!object)
        throw Error(llvm::toString(object.takeError()));
    for (const auto& command : (*object)->load_commands())
        readCommand(
            file.slice(static_cast<std::uint64_t>(command.Ptr - file.view().data()), command.C.cmdsize, kCommand),
            *this);
    info.hasCode = std::ranges::any_of(sections, showsCode);
}

/// LLVM cannot validate these, because their offsets lead out of the image.
LoadCommands::LoadCommands(const AddressSpace& cache, std::uint64_t address) {
    const auto header = cache.read<mach_header>(address, {"mach_header"});
    if ((header.magic != MH_MAGIC_64 && header.magic != MH_MAGIC) || header.filetype != MH_DYLIB)
        fail({"mach_header"}, address, "is not that of a dylib");
    readHeader(header, *this);
    std::uint64_t offset = pointerSize == 8 ? sizeof(mach_header_64) : sizeof(mach_header);
    file = cache.at(address, offset + header.sizeofcmds, {"mach_header", "sizeofcmds"});
    for (std::uint32_t index = 0; index < header.ncmds; ++index) {
        const auto command = file.read<load_command>(offset, kCommand);
        if (command.cmdsize < sizeof command)
            fail({"load_command", "cmdsize"}, address + offset, "is too small");
        if (command.cmd != LC_FUNCTION_STARTS && command.cmd != LC_DYSYMTAB)
            readCommand(file.slice(offset, command.cmdsize, kCommand), *this, &cache);
        offset += command.cmdsize;
    }
    info.hasCode = std::ranges::any_of(sections, showsCode);
}

std::uint64_t LoadCommands::imageBase() const {
    // A dSYM keeps the addresses of the image's segments, but not their bytes.
    for (const Segment& segment : segments)
        if (segment.name == "__TEXT" || (segment.fileOffset == 0 && segment.fileSize != 0))
            return segment.address;
    return 0;
}

std::vector<const Section*> LoadCommands::dataSections(std::string_view name) const {
    std::vector<const Section*> found;
    for (const Section& section : sections)
        if (section.name == name && section.segment.starts_with("__DATA"))
            found.push_back(&section);
    return found;
}

} // namespace catscan
