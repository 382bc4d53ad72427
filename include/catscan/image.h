// What one Mach-O image stores, as records. Every string points into memory that the Image keeps alive.
#pragma once

#include <catscan/error.h>
#include <catscan/names.h>
#include <catscan/os.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace catscan {

enum class Side : std::uint8_t { Instance, Class };
inline constexpr std::array kSides{Side::Instance, Side::Class};

inline char signOf(Side side) {
    return side == Side::Instance ? '-' : '+';
}

/// A value for the class and one for the metaclass.
template <typename T>
struct BySide {
    std::array<T, 2> values = std::array<T, 2>();

    T& operator[](Side side) { return values[static_cast<std::size_t>(side)]; }
    const T& operator[](Side side) const { return values[static_cast<std::size_t>(side)]; }
};

/// How the category that a method was written in is known.
enum class Origin : std::uint8_t {
    List,        ///< It is the list's own: nothing shows that the linker merged this list.
    Symbol,      ///< From the image's symbols or its dSYM.
    LinkMap,     ///< From a link map.
    Unknown,     ///< The list is merged and nothing names this method.
    Declaration, ///< It is in no list that was read: Apple's public API declares it.
};

struct Method {
    std::string_view selector;
    std::string_view types;
    std::uint64_t imp = 0;
    std::string_view category; ///< Where it was written. Empty for the class itself, and when the origin is unknown.
    Origin origin = Origin::List;
    bool confirmed = false; ///< A symbol or link map vouches for `category`, so it does not rest on the list's name.
    Version since;          ///< For a declaration, the release that added it, if that is recorded.
};

struct Property {
    std::string_view name;
    std::string_view attributes; ///< As stored; see PropertyAttributes.
};

struct Ivar {
    std::string_view name;
    std::string_view type;
    std::optional<std::uint32_t> offset; ///< Absent where Swift computes it at run time.
    std::uint32_t size = 0;
    std::uint32_t alignment = 0;
};

template <typename T>
struct List {
    std::vector<T> entries;
    bool complete = true; ///< False if any of it was encrypted or damaged.
};

struct MethodList : List<Method> {
    bool merged = false; ///< There is evidence that the linker put other categories' methods here.
};

/// Where a list is. Lists are decoded only when the Image is asked for them.
struct ListRef {
    static constexpr std::uint64_t kNull = ~std::uint64_t{0};
    std::uint64_t address = kNull;

    explicit operator bool() const { return address != kNull; }
};

/// Library ordinals that name no load command.
inline constexpr int kSelfOrdinal = 0;
inline constexpr int kExecutableOrdinal = -1;
inline constexpr int kFlatOrdinal = -2; ///< Also every undefined symbol of an object file.
inline constexpr int kWeakDefinitionOrdinal = -3;

/// What a class pointer refers to.
struct ClassRef {
    enum class Kind : std::uint8_t {
        Null,
        Listed,   ///< `target` is an index into this image's classes.
        Unlisted, ///< `target` is an address here, of a Swift class or stub that nothing describes.
        Imported, ///< `symbol` from the library at `ordinal`.
        Unknown,  ///< Damaged, or filled in by Swift at run time.
        Cached,   ///< `target` is an address in another image of the same shared cache, whose path is `symbol`.
    };

    std::string_view name;
    std::string_view symbol;
    std::uint64_t target = 0;
    int ordinal = 0;
    Kind kind = Kind::Null;
    bool weak = false;

    [[nodiscard]] bool isInOtherImage() const { return kind == Kind::Imported || kind == Kind::Cached; }
};

/// What a class and a category have in common: one `@implementation`.
struct Implementation {
    std::string_view className;
    std::string_view categoryName; ///< Empty for a class.
    std::uint64_t address = 0;
    BySide<ListRef> methods;
    BySide<ListRef> properties;
    ListRef protocols;
    bool complete = true; ///< False if the structure itself was damaged, so a null list may not be "none".

    [[nodiscard]] bool isCategory() const { return !categoryName.empty(); }
};

