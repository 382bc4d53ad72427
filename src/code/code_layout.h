#pragma once

#include "code/image_code.h"
#include "code/reference_index.h"
#include "macho/names_by_address.h"
#include "macho/slice.h"
#include "support/problem_log.h"

namespace catscan {

/// Where an image's functions are, what they refer to, and how they reach other images.
///
/// An object file has no stubs or GOT yet. So that its code reads like a linked image's, each of its symbols is given a
/// made-up stub and a made-up GOT slot, at addresses above any real one.
class CodeLayout {
public:
    /// `instructionSet` can be null.
    CodeLayout(const FileContents& file, const Slice& slice, const InstructionSet* instructionSet, ProblemLog& log)
        : file_(file), slice_(slice), instructionSet_(instructionSet), log_(log) {}

    [[nodiscard]] const Section* sectionAt(std::uint64_t address) const;
    /// The code from an address to the next function's start; empty if there is none.
    [[nodiscard]] std::string_view codeAt(std::uint64_t address) const;
    [[nodiscard]] std::optional<std::uint64_t> functionAround(std::uint64_t address) const;
    /// Makes the steps of an object file's function refer to what its relocations say.
    void relocate(std::span<Step> steps) const;
    /// Whether the code at `end` could be more of this function.
    [[nodiscard]] bool continuesAt(std::uint64_t function, std::uint64_t end) const;

    [[nodiscard]] std::vector<Reference> referencesTo(std::span<const std::uint64_t> addresses) const;
    /// Those that selector stubs make, which the others leave out.
    [[nodiscard]] std::vector<Reference> stubReferencesTo(std::span<const std::uint64_t> addresses) const;

    [[nodiscard]] std::optional<ImportedSymbol> importAt(std::uint64_t address) const;
    /// What a symbol pointer holds that no fixup describes: a lazy one, or a made-up one.
    [[nodiscard]] std::optional<Word> symbolPointerAt(std::uint64_t address) const;
    using ImportSites = ViewMap<llvm::SmallVector<std::uint64_t, 2>>;
    [[nodiscard]] const ImportSites& importSites() const;

private:
    struct CodeRelocation {
        std::uint64_t address;
        std::uint64_t target;
    };

    /// Computes a table once. If it is damaged, that is logged and the table is empty.
    template <typename T>
    const T& table(const Lazy<T>& value, T (CodeLayout::*read)() const) const;
    [[nodiscard]] NamesByAddress readFunctionStarts() const;
    [[nodiscard]] std::vector<CodeRelocation> readRelocations() const;
    [[nodiscard]] ReferenceIndex scanFunctions() const;
    [[nodiscard]] ReferenceIndex scanSelectorStubs() const;
    [[nodiscard]] std::vector<Reference> readRelocatedReferences() const;
    [[nodiscard]] ImportSites readImportSites() const;
    [[nodiscard]] std::uint64_t strideOf(const Section& section) const;
    [[nodiscard]] std::optional<Symbol> indirectSymbol(const Section& section, std::uint64_t address) const;
    [[nodiscard]] ImportedSymbol importOf(const Symbol& symbol) const;

    const FileContents& file_;
    const Slice& slice_;
    const InstructionSet* instructionSet_;
    ProblemLog& log_;
    Lazy<NamesByAddress> functionStarts_;
    Lazy<std::vector<CodeRelocation>> relocations_;
    Lazy<ReferenceIndex> references_;
    Lazy<ReferenceIndex> stubReferences_;
    Lazy<std::vector<Reference>> relocatedReferences_;
    Lazy<ImportSites> importSites_;
};

inline constexpr std::string_view kSelectorStubSection = "__objc_stubs";

} // namespace catscan
