#include "system/index_reader.h"

#include "image/image_store.h"
#include "support/budget.h"
#include "support/format.h"
#include "support/lazy.h"
#include "support/limits.h"
#include "system/index_file.h"

#include <algorithm>
#include <filesystem>
#include <unordered_map>

namespace catscan {
namespace {

constexpr unsigned kUsualListEntries = 256;

class IndexedImage final : public Image {
public:
    IndexedImage(std::shared_ptr<const IndexFile> file, const index::Image& record)
        : file_(std::move(file)), record_(record), log_(file_->path(), {}), budget_(Budget::forImage(file_->size())) {
        info_.path = text(record.path);
        info_.file = file_->path();
        info_.name = leafName(info_.path);
        info_.arch = text(record.arch);
        info_.installName = text(record.installName);
        info_.kind = (record.flags & index::kBundle) != 0 ? ImageKind::Bundle : ImageKind::Dylib;
        info_.target = {enumerator(record.platform, Platform::MacCatalyst),
                        (record.flags & index::kSimulator) != 0,
                        {record.minimumVersion}};
        info_.hasObjC = (record.flags & index::kHasObjC) != 0;
        info_.interposes = (record.flags & index::kInterposes) != 0;
        info_.isSystem = true;
        info_.rpaths = file_->convertAll(record.rpaths, [&](index::Text rpath) { return text(rpath); });
        info_.libraries = file_->convertAll(record.libraries, [&](const index::Library& library) {
            return Library{text(library.installName), (library.flags & index::kWeak) != 0,
                           (library.flags & index::kReexport) != 0, (library.flags & index::kUpward) != 0,
                           (library.flags & index::kDelayInit) != 0};
        });
        static_cast<void>(file_->uncheckedBytesOf(record.classNames)); // Bounds classCount().
        classCount_ = std::min(record.listedClassCount, record.classNames.count);
        categories_ = storedCategories_ =
            file_->convertAll(record.categories, [&](const index::Implementation& stored) {
                Category category{implementationOf(stored), classRefOf(stored.reference),
                                  (stored.flags & index::kInCatlist2) != 0, (stored.flags & index::kNonLazy) != 0};
                category.className = category.cls.name;
                if (!category.isCategory())
                    fail(kIndex, record.categories.offset, "has a category with no name");
                return category;
            });
        if ((record.flags & index::kInSharedCache) != 0)
            readCachedImage();
        nonLazyClasses_ = storedNonLazyClasses_ = readIndexes(record.nonLazyClasses, record.classNames.count);
        nonLazyCategories_ = storedNonLazyCategories_ = readIndexes(record.nonLazyCategories, categories_.size());
        for (std::uint32_t position = 0; position < record.problems.count; ++position)
            log_.add(Problem::Kind::Unreadable, file_->path(),
                     fmt::format("when it was indexed, {}", text(file_->at(record.problems, position))));
    }

    std::string_view className(std::size_t position) const override {
        std::string_view name = kUnreadable;
        log_.attempt([&] { name = text(file_->at(record_.classNames, position)); });
        return name;
    }

    const Class& classAt(std::size_t position) const override {
        const std::scoped_lock lock(mutex_);
        const auto [place, isNew] = classes_.try_emplace(position);
        Class& cls = place->second;
        if (!isNew)
            return cls;
        cls.superclass = {.name = kUnreadable, .kind = ClassRef::Kind::Unknown};
        cls.complete = false;
        log_.attempt([&] {
            const auto stored = file_->at(record_.classes, position);
            cls = {implementationOf(stored), classRefOf(stored.reference)};
            cls.metaclassProtocols = listAt(stored.metaclassProtocols);
            cls.isSwift = (stored.flags & index::kSwift) != 0;
            cls.isSwiftStable = (stored.flags & index::kSwiftStable) != 0;
            cls.isStub = (stored.flags & index::kStub) != 0;
        });
        cls.className = className(position);
        cls.categoryName = {};
        return cls;
    }

    std::vector<Initializer> initializers() const override {
        std::vector<Initializer> found;
        log_.attempt([&] {
            found = file_->convertAll(record_.initializers,
                                      [&](index::Text name) { return Initializer{0, std::string(text(name))}; });
        });
        return found;
    }

