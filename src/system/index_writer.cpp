#include "system/index_writer.h"

#include "input/file_tree.h"
#include "support/format.h"
#include "support/limits.h"
#include "system/index_format.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>

namespace catscan {
namespace {

template <typename Flag>
unsigned flagIf(bool condition, Flag flag) {
    return condition ? static_cast<unsigned>(flag) : 0U;
}

} // namespace

class IndexWriter::Records {
public:
    Records() : bytes_(sizeof(index::Header), '\0') {}

    void addImage(const Image& image) { paths_[foldedName(image.info().path)].images.push_back(recordOf(image)); }

    void addSymlink(std::string_view path, std::string_view target) {
        paths_.try_emplace(foldedName(path), PendingPath{.symlinkTarget = text(foldedName(target))});
    }

    std::string finish() {
        index::Header header{.version = index::kVersion};
        index::kMagic.copy(header.magic.data(), header.magic.size());
        header.paths = addAll(paths_, [&](const auto& entry) {
            return index::Path{text(entry.first), entry.second.symlinkTarget,
                               addAll(entry.second.images, [](index::Image image) { return image; })};
        });
        header.cachedImages = addAll(cachedImages_, [](const auto& entry) { return entry.second; });
        const std::size_t blocks = llvm::divideCeil(bytes_.size(), index::kBlockBytes);
        header.fileSize = static_cast<std::uint32_t>(blocks * (index::kBlockBytes + sizeof(index::Checksum)));
        bytes_.resize(blocks * index::kBlockBytes);
        std::memcpy(bytes_.data(), &header, sizeof header);
        addAll(std::views::iota(std::size_t{0}, blocks), [&](std::size_t block) {
            return index::checksumOf(std::string_view(bytes_).substr(block * index::kBlockBytes, index::kBlockBytes));
        });
        return std::move(bytes_);
    }

private:
    struct PendingPath {
        index::Text symlinkTarget;
        std::vector<index::Image> images;
    };

    std::uint32_t append(const void* data, std::size_t size) {
        const std::size_t offset = bytes_.size();
        if (offset + size >= limits::kFileBytes)
            throw Error("the index " + limits::overSize(limits::kFileBytes) + "; index one --arch at a time");
        if (size != 0)
            bytes_.append(static_cast<const char*>(data), size);
        return static_cast<std::uint32_t>(offset);
    }

    /// Each string is stored once. The map holds hashes, so that images can be closed as they are done.
    index::Text text(std::string_view string) {
        string = string.substr(0, limits::kIndexedTextBytes);
        if (string.empty())
            return {};
        index::Text& stored = strings_[llvm::xxh3_64bits(llvm::StringRef(string)) >> 1];
        if (std::string_view(bytes_).substr(stored.offset, stored.count) != string)
            stored = {append(string.data(), string.size()), static_cast<std::uint32_t>(string.size())};
        return stored;
    }

    template <typename Range, typename Convert>
    auto addAll(const Range& values, Convert convert) -> index::Array<decltype(convert(*values.begin()))> {
        using Stored = decltype(convert(*values.begin()));
        static_assert(std::has_unique_object_representations_v<Stored>,
                      "padding would make the file differ between runs");
        std::vector<Stored> records;
        records.reserve(values.size());
        for (const auto& value : values)
            records.push_back(convert(value));
        return {append(records.data(), records.size() * sizeof(Stored)), static_cast<std::uint32_t>(records.size())};
    }

    template <typename T, typename Convert>
    std::uint32_t addList(ListRef ref, const List<T>& list, bool merged, Convert convert) {
        if (!ref)
            return 0;
        const auto entries = addAll(list.entries, convert);
        const index::List header{entries.offset, entries.count,
                                 flagIf(!list.complete, index::kIncomplete) | flagIf(merged, index::kMerged)};
        return append(&header, sizeof header);
    }

    std::uint32_t addProtocols(const Image& image, ListRef ref) {
        return addList(ref, image.protocols(ref), false, [&](std::string_view name) { return text(name); });
    }

    index::ClassRef recordOf(const ClassRef& ref) {
        return {text(ref.name), text(ref.symbol), ref.target, ref.ordinal, static_cast<std::uint16_t>(ref.kind),
                ref.weak};
    }

    index::Implementation recordOf(const Image& image, const Implementation& owner, const ClassRef& reference,
                                   unsigned flags) {
        index::Implementation record{.categoryName = text(owner.categoryName),
                                     .reference = recordOf(reference),
                                     .protocols = addProtocols(image, owner.protocols),
                                     .flags = flags | flagIf(!owner.complete, index::kDamaged)};
        for (const Side side : kSides) {
            const MethodList methods = image.methods(owner, side);
            record.methods[static_cast<std::size_t>(side)] =
                addList(owner.methods[side], methods, methods.merged, [&](const Method& method) {
                    return index::Method{text(method.selector), text(method.types), text(method.category),
                                         static_cast<std::uint16_t>(method.origin), method.confirmed};
                });
            record.properties[static_cast<std::size_t>(side)] = addList(
                owner.properties[side], image.properties(owner.properties[side]), false, [&](const Property& property) {
                    return index::Property{text(property.name), text(property.attributes)};
                });
        }
        return record;
    }

