#pragma once

#include "macho/names_by_address.h"
#include "objc/lists.h"

namespace catscan {

/// An image's classes and categories. Their lists are located but not decoded.
class Tables {
public:
    /// Throws for an image that cannot be read at all. Damage to single entries is logged.
    Tables(const Slice& slice, ProblemLog& log);

    /// The class that an export leads to.
    [[nodiscard]] ClassRef classFor(std::string_view symbol, const Export& exported) const;
    [[nodiscard]] const Class* listedClassAt(std::uint64_t address) const;

    /// Those of __objc_classlist, then any that only __objc_nlclslist has. Each is read when it is first asked for.
    [[nodiscard]] const Class& classAt(std::size_t index) const;
    [[nodiscard]] std::string_view className(std::size_t index) const;
    std::size_t listedClassCount = 0;
    std::vector<Category> categories;
    std::vector<std::uint32_t> nonLazyClasses;
    std::vector<std::uint32_t> nonLazyCategories;
    bool hasImageInfo = false;
    bool hasClassProperties = false;

private:
    void readImageInfo();
    [[nodiscard]] std::vector<std::uint64_t> readAddresses(const char* sectionName) const;
    template <typename Read>
    bool attempt(Read read) const;
    void readClassLists();
    [[nodiscard]] std::string_view readClassName(std::uint64_t address) const;
    [[nodiscard]] std::optional<ClassRef> listedClassRef(std::uint64_t address) const;
    void readClass(Class& cls) const;
    void readCategories();
    void readCategory(Category& category) const;

    void charge(std::uint64_t listBytes) const;

    [[nodiscard]] Record readOnlyData(const Record& cls) const;
    [[nodiscard]] ClassRef classFor(Pointer pointer) const;
    [[nodiscard]] ClassRef unlistedClassAt(std::uint64_t address) const;
    [[nodiscard]] std::string_view nameOfSymbol(std::string_view symbol) const;
    [[nodiscard]] std::string_view nameFromSymbolAt(std::uint64_t address) const;

    const Slice& slice_;
    ProblemLog& log_;
    const std::uint64_t pointerSize_;
    llvm::DenseMap<std::uint64_t, std::uint32_t> classIndexes_;
    std::vector<std::uint64_t> classAddresses_;
    std::vector<LazyPointer<Class>> classes_;
    Lazy<NamesByAddress> dataSymbols_;
    mutable std::atomic<unsigned> failures_ = 0;
    alignas(64) mutable std::atomic<std::uint64_t> listBytes_ =
        0; // On a cache line of its own, since threads write it.
    alignas(64) mutable std::mutex swiftNamesMutex_;
    mutable std::set<std::string, std::less<>> swiftNames_;
};

/// Whether a symbol can name a class or a Swift class stub.
bool isClassSymbol(std::string_view symbol);

} // namespace catscan