/// `class_t` and `class_ro_t`, with those of the metaclass.
struct Class : Implementation {
    ClassRef superclass;
    std::uint64_t metaclass = 0;
    ListRef metaclassProtocols;
    ListRef ivars;
    std::uint32_t flags = 0;
    std::uint32_t instanceStart = 0;
    std::uint32_t instanceSize = 0;
    bool isSwift = false;
    bool isSwiftStable = false;
    bool isStub = false; ///< Swift builds it at run time, so it is not in `__objc_classlist`.
};

/// Where each of a category's lists is among those that a shared cache stores for the class. The lowest is first.
struct PreattachedPlaces {
    BySide<std::uint16_t> methods;
    BySide<std::uint16_t> properties;
    std::uint16_t protocols = 0;
};

/// `category_t`.
struct Category : Implementation {
    ClassRef cls;
    bool inCatlist2 = false;
    bool nonLazy = false;
    std::optional<PreattachedPlaces> preattached; ///< Set if the shared cache's builder attached it.
};

/// `protocol_t`.
struct Protocol {
    std::string_view name;
    std::uint64_t address = 0;
    BySide<ListRef> methods;
    BySide<ListRef> optionalMethods;
    BySide<ListRef> properties;
    ListRef protocols;
    ListRef extendedTypes;
    bool complete = true; ///< False if the structure itself was damaged.
};

/// A load command that names a library.
struct Library {
    std::string_view installName;
    bool weak = false;
    bool reexport = false;
    bool upward = false;
    bool delayInit = false;
};

enum class ImageKind : std::uint8_t { Executable, Dylib, Bundle, Object };

struct ImageInfo {
    std::string name; ///< The file name, or `lib.a(member.o)`.
    std::string path; ///< For a system image, its path on the device.
    std::string file; ///< What a problem in it names: `path`, or a system image's file or index on this machine.
    std::string arch;
    std::string uuid;
    ImageKind kind = ImageKind::Dylib;
    Target target;
    std::string_view installName;
    std::vector<Library> libraries; ///< Ordinal 1 first.
    std::vector<std::string_view> rpaths;
    std::vector<std::string_view> lazyLibraries;        ///< The install names of those that dyld opens on first use.
    std::vector<std::string_view> autolinkedFrameworks; ///< Those that an object file asks the linker for.
    bool hasObjC = false; ///< It has `__objc_imageinfo`, without which dyld does not tell the runtime about it.
    bool hasClassProperties = false;
    bool encrypted = false;
    bool interposes = false;
    bool hasCode = true;   ///< False for the stub that a mergeable library leaves behind.
    bool isSystem = false; ///< It came from `--system`, or stands for a framework of the built-in table.
    /// For an image in a dyld shared cache, the cache's platform, with its OS version as `minimum`.
    std::optional<Target> sharedCache;
    bool hasPreattachedCategories = false;
};

/// Where a function was written. Each part is empty when unknown.
struct Source {
    std::string object; ///< `member.o` or `lib.a(member.o)`.
    std::string file;
    unsigned line = 0;

    /// "lib.a(member.o), member.m:12", with what is known.
    [[nodiscard]] std::string text() const;
};

struct Initializer {
    std::uint64_t address = 0;
    std::string name; ///< Demangled; empty without a symbol.
};

struct ClassExport {
    std::string symbol;
    ClassRef target;
};

class Image;
class ImageCode;
using ImagePtr = std::shared_ptr<const Image>;

