#pragma once

#include "macho/names_by_address.h"
#include "objc/lists.h"

#include <deque>

namespace catscan {

/// An image's classes and categories. Their lists are located but not decoded.
class Tables {
public:
    /// Throws for an image that cannot be read at all. Damage to single entries is logged.
    Tables(const Slice& slice, ProblemLog& log);

    /// The class that an export leads to.
    [[nodiscard]] ClassRef classFor(std::string_view symbol, const Export& exported) const;
    [[nodiscard]] const Class* listedClassAt(std::uint64_t address) const;

    std::vector<Class> classes; ///< Those of __objc_classlist, then any that only __objc_nlclslist has.
    std::size_t listedClassCount = 0;
    std::vector<Category> categories;
    std::vector<std::uint32_t> nonLazyClasses;
    std::vector<std::uint32_t> nonLazyCategories;
    bool hasImageInfo = false;
    bool hasClassProperties = false;

private:
    void readImageInfo();
    [[nodiscard]] std::vector<std::uint64_t> readAddresses(const char* sectionName) const;
    void readClasses();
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
    Lazy<NamesByAddress> dataSymbols_;
    mutable std::atomic<std::uint64_t> listBytes_ = 0;
    mutable std::mutex swiftNamesMutex_;
    mutable std::set<std::string, std::less<>> swiftNames_;
};

/// Whether a symbol can name a class or a Swift class stub.
bool isClassSymbol(std::string_view symbol);

} // namespace catscan
