#include "image/binary_image.h"

#include "cache/shared_cache.h"
#include "code/image_code.h"
#include "input/slices.h"
#include "objc/tables.h"
#include "origin/origins.h"
#include "support/cores.h"
#include "support/format.h"
#include "support/naming.h"
#include "support/parallel.h"

namespace catscan {
namespace {

constexpr std::size_t kSymbolBytesWorthAThread = std::size_t{256} * 1024;
constexpr std::size_t kUsualSymbolBytes = 128;

/// Puts the readers of one slice behind the Image interface, and keeps their errors from escaping it.
class BinaryImage final : public Image, public ImageDetails {
public:
    /// The commands lie in `file` or, if it is not null, in `cache`.
    BinaryImage(FileContents file, std::shared_ptr<const SharedCache> cache, LoadCommands commands,
                ImageIdentity identity, std::shared_ptr<DebugFiles> debugFiles)
        : file_(std::move(file)), cache_(std::move(cache)), log_(identity.path, identity.arch),
          commands_(std::move(commands)), origins_(commands_, describe(std::move(identity)), std::move(debugFiles)),
          symbolsAhead_(commands_.symbols.size() > kSymbolBytesWorthAThread && !info_.isSystem && cores::isAnyFree(),
                        [this] { static_cast<void>(origins_.symbols()); }),
          slice_(commands_, cache_.get()), tables_(slice_, log_), lists_(slice_, log_),
          code_(file_, slice_, tables_, origins_, log_) {
        classCount_ = tables_.classCount;
        categories_ = tables_.categories;
        nonLazyClasses_ = tables_.nonLazyClasses;
        nonLazyCategories_ = tables_.nonLazyCategories;
        info_.hasObjC =
            tables_.hasImageInfo || (commands_.isObject() && (tables_.classCount > 0 || !tables_.categories.empty()));
        info_.hasClassProperties = tables_.hasClassProperties;
        info_.hasPreattachedCategories = tables_.hasPreattachedCategories;
        if (cache_)
            info_.sharedCache = cache_->target();
        if (info_.encrypted)
            log_.add(
                Problem::Kind::Unreadable, {},
                "is encrypted (FairPlay), which hides its names and code, and catscan does not decrypt. Use the build "
                "from before the App Store, such as the .xcarchive");
        if (origins_.linkMap() != nullptr)
            checkLinkMap();
    }

    const Class& classAt(std::size_t index) const override { return tables_.classAt(index); }
    std::string_view className(std::size_t index) const override { return tables_.className(index); }

    std::vector<Initializer> initializers() const override {
        std::vector<Initializer> found;
        log_.attempt([&] {
            for (const std::uint64_t address : slice_.initializers())
                found.push_back({address, origins_.functionName(address)});
        });
        return found;
    }

    MethodList methods(const Implementation& owner, Side side) const override {
        MethodList list = lists_.methods(owner.methods[side]);
        list.complete &= owner.complete || owner.methods[side];
        if (!list.entries.empty())
            origins_.annotate(owner, side, list);
        releaseSymbolsAfter(list.entries.size());
        return list;
    }
    List<std::string_view> selectors(ListRef ref) const override {
        List<std::string_view> list = lists_.selectors(ref);
        releaseSymbolsAfter(list.entries.size());
        return list;
    }
    List<Property> properties(ListRef list) const override { return lists_.properties(list); }
    List<std::string_view> protocols(ListRef list) const override { return lists_.protocols(list); }
    List<Ivar> ivars(ListRef list) const override { return lists_.ivars(list); }
    List<std::string_view> protocolProperties(ListRef list) const override { return lists_.protocolProperties(list); }

    std::optional<ClassRef> findExport(std::string_view symbol) const override {
        std::optional<ClassRef> found;
        const bool read = log_.attempt([&] {
            if (const auto exported = slice_.exports.find(symbol))
                found = tables_.classFor(symbol, *exported);
        });
        return read ? found : ClassRef{.kind = ClassRef::Kind::Unknown};
    }

    std::optional<std::size_t> classIndexAt(std::uint64_t address) const override {
        const auto listed = tables_.listedClassRef(address);
        return listed ? std::optional<std::size_t>(listed->target) : std::nullopt;
    }

    std::vector<ClassExport> classExports() const override {
        std::vector<ClassExport> found;
        log_.attempt([&] {
            slice_.exports.forEach([&](std::string_view symbol, const Export& exported) {
                if (!isClassSymbol(symbol))
                    return;
                slice_.budget.chargeEntries(symbol.size(), kUsualSymbolBytes);
                found.push_back({std::string(symbol), tables_.classFor(symbol, exported)});
            });
        });
        return found;
    }

