#pragma once

#include "macho/names_by_address.h"
#include "objc/lists.h"
#include "objc/swift_classes.h"
#include "objc/symbol_names.h"
#include "support/string_pool.h"

namespace catscan {

/// An image's classes and categories. Their lists are located but not decoded.
class Tables {
public:
    /// Throws for an image that cannot be read at all. Damage to single entries is logged.
    Tables(const Slice& slice, ProblemLog& log);

    /// The class that a pointer leads to. Throws if it is damaged.
    [[nodiscard]] ClassRef classFor(Pointer pointer) const;
    /// The class that an export leads to.
    [[nodiscard]] ClassRef classFor(std::string_view symbol, const Export& exported) const;
    [[nodiscard]] std::optional<ClassRef> listedClassRef(std::uint64_t address) const;

    /// Those of __objc_classlist, then Swift's stubs, then any that only __objc_nlclslist has. Each is read when it is
    /// first asked for.
    [[nodiscard]] const Class& classAt(std::size_t index) const;
    [[nodiscard]] std::string_view className(std::size_t index) const;
    [[nodiscard]] std::vector<Protocol> readProtocols() const;

    std::size_t classCount = 0; ///< Without those that only __objc_nlclslist has.
    std::vector<Category> categories;
    std::vector<std::uint32_t> nonLazyClasses;
    std::vector<std::uint32_t> nonLazyCategories;
    bool hasImageInfo = false;
    bool hasClassProperties = false;
    bool hasPreattachedCategories = false;

private:
    void readImageInfo();
    [[nodiscard]] std::vector<std::uint64_t> readAddresses(const char* sectionName) const;
    template <typename Read>
    bool attempt(Read read) const;
    void readClassLists();
    void addSwiftClasses();
    /// Null unless Swift makes the class_t from a pattern.
    [[nodiscard]] const SwiftClass* patternOf(std::size_t index) const;
    [[nodiscard]] std::string_view readClassName(std::size_t index) const;
    [[nodiscard]] std::string_view nameIn(const Record& ro, std::uint64_t cls) const;
    void readClass(Class& cls, std::size_t index) const;
    void readClassHeader(Class& cls) const;
    void readCategories();
    void readCategory(Category& category) const;
    [[nodiscard]] PreattachedPlaces readPreattachedPlaces(const Category& category, std::uint64_t cls) const;

    void chargeForLists(std::uint64_t bytes) const;

    [[nodiscard]] Record readOnlyData(std::uint64_t cls) const;
    [[nodiscard]] Record readOnlyDataOf(std::size_t index) const;

    [[nodiscard]] bool isStubAt(std::uint64_t address) const;
    [[nodiscard]] std::string_view storedNameAt(std::uint64_t address) const;
    [[nodiscard]] std::optional<ClassRef> cachedClassRef(std::uint64_t address) const;
    [[nodiscard]] ClassRef unlistedClassAt(std::uint64_t address) const;
    [[nodiscard]] std::string_view nameOfSymbol(std::string_view symbol) const;
    [[nodiscard]] std::string_view nameFromSymbolAt(std::uint64_t address) const;

    const Slice& slice_;
    ProblemLog& log_;
    const std::uint64_t pointerSize_;
    llvm::DenseMap<std::uint64_t, std::uint32_t> classIndexes_;
    std::vector<std::uint64_t> classAddresses_;
    std::size_t firstStub_ = 0;
    std::vector<SwiftClass> stubs_;
    std::vector<LazyPointer<Class>> classes_;
    Lazy<NamesByAddress> dataSymbols_;
    mutable std::atomic<unsigned> failures_ = 0;

    StringPool swiftNames_;
};

/// Whether a symbol can name a class or a Swift class stub.
bool isClassSymbol(std::string_view symbol);

} // namespace catscan
