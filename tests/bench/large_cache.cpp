// The cache is one file, mapped at its own offsets: the header, a megabyte for each image's text, then the read-only
// data, the writable data and the link-edit tables of all images. Image 0 is libobjc. Image 1 is Foundation, which
// links a third of the rest. Every category is pre-attached to the first class of one of the first images.
#include "large_cache.h"

#include "support/format.h"

#include <llvm/BinaryFormat/MachO.h>
#include <llvm/Support/LEB128.h>

#include <cstring>
#include <fstream>
#include <span>
#include <vector>

namespace catscan::test {
namespace {

using namespace llvm::MachO;
using Address = std::uint64_t;

constexpr unsigned kImages = 3000;
constexpr unsigned kLoadedImages = 1000;
constexpr unsigned kSelectors = 1'400'000;
constexpr unsigned kCategories = 10'000;
constexpr unsigned kExtendedClasses = 20;
constexpr unsigned kClassesPerImage = 50;
constexpr unsigned kMethodsPerList = 16;
constexpr unsigned kFunctionsPerImage = 500;

constexpr Address kBase = 0x180000000;
constexpr Address kMegabyte = 1 << 20;
constexpr Address kReadOnly = kBase + (kImages + 1) * kMegabyte;
constexpr Address kData = kReadOnly + 128 * kMegabyte;
constexpr Address kLinkedit = kData + 128 * kMegabyte;

/// Bytes that are laid out at an address.
struct Area {
    [[nodiscard]] Address end() const { return start + bytes.size(); }

    template <typename T>
    Address add(const T& value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        return end() - sizeof value;
    }
    Address addText(std::string_view text) {
        const Address address = end();
        bytes.append(text).append(8 - text.size() % 8, '\0');
        return address;
    }
    template <typename T>
    void set(Address address, const T& value) {
        std::memcpy(&bytes[address - start], &value, sizeof value);
    }

    Address start;
    std::string bytes;
};

/// A pointer as slide info of version 5 has it.
std::uint64_t slid(Address target) {
    return target == 0 ? 0 : target - kBase;
}

std::array<std::uint8_t, 5> paddedUleb(std::uint64_t value) {
    std::array<std::uint8_t, 5> bytes{};
    llvm::encodeULEB128(value, bytes.data(), bytes.size());
    return bytes;
}

using TrieEntry = std::pair<std::string, std::uint64_t>;

/// Adds the node for sorted entries that agree in their first `depth` letters. An export's value starts with flags.
Address addTrie(Area& area, Address root, std::span<const TrieEntry> entries, std::size_t depth, bool isExport) {
    const Address node = area.add(std::uint8_t{0});
    if (entries.front().first.size() == depth) {
        if (isExport)
            area.add(std::uint8_t{0});
        area.add(paddedUleb(entries.front().second));
        area.set(node, static_cast<std::uint8_t>(area.end() - node - 1));
        entries = entries.subspan(1);
    }
    std::vector<std::tuple<Address, std::span<const TrieEntry>, std::size_t>> children;
    const Address count = area.add(std::uint8_t{0});
    while (!entries.empty()) {
        const std::string& first = entries.front().first;
        const std::span group(entries.begin(), std::ranges::find_if(entries, [&](const TrieEntry& entry) {
                                  return entry.first[depth] != first[depth];
                              }));
        const auto shared =
            static_cast<std::size_t>(std::ranges::mismatch(first, group.back().first).in1 - first.begin());
        area.bytes.append(first, depth, shared - depth).push_back('\0');
        children.emplace_back(area.add(paddedUleb(0)), group, shared);
        entries = entries.subspan(group.size());
    }
    area.set(count, static_cast<std::uint8_t>(children.size()));
    for (const auto& [slot, group, shared] : children)
        area.set(slot, paddedUleb(addTrie(area, root, group, shared, isExport) - root));
    return node;
}

std::string pathOf(unsigned image) {
    if (image == 0)
        return "/usr/lib/libobjc.A.dylib";
    return fmt::format("/System/Library/Frameworks/{0}.framework/{0}",
                       image == 1 ? "Foundation" : fmt::format("Kit{}", image));
}

std::string classNameOf(unsigned image, unsigned number) {
    if (image < 2 && number == 0)
        return image == 0 ? "NSObject" : "NSString";
    return fmt::format("K{}Class{}", image, number);
}

Address headerOf(unsigned image) {
    return kBase + (image + 1) * kMegabyte;
}

void addSegment(Area& commands, std::string_view name, Address address, std::uint64_t size,
                const std::vector<std::tuple<std::string_view, Address, std::uint64_t>>& sections = {}) {
    segment_command_64 segment{.cmd = LC_SEGMENT_64,
                               .cmdsize =
                                   static_cast<std::uint32_t>(sizeof segment + sections.size() * sizeof(section_64)),
                               .vmaddr = address,
                               .vmsize = size,
                               .filesize = size,
                               .initprot = name == "__DATA" ? VM_PROT_WRITE : VM_PROT_READ,
                               .nsects = static_cast<std::uint32_t>(sections.size())};
    name.copy(segment.segname, sizeof segment.segname);
    commands.add(segment);
    for (const auto& [sectionName, start, length] : sections) {
        section_64 section{.addr = start, .size = length};
        name.copy(section.segname, sizeof section.segname);
        sectionName.copy(section.sectname, sizeof section.sectname);
        commands.add(section);
    }
}

void addDylib(Area& commands, std::uint32_t kind, unsigned image) {
    const Address command = commands.add(dylib_command{kind, 0, {.name = sizeof(dylib_command)}});
    commands.addText(pathOf(image));
    commands.set(command + 4, static_cast<std::uint32_t>(commands.end() - command));
}

class CacheWriter {
public:
    explicit CacheWriter(const Path& path) : file_(path, std::ios::binary) {
        file_.exceptions(std::ios::failbit | std::ios::badbit);
        types_ = readOnly_.addText("v16@0:8");
        for (unsigned number = 0; number < kSelectors; ++number)
            selectors_.push_back(readOnly_.addText(fmt::format("performStep{}:withObject:", number)));
        for (unsigned image = 0; image < kImages; ++image)
            addImage(image);
        preattach();
        writeHeader();
        for (const Area* area : {&readOnly_, &data_, &linkedit_})
            write(*area);
    }

private:
    struct ExtendedClass {
        Address address;
        Address baseMethods;                             ///< The field of its class_ro_t.
        std::vector<std::pair<unsigned, Address>> lists; ///< Each with its image. The class's own is first.
    };