    void addCachedImage(const Image& image, std::size_t classCount) {
        std::vector<index::Preattached> preattached;
        for (std::uint32_t position = 0; position < image.categories().size(); ++position)
            if (const auto& places = image.categories()[position].preattached)
                preattached.push_back({position, places->methods.values, places->properties.values, places->protocols});
        const std::string key = index::cachedImageKey(image.info().arch, image.info().path);
        const Target& cache = image.info().sharedCache.value();
        cachedImages_[key] = {text(key),
                              static_cast<std::uint16_t>(cache.platform),
                              cache.simulator,
                              cache.minimum.packed,
                              addAll(std::views::iota(std::size_t{0}, classCount),
                                     [&](std::size_t position) { return image.classAt(position).address; }),
                              addAll(preattached, [](index::Preattached entry) { return entry; })};
    }

    index::Image recordOf(const Image& image) {
        const ImageInfo& info = image.info();
        std::size_t classCount = image.classCount();
        for (const std::size_t position : image.nonLazyClasses())
            classCount = std::max(classCount, position + 1);
        const auto positions = std::views::iota(std::size_t{0}, classCount);
        const auto textOf = [&](std::string_view string) { return text(string); };
        std::vector<ClassExport> exports = image.details()->classExports();
        std::ranges::sort(exports, {}, &ClassExport::symbol);

        index::Image record{text(info.path),
                            text(info.arch),
                            text(info.installName),
                            static_cast<std::uint32_t>(info.target.platform),
                            info.target.minimum.packed,
                            flagIf(info.hasObjC, index::kHasObjC) | flagIf(info.interposes, index::kInterposes) |
                                flagIf(info.target.simulator, index::kSimulator) |
                                flagIf(info.kind == ImageKind::Bundle, index::kBundle) |
                                flagIf(info.sharedCache.has_value(), index::kInSharedCache) |
                                flagIf(info.hasPreattachedCategories, index::kHasPreattachedCategories)};
        if (info.sharedCache)
            addCachedImage(image, classCount);
        record.libraries = addAll(info.libraries, [&](const Library& library) {
            return index::Library{text(library.installName), flagIf(library.weak, index::kWeak) |
                                                                 flagIf(library.reexport, index::kReexport) |
                                                                 flagIf(library.upward, index::kUpward) |
                                                                 flagIf(library.delayInit, index::kDelayInit)};
        });
        record.listedClassCount = static_cast<std::uint32_t>(image.classCount());
        record.rpaths = addAll(info.rpaths, textOf);
        record.classNames = addAll(positions, [&](std::size_t position) { return text(image.className(position)); });
        record.exports = addAll(exports, [&](const ClassExport& exported) {
            return index::Export{text(exported.symbol), recordOf(exported.target)};
        });
        record.classes = addAll(positions, [&](std::size_t position) {
            const Class& cls = image.classAt(position);
            index::Implementation stored =
                recordOf(image, cls, cls.superclass,
                         flagIf(cls.isSwift, index::kSwift) | flagIf(cls.isSwiftStable, index::kSwiftStable) |
                             flagIf(cls.isStub, index::kStub));
            stored.metaclassProtocols = addProtocols(image, cls.metaclassProtocols);
            return stored;
        });
        record.categories = addAll(image.categories(), [&](const Category& category) {
            return recordOf(image, category, category.cls,
                            flagIf(category.inCatlist2, index::kInCatlist2) |
                                flagIf(category.nonLazy, index::kNonLazy));
        });
        record.nonLazyClasses = addAll(image.nonLazyClasses(), [](std::uint32_t position) { return position; });
        record.nonLazyCategories = addAll(image.nonLazyCategories(), [](std::uint32_t position) { return position; });
        record.initializers =
            addAll(image.initializers(), [&](const Initializer& initializer) { return text(initializer.name); });
        std::vector<Problem> problems = image.problems();
        std::erase_if(problems, [](const Problem& problem) { return problem.kind != Problem::Kind::Unreadable; });
        record.problems = addAll(problems, [&](Problem problem) {
            problem.file = info.path; // An index holds no path of the machine that wrote it.
            return text(problem.message());
        });
        return record;
    }

    std::string bytes_;
    llvm::DenseMap<std::uint64_t, index::Text> strings_;
    std::map<std::string, PendingPath> paths_;
    std::map<std::string, index::CachedImage> cachedImages_;
};

IndexWriter::IndexWriter() : records_(std::make_unique<Records>()) {}
IndexWriter::~IndexWriter() = default;

void IndexWriter::addImage(const Image& image) {
    records_->addImage(image);
}

void IndexWriter::addSymlink(std::string_view path, std::string_view target) {
    records_->addSymlink(path, target);
}

std::string IndexWriter::finish() {
    return records_->finish();
}

} // namespace catscan