/// What only a binary has. A system index leaves these out, since no replay needs them.
class ImageDetails {
public:
    [[nodiscard]] virtual List<Ivar> ivars(ListRef list) const = 0;
    /// `__objc_protolist`.
    [[nodiscard]] virtual std::span<const Protocol> protocolDefinitions() const = 0;
    /// One of a protocol's four lists, with the extended type encodings if the protocol has them.
    [[nodiscard]] virtual List<Method> protocolMethods(const Protocol& protocol, Side side, bool optional) const = 0;
    /// The names of the properties that these protocols, and those they inherit, declare.
    [[nodiscard]] virtual List<std::string_view> protocolProperties(ListRef list) const = 0;
    [[nodiscard]] virtual std::vector<ClassExport> classExports() const = 0;
    /// Symbols that dyld searches every image for: flat-namespace and weak-definition imports.
    [[nodiscard]] virtual std::vector<std::string_view> searchedImports() const = 0;
    /// The Objective-C classes that it takes from other images.
    [[nodiscard]] virtual std::vector<ClassRef> classImports() const = 0;
    [[nodiscard]] virtual Source sourceOf(const Implementation& owner, const Method& method) const = 0;
    /// Its functions. For catscan's own use.
    [[nodiscard]] virtual const ImageCode& code() const = 0;

protected:
    ~ImageDetails() = default;
};

/// One architecture of a linked image or an object file. Safe to use from several threads. No method throws on
/// damage: what cannot be read is marked incomplete and listed by problems().
class Image {
public:
    virtual ~Image() = default;

    [[nodiscard]] const ImageInfo& info() const { return info_; }

    /// Classes are reached by index, so that a system index need not decode them all. Those of `__objc_classlist` come
    /// first, in its order, and then Swift's stubs.
    [[nodiscard]] std::size_t classCount() const { return classCount_; }
    [[nodiscard]] virtual const Class& classAt(std::size_t index) const = 0;
    [[nodiscard]] virtual std::string_view className(std::size_t index) const = 0;
    /// `__objc_catlist`, then `__objc_catlist2`.
    [[nodiscard]] std::span<const Category> categories() const { return categories_; }
    /// Indexes of the classes in `__objc_nlclslist` and of the categories in `__objc_nlcatlist`, in list order.
    /// A class that only `__objc_nlclslist` has gets an index from classCount() up, which classAt() takes too.
    [[nodiscard]] std::span<const std::uint32_t> nonLazyClasses() const { return nonLazyClasses_; }
    [[nodiscard]] std::span<const std::uint32_t> nonLazyCategories() const { return nonLazyCategories_; }
    [[nodiscard]] virtual std::vector<Initializer> initializers() const = 0;

    /// The methods in file order, each with the category that it was written in.
    [[nodiscard]] virtual MethodList methods(const Implementation& owner, Side side) const = 0;
    /// The same entries' selectors alone, which is several times quicker.
    [[nodiscard]] virtual List<std::string_view> selectors(ListRef list) const = 0;
    [[nodiscard]] List<std::string_view> selectors(const Implementation& owner, Side side) const {
        return selectors(owner.methods[side]);
    }
    [[nodiscard]] virtual List<Property> properties(ListRef list) const = 0;
    [[nodiscard]] virtual List<std::string_view> protocols(ListRef list) const = 0;

    /// The class that the image exports under this symbol. A re-export comes back as an import.
    [[nodiscard]] virtual std::optional<ClassRef> findExport(std::string_view symbol) const = 0;

    /// The class at an address, which is how the images of a shared cache refer to each other's.
    [[nodiscard]] virtual std::optional<std::size_t> classIndexAt(std::uint64_t /*address*/) const {
        return std::nullopt;
    }

    /// What has gone wrong so far. Reading a list can add to it.
    [[nodiscard]] virtual std::vector<Problem> problems() const = 0;

    /// Null for an image that comes from an index or from the built-in table.
    [[nodiscard]] virtual const ImageDetails* details() const = 0;
    /// Incomplete if the image has no details.
    [[nodiscard]] List<Ivar> ivars(ListRef list) const;
    /// Empty for a system image, so that an index gives the same answers as its folder.
    [[nodiscard]] Source sourceOf(const Implementation& owner, const Method& method) const;
    /// The file name of the library that a class is imported from, or this image's name. Empty if it has none.
    [[nodiscard]] std::string_view libraryOf(const ClassRef& cls) const;

protected:
    ImageInfo info_;
    std::size_t classCount_ = 0;
    std::span<const Category> categories_;
    std::span<const std::uint32_t> nonLazyClasses_;
    std::span<const std::uint32_t> nonLazyCategories_;
};

} // namespace catscan