    void write(const Area& area) { file_.seekp(static_cast<std::streamoff>(area.start - kBase)) << area.bytes; }

    Address addMethods() {
        const Address list = readOnly_.add(std::array{0xC000000FU, kMethodsPerList});
        for (unsigned number = 0; number < kMethodsPerList; ++number) {
            const Address selector = selectors_[methodCount_++ % kSelectors];
            readOnly_.add(std::array{static_cast<std::uint32_t>(selector - kReadOnly),
                                     static_cast<std::uint32_t>(types_ - readOnly_.end() - 4), 0U});
        }
        return list;
    }

    Address addClass(unsigned image, unsigned number) {
        const Address name = readOnly_.addText(classNameOf(image, number));
        const Address methods = addMethods();
        const Address ro = data_.add(std::array<std::uint64_t, 9>{0, 8, 0, slid(name), slid(methods)});
        const Address metaRo = data_.add(std::array<std::uint64_t, 9>{1, 40, 0, slid(name)});
        const Address metaclass = data_.add(std::array<std::uint64_t, 5>{0, 0, 0, 0, slid(metaRo)});
        const Address superclass = extended_.empty() ? 0 : extended_.front().address;
        const Address cls = data_.add(std::array<std::uint64_t, 5>{slid(metaclass), slid(superclass), 0, 0, slid(ro)});
        if (number == 0 && image < kExtendedClasses)
            extended_.push_back({cls, ro + 32, {{image, methods}}});
        return cls;
    }

    Address addCategory(unsigned image, unsigned number) {
        ExtendedClass& cls = extended_[number % extended_.size()];
        const Address name = readOnly_.addText(fmt::format("Additions{}", number));
        cls.lists.emplace_back(image, addMethods());
        return data_.add(std::array<std::uint64_t, 7>{slid(name), slid(cls.address), slid(cls.lists.back().second)});
    }