    MethodList methods(const Implementation& owner, Side side) const override {
        MethodList list;
        list.merged = readList<index::Method>(owner.methods[side], list, [&](const index::Method& method) {
            return Method{text(method.selector),
                          text(method.types),
                          0,
                          text(method.category),
                          enumerator(method.origin, Origin::Unknown),
                          method.confirmed != 0};
        });
        list.complete &= owner.complete || owner.methods[side];
        return list;
    }

    List<std::string_view> selectors(ListRef ref) const override {
        List<std::string_view> list;
        readList<index::Method>(ref, list, [&](const index::Method& method) { return text(method.selector); });
        return list;
    }

    List<Property> properties(ListRef ref) const override {
        List<Property> list;
        readList<index::Property>(ref, list, [&](const index::Property& property) {
            return Property{text(property.name), text(property.attributes)};
        });
        return list;
    }

    List<std::string_view> protocols(ListRef ref) const override {
        List<std::string_view> list;
        readList<index::Text>(ref, list, [&](index::Text name) { return text(name); });
        return list;
    }

    std::optional<ClassRef> findExport(std::string_view symbol) const override {
        std::optional<ClassRef> found = ClassRef{.kind = ClassRef::Kind::Unknown};
        log_.attempt([&] {
            const auto exported = file_->find(record_.exports, &index::Export::symbol, symbol);
            found = exported ? std::optional(classRefOf(exported->target)) : std::nullopt;
        });
        return found;
    }

    std::optional<std::size_t> classIndexAt(std::uint64_t address) const override {
        const auto& indexes = classIndexes_.get([&] {
            std::unordered_map<std::uint64_t, std::size_t> map;
            log_.attempt([&] {
                for (std::uint32_t position = 0; position < classAddresses_.count; ++position)
                    map.try_emplace(file_->at(classAddresses_, position), position);
            });
            return map;
        });
        const auto found = indexes.find(address);
        return found == indexes.end() ? std::nullopt : std::optional(found->second);
    }

    const ImageDetails* details() const override { return nullptr; }
    std::vector<Problem> problems() const override { return log_.problems(); }

private:
    std::string_view text(index::Text array) const { return file_->text(array); }
    static ListRef listAt(std::uint32_t offset) { return offset == 0 ? ListRef() : ListRef{offset}; }

    template <typename Enum>
    static Enum enumerator(std::uint32_t value, Enum last) {
        if (value > static_cast<std::uint32_t>(last))
            throw Error("the system index is damaged: it has a value that no catscan writes");
        return static_cast<Enum>(value);
    }

    void readCachedImage() {
        const auto cached = file_->find(file_->header().cachedImages, &index::CachedImage::key,
                                        index::cachedImageKey(info_.arch, info_.path));
        if (!cached || cached->classAddresses.count != record_.classNames.count)
            throw Error("the system index is damaged: it lacks the record of a cached image");
        info_.sharedCache = {
            enumerator(cached->platform, Platform::MacCatalyst), cached->simulator != 0, {cached->osVersion}};
        info_.hasPreattachedCategories = (record_.flags & index::kHasPreattachedCategories) != 0;
        classAddresses_ = cached->classAddresses;
        for (const index::Preattached& stored :
             file_->convertAll(cached->preattached, [](auto entry) { return entry; })) {
            if (stored.category >= storedCategories_.size())
                fail(kIndex, cached->preattached.offset, "names a category that it does not hold");
            storedCategories_[stored.category].preattached =
                PreattachedPlaces{{stored.methods}, {stored.properties}, static_cast<std::uint16_t>(stored.protocols)};
        }
    }

    std::vector<std::uint32_t> readIndexes(index::Array<std::uint32_t> array, std::size_t limit) const {
        return file_->convertAll(array, [&](std::uint32_t position) {
            if (position >= limit)
                fail(kIndex, array.offset, "names a class or category that it does not hold");
            return position;
        });
    }

