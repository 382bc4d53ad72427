#include "input/slices.h"

#include "input/static_library.h"
#include "support/format.h"
#include "support/limits.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/MachO.h>

#include <algorithm>

namespace catscan {
namespace {

namespace MachO = llvm::MachO;
using llvm::file_magic;

constexpr std::array<std::string_view, 14> kArchs{"arm64",    "arm64e",  "arm64e.x1", "x86_64", "x86_64h",
                                                  "arm64_32", "armv7k",  "armv7s",    "armv7",  "armv6",
                                                  "i386",     "arm64v8", "ppc",       "ppc64"};
constexpr Field kHeader{"mach_header"};

bool isThin(std::string_view head) {
    const std::string_view magic = head.substr(0, 4);
    return magic == "\xCF\xFA\xED\xFE" || magic == "\xCE\xFA\xED\xFE" || magic == "\xFE\xED\xFA\xCE" ||
           magic == "\xFE\xED\xFA\xCF";
}

bool isBigEndian(std::string_view head) {
    return head.starts_with("\xFE\xED");
}

std::string archName(std::uint32_t cpuType, std::uint32_t cpuSubtype) {
    if (cpuType == MachO::CPU_TYPE_ARM64 && cpuSubtype == MachO::CPU_SUBTYPE_ARM64_V8)
        return "arm64v8";
    constexpr std::uint32_t kArm64eX1 = 12; // Newer than LLVM 19.
    if (cpuType == MachO::CPU_TYPE_ARM64 && (cpuSubtype & ~MachO::CPU_SUBTYPE_MASK) == kArm64eX1)
        return "arm64e.x1";
    const char* name = nullptr;
    llvm::object::MachOObjectFile::getArchTriple(cpuType, cpuSubtype, nullptr, &name);
    return name != nullptr ? name : fmt::format("cpu{:#x}.{}", cpuType, cpuSubtype & ~MachO::CPU_SUBTYPE_MASK);
}

[[noreturn]] void refuse(std::string_view file) {
    if (file.empty())
        throw NotCode("is empty, not a Mach-O file");
    if (isGitLfsPointer(file))
        throw Error(std::string(kGitLfsPointer));
    if (isSharedCache(file))
        throw NotCode("is a dyld shared cache, not one image; give it with --system");
    if (file.starts_with("\177ELF"))
        throw NotCode("is an ELF file, not Mach-O");
    if (file.starts_with("MZ"))
        throw NotCode("is a Windows PE file, not Mach-O");
    if (file.starts_with("--- !tapi") || file.starts_with("---\narchs:") ||
        (file.starts_with('{') && file.find("\"tapi_tbd_version\"") != std::string_view::npos))
        throw NotCode("is a .tbd stub, which names a library's symbols but holds no methods");
    if (llvm::identify_magic(file) == file_magic::bitcode)
        throw Error("is LLVM bitcode (LTO), which has no tables until it is linked; not read");
    throw NotCode("is not a Mach-O file");
}

SliceBytes describeImage(Bytes bytes) {
    auto header = bytes.read<MachO::mach_header>(0, kHeader);
    if (isBigEndian(bytes.view()))
        MachO::swapStruct(header);
    return {archName(header.cputype, header.cpusubtype), header.filetype, false, bytes};
}

/// A thin static library has the architecture of its first Mach-O member.
SliceBytes describeArchive(Bytes bytes) {
    std::vector<ArchiveMember> members;
    std::exception_ptr damage;
    try {
        appendMembers(bytes, members);
    } catch (const Error&) {
        damage = std::current_exception();
    }
    for (const ArchiveMember& member : members)
        if (isThin(member.bytes.view()) && member.bytes.size() >= sizeof(MachO::mach_header)) {
            const SliceBytes first = describeImage(member.bytes);
            return {first.arch, MachO::MH_OBJECT, true, bytes};
        }
    if (damage)
        std::rethrow_exception(damage);
    for (const ArchiveMember& member : members)
        if (llvm::identify_magic(member.bytes.view()) == file_magic::bitcode)
            throw Error(
                fmt::format("holds only LLVM bitcode (LTO), such as {}, which has no tables until it is linked; "
                            "not read",
                            member.name));
    const bool holdsElf = !members.empty() && members.front().bytes.view().starts_with("\177ELF");
    throw NotCode(holdsElf ? "is an archive of ELF files, not Mach-O" : "is an archive with no Mach-O members");
}

/// Not LLVM's MachOUniversalBinary, which gives up every slice when one is cut short and lets fat64 sizes wrap.
template <typename FatArch>
std::vector<SliceBytes> fatSlices(Bytes file) {
    const std::uint32_t count = llvm::byteswap(file.read<std::uint32_t>(4, {"fat_header", "nfat_arch"}));
    if (count == 0 || count > 64)
        fail({"fat_header", "nfat_arch"}, 4, fmt::format("claims {} slices", count));
    std::vector<SliceBytes> slices;
    std::uint64_t totalSize = 0;
    for (std::uint32_t index = 0; index < count; ++index) {
        auto entry = file.read<FatArch>(sizeof(MachO::fat_header) + index * sizeof(FatArch), {"fat_arch"});
        MachO::swapStruct(entry);
        SliceBytes slice{archName(entry.cputype, entry.cpusubtype), MachO::MH_OBJECT};
        if (std::ranges::count(slices, slice.arch, &SliceBytes::arch) != 0)
            throw Error(fmt::format("has two {} slices", slice.arch));
        try {
            slice.bytes = Bytes(file.slice(entry.offset, entry.size, {"fat_arch", "size"}).view());
            if ((totalSize += entry.size) > file.size())
                fail({"fat_arch", "offset"}, entry.offset, "overlaps another slice");
            slice.isArchive = llvm::identify_magic(slice.bytes.view()) == file_magic::archive;
            if (!slice.isArchive && !isThin(slice.bytes.view()))
                refuse(slice.bytes.view());
            if (!slice.isArchive)
                slice.fileType = describeImage(slice.bytes).fileType;
        } catch (const Error& error) {
            slice.damage = error.problem();
        }
        slices.push_back(std::move(slice));
    }
    std::ranges::stable_sort(slices, {}, [](const SliceBytes& slice) { return archRank(slice.arch); });
    return slices;
}

} // namespace

bool mayHoldCode(std::string_view head) {
    const file_magic magic = llvm::identify_magic(head);
    return isThin(head) || magic == file_magic::macho_universal_binary || magic == file_magic::archive ||
           head.starts_with("\xDE\xC0\x17\x0B"); // Apple's wrapper around LTO bitcode.
}

bool isZip(std::string_view head) {
    return head.starts_with("PK\3\4") || head.starts_with("PK\5\6");
}

bool isMainCacheName(std::string_view name) {
    llvm::StringRef arch = name;
    return (arch.consume_front("dyld_shared_cache_") || arch.consume_front("dyld_sim_shared_cache_")) &&
           (!arch.contains('.') || archRank(arch) < kArchs.size());
}

std::size_t archRank(std::string_view arch) {
    return static_cast<std::size_t>(std::ranges::find(kArchs, arch) - kArchs.begin());
}

std::span<const std::string_view> knownArchs() {
    return kArchs;
}

std::vector<SliceBytes> slicesOf(Bytes file) {
    if (isThin(file.view()))
        return {describeImage(file)};
    switch (llvm::identify_magic(file.view())) {
    case file_magic::archive: return {describeArchive(file)};
    case file_magic::macho_universal_binary:
        return file.view()[3] == '\xBF' ? fatSlices<MachO::fat_arch_64>(file) : fatSlices<MachO::fat_arch>(file);
    default: refuse(file.view());
    }
}

bool isLibrary(const SliceBytes& slice) {
    return slice.fileType == MachO::MH_DYLIB || slice.fileType == MachO::MH_BUNDLE;
}

void requireLoadable(std::uint32_t fileType) {
    switch (fileType) {
    case MachO::MH_OBJECT:
    case MachO::MH_EXECUTE:
    case MachO::MH_DYLIB:
    case MachO::MH_BUNDLE: return;
    case MachO::MH_DSYM: throw NotCode("is a dSYM, which holds no tables; give the binary, and this with --dsym");
    case MachO::MH_DYLIB_STUB: throw NotCode("is a stub library, which holds no methods");
    default:
        const std::string cause =
            fmt::format("is Mach-O file type {}, not an executable, dylib, bundle or object file", fileType);
        if (fileType == 0 || fileType > MachO::MH_FILESET + 2) // The two after it are for GPUs.
            throw Error(cause);
        throw NotCode(cause);
    }
}

void requireImage(Bytes bytes) {
    if (!isThin(bytes.view()))
        refuse(bytes.view());
    if (isBigEndian(bytes.view()))
        throw Error("is a big-endian (PowerPC) image, which catscan does not read");
    if (bytes.size() > limits::kFileBytes)
        throw Error("the slice " + limits::overSize(limits::kFileBytes));
    const auto header = bytes.read<MachO::mach_header>(0, kHeader);
    requireLoadable(header.filetype);
    if ((header.flags & MachO::MH_DYLIB_IN_CACHE) != 0)
        throw Error("was cut out of a dyld shared cache, and cannot be decoded without it");
}

} // namespace catscan