    void addImage(unsigned image) {
        const Address dataStart = data_.end();
        Area classList{};
        Area categoryList{};
        std::vector<TrieEntry> exports;
        for (unsigned number = 0; number < kClassesPerImage; ++number) {
            const Address cls = addClass(image, number);
            classList.add(slid(cls));
            exports.emplace_back("_OBJC_CLASS_$_" + classNameOf(image, number), cls - headerOf(image));
        }
        for (unsigned number = image; number < kCategories; number += kImages)
            categoryList.add(slid(addCategory(image, number)));
        for (unsigned number = 0; number < kFunctionsPerImage; ++number)
            exports.emplace_back(fmt::format("_K{}Function{}", image, number), 4 * number);
        std::ranges::sort(exports);
        const Address trie = addTrie(linkedit_, linkedit_.end(), exports, 0, true);
        const Address classes = data_.addText(classList.bytes);
        const Address categories = data_.addText(categoryList.bytes);
        const Address imageInfo = data_.add(std::array{0U, 0x49U});

        Area text{headerOf(image)};
        text.add(mach_header_64{});
        addSegment(text, "__TEXT", text.start, kMegabyte);
        addSegment(text, "__DATA", dataStart, data_.end() - dataStart,
                   {{"__objc_classlist", classes, classList.bytes.size()},
                    {"__objc_catlist", categories, categoryList.bytes.size()},
                    {"__objc_imageinfo", imageInfo, 8}});
        const auto trieSize = static_cast<std::uint32_t>(linkedit_.end() - trie);
        addSegment(text, "__LINKEDIT", trie, trieSize);
        text.add(linkedit_data_command{LC_DYLD_EXPORTS_TRIE, sizeof(linkedit_data_command), 0, trieSize});
        addDylib(text, LC_ID_DYLIB, image);
        std::uint32_t commandCount = 5;
        for (unsigned other = 0; other < (image == 1 ? kLoadedImages : std::min(image, kExtendedClasses)); ++other)
            if (other != image) {
                addDylib(text, LC_LOAD_DYLIB, other);
                ++commandCount;
            }
        text.set(text.start, mach_header_64{MH_MAGIC_64, CPU_TYPE_ARM64, CPU_SUBTYPE_ARM64E, MH_DYLIB, commandCount,
                                            static_cast<std::uint32_t>(text.bytes.size() - sizeof(mach_header_64))});
        write(text);
    }

    void preattach() {
        for (ExtendedClass& cls : extended_) {
            std::ranges::rotate(cls.lists, cls.lists.begin() + 1);
            const Address lists = readOnly_.add(std::array{8U, static_cast<std::uint32_t>(cls.lists.size())});
            for (const auto& [image, list] : cls.lists)
                readOnly_.add((list - readOnly_.end()) << 16 | image);
            data_.set(cls.baseMethods, slid(lists | 1));
        }
    }

    void writeHeader() {
        constexpr std::uint32_t kHeaderBytes = 0x228;
        Area header{0, std::string(kHeaderBytes, '\0')};
        header.bytes.replace(0, 15, "dyld_v1  arm64e");
        header.set(0x10, kHeaderBytes);
        header.set(0xD8, std::uint32_t{PLATFORM_MACOS});
        header.set(0x16C, 26U << 16);
        header.set(0x1D0, header.add(std::array<std::uint64_t, 7>{2, 0, 0, 0, 0, 0, kReadOnly - kBase}));

        std::vector<TrieEntry> paths;
        std::vector<Address> pathOffsets;
        pathOffsets.reserve(kImages);
        for (unsigned image = 0; image < kImages; ++image)
            pathOffsets.push_back(header.addText(paths.emplace_back(pathOf(image), image).first));
        header.set(0x1C0, std::array{static_cast<std::uint32_t>(header.end()), kImages});
        for (unsigned image = 0; image < kImages; ++image)
            header.add(std::array<std::uint64_t, 4>{headerOf(image), 0, 0, pathOffsets[image]});
        std::ranges::sort(paths);
        const Address trie = addTrie(linkedit_, linkedit_.end(), paths, 0, false);
        header.set(0x108, std::array{trie, linkedit_.end() - trie});

        const Address slideInfo = header.add(std::array<std::uint64_t, 3>{5, 0, kBase});
        header.set(0x138, std::array{static_cast<std::uint32_t>(header.end()), 3U});
        header.add(std::array<std::uint64_t, 7>{kBase, readOnly_.end() - kBase});
        header.add(std::array<std::uint64_t, 7>{kData, data_.bytes.size(), kData - kBase, slideInfo, 24});
        header.add(std::array<std::uint64_t, 7>{kLinkedit, linkedit_.bytes.size(), kLinkedit - kBase});
        write({kBase, header.bytes});
    }

    std::ofstream file_;
    Area readOnly_{kReadOnly};
    Area data_{kData};
    Area linkedit_{kLinkedit};
    Address types_ = 0;
    std::vector<Address> selectors_;
    std::size_t methodCount_ = 0;
    std::vector<ExtendedClass> extended_;
};

} // namespace

void writeLargeCache(const Path& path) {
    const CacheWriter writer(path);
}

} // namespace catscan::test