    std::vector<std::string_view> searchedImports() const override {
        std::vector<std::string_view> symbols;
        for (const Import& import : slice_.pointers->imports)
            if (import.ordinal == kFlatOrdinal || import.ordinal == kWeakDefinitionOrdinal)
                symbols.push_back(import.symbol);
        return symbols;
    }

    std::vector<ClassRef> classImports() const override {
        std::vector<ClassRef> classes;
        for (const Import& import : slice_.pointers->imports)
            if (llvm::StringRef name = import.symbol;
                name.consume_front(kClassSymbolPrefix) && name.size() <= limits::kNameBytes)
                classes.push_back({.name = name,
                                   .symbol = import.symbol,
                                   .ordinal = import.ordinal,
                                   .kind = ClassRef::Kind::Imported,
                                   .weak = import.weak});
        return classes;
    }

    Source sourceOf(const Implementation& owner, const Method& method) const override {
        return origins_.sourceOf(owner, method);
    }

    std::span<const Protocol> protocolDefinitions() const override {
        return protocols_.get([&] { return tables_.readProtocols(); });
    }

    List<Method> protocolMethods(const Protocol& protocol, Side side, bool optional) const override {
        return lists_.protocolMethods(protocol, side, optional);
    }

    const ImageDetails* details() const override { return this; }
    const ImageCode& code() const override { return code_; }

    std::vector<Problem> problems() const override {
        if (const auto failure = origins_.lineFailure())
            log_.add(Problem::Kind::Warning, {}, "its DWARF gives no source lines: " + *failure);
        return log_.problems();
    }

private:
    const ImageInfo& describe(ImageIdentity identity) {
        info_ = commands_.info;
        info_.name = std::move(identity.name);
        info_.path = identity.systemPath.value_or(identity.path);
        info_.file = std::move(identity.path);
        info_.arch = std::move(identity.arch);
        info_.isSystem = identity.systemPath.has_value();
        return info_;
    }

    /// A map has no UUID, so the only sign that it is from another build is that its rows disagree with the image.
    void checkLinkMap() {
        std::size_t total = 0;
        std::size_t stale = 0;
        const auto check = [&](const Implementation& owner) {
            for (const Side side : kSides) {
                const MethodList list = lists_.methods(owner.methods[side]);
                total += list.entries.size();
                stale += origins_.countStale(owner, side, list);
            }
        };
        for (std::size_t index = 0; index < classCount(); ++index)
            check(classAt(index));
        std::ranges::for_each(tables_.categories, check);
        if (stale == 0)
            return;
        origins_.markLinkMapStale();
        log_.add(
            Problem::Kind::Warning, origins_.linkMap()->path(),
            fmt::format("this link map is stale: it disagrees with {} on {} of {}; only rows that agree in address and "
                        "selector were used",
                        info_.name, stale, counted(total, "method")));
    }

    /// Symbols are about half of the pages that a pass over a large image touches, and each is wanted once.
    void releaseSymbolsAfter(std::size_t methods) const {
        constexpr std::size_t kMethodsBetweenReleases = 49152;
        const std::size_t before = methodsRead_.fetch_add(methods, std::memory_order_relaxed);
        if (before / kMethodsBetweenReleases == (before + methods) / kMethodsBetweenReleases)
            return;
        file_.release(commands_.symbols);
        file_.release(commands_.strings);
    }

    FileContents file_;
    std::shared_ptr<const SharedCache> cache_;
    mutable ProblemLog log_;
    LoadCommands commands_;
    Origins origins_;
    HeadStart symbolsAhead_;
    Slice slice_;
    Tables tables_;
    ListReader lists_;
    ImageCode code_;
    Lazy<std::vector<Protocol>> protocols_;
    // On a cache line of its own, since threads write it.
    alignas(64) mutable std::atomic<std::size_t> methodsRead_ = 0;
};

} // namespace

ImagePtr readImage(const FileContents& file, Bytes slice, ImageIdentity identity,
                   std::shared_ptr<DebugFiles> debugFiles) {
    requireImage(slice);
    return std::make_shared<BinaryImage>(file, nullptr, LoadCommands(slice), std::move(identity),
                                         std::move(debugFiles));
}

ImagePtr readImage(const std::shared_ptr<const SharedCache>& cache, const CachedImage& image) {
    const std::string name(leafName(image.path));
    const ImageIdentity identity{name, fmt::format("{}({})", cache->path(), name), cache->arch(),
                                 std::string(image.path)};
    return naming(identity.path, [&] {
        LoadCommands commands(cache->space(), image.address);
        cache->budget().chargeEntries(commands.file.size());
        return std::make_shared<BinaryImage>(FileContents(), cache, std::move(commands), identity, nullptr);
    });
}

} // namespace catscan