    ClassRef classRefOf(const index::ClassRef& stored) const {
        const ClassRef ref{text(stored.name),
                           text(stored.symbol),
                           stored.target,
                           stored.ordinal,
                           enumerator(stored.kind, ClassRef::Kind::Cached),
                           stored.weak != 0};
        if (ref.kind == ClassRef::Kind::Listed && ref.target >= record_.classNames.count)
            throw Error("the system index is damaged: it refers to a class that it does not hold");
        return ref;
    }

    Implementation implementationOf(const index::Implementation& stored) const {
        return {.categoryName = text(stored.categoryName),
                .methods = {{listAt(stored.methods[0]), listAt(stored.methods[1])}},
                .properties = {{listAt(stored.properties[0]), listAt(stored.properties[1])}},
                .protocols = listAt(stored.protocols),
                .complete = (stored.flags & index::kDamaged) == 0};
    }

    /// Returns whether the list is merged.
    template <typename Stored, typename T, typename Convert>
    bool readList(ListRef ref, List<T>& list, Convert convert) const {
        index::List header{};
        const auto read = [&] {
            header = file_->at(index::Array<index::List>{static_cast<std::uint32_t>(ref.address), 1}, 0);
            budget_.chargeEntries(header.count, kUsualListEntries);
            list.entries = file_->convertAll(index::Array<Stored>{header.offset, header.count}, convert);
        };
        list.complete = (!ref || log_.attempt(read)) && (header.flags & index::kIncomplete) == 0;
        return (header.flags & index::kMerged) != 0;
    }

    std::shared_ptr<const IndexFile> file_;
    index::Image record_;
    mutable ProblemLog log_;
    Budget budget_;
    std::vector<Category> storedCategories_;
    std::vector<std::uint32_t> storedNonLazyClasses_;
    std::vector<std::uint32_t> storedNonLazyCategories_;
    index::Array<std::uint64_t> classAddresses_;
    Lazy<std::unordered_map<std::uint64_t, std::size_t>> classIndexes_;
    mutable std::mutex mutex_;
    mutable std::unordered_map<std::size_t, Class> classes_;
};

class SystemIndex final : public SystemRoot {
public:
    explicit SystemIndex(std::shared_ptr<const IndexFile> file) : file_(std::move(file)) {}

    ImagePtr find(const std::string& path, std::string_view arch, const Target& /*target*/) override {
        try {
            const index::Array<index::Image> slices =
                slicesAt(foldedName(std::filesystem::path(path).lexically_normal().native()));
            for (const bool exact : {true, false})
                for (std::uint32_t position = 0; position < slices.count; ++position) {
                    const index::Image record = file_->at(slices, position);
                    if (exact ? file_->text(record.arch) != arch : !isSameFamily(file_->text(record.arch), arch))
                        continue;
                    ImagePtr& image = images_[slices.offset + position * sizeof record];
                    return image ? image : image = std::make_shared<IndexedImage>(file_, record);
                }
            return nullptr;
        } catch (const Error& error) {
            Problem problem = error.problem();
            problem.file = file_->path();
            throw Error(std::move(problem));
        }
    }

    [[nodiscard]] std::vector<const Image*> images() const override {
        std::vector<const Image*> all;
        for (const auto& [offset, image] : images_)
            if (image)
                all.push_back(image.get());
        return all;
    }

private:
    /// Replaces the longest part of the path that is a symlink, until it names a library.
    index::Array<index::Image> slicesAt(std::string path) const {
        for (unsigned hops = 0; hops < limits::kSymlinkHops; ++hops) {
            std::optional<index::Path> found;
            std::size_t length = path.size();
            while (length != 0 && length != std::string::npos &&
                   !(found = file_->find(file_->header().paths, &index::Path::foldedPath, path.substr(0, length))))
                length = path.rfind('/', length - 1);
            if (!found || found->images.count != 0)
                return found && length == path.size() ? found->images : index::Array<index::Image>();
            path.replace(0, length, file_->text(found->symlinkTarget));
        }
        return {};
    }

    std::shared_ptr<const IndexFile> file_;
    std::map<std::uint64_t, ImagePtr> images_;
};

} // namespace

std::unique_ptr<SystemRoot> openIndex(FileContents contents, const std::string& path) {
    return std::make_unique<SystemIndex>(std::make_shared<IndexFile>(std::move(contents), path));
}

} // namespace catscan
