#pragma once

#include "code/decoder.h"
#include "macho/names_by_address.h"
#include "macho/slice.h"

namespace catscan {

/// Where an image's functions are, and how its code reaches those of other images.
class CodeMap {
public:
    explicit CodeMap(const Slice& slice);

    [[nodiscard]] const Slice& slice() const { return slice_; }
    /// Null for an architecture whose code is not followed, and for an encrypted image.
    [[nodiscard]] const InstructionSet* instructionSet() const { return instructionSet_; }

    /// The code of the function that starts at `address`; empty if none is known to.
    [[nodiscard]] std::string_view functionAt(std::uint64_t address) const;
    /// The instructions of that function, with an object file's relocations applied. False if not all could be read.
    bool decode(std::uint64_t address, std::vector<Instruction>& instructions) const;

    /// The ways that code can refer to one imported function.
    struct ImportSites {
        std::vector<std::uint64_t> stubs;
        std::vector<std::uint64_t> pointers;
        std::vector<std::uint64_t> relocations; ///< In an object file; sorted.
        bool imported = false;
    };
    [[nodiscard]] ImportSites sitesOf(std::string_view symbol) const;
    /// Never false for a function that refers to the import, and much quicker than decoding it.
    [[nodiscard]] bool mayReferTo(std::uint64_t function, std::string_view code, const ImportSites& sites) const;

    /// The symbol that a stub jumps to or that a symbol pointer holds; empty for any other address.
    [[nodiscard]] std::string_view importAt(std::uint64_t address, bool isPointer) const;
    [[nodiscard]] const Section* sectionAt(std::uint64_t address) const;

private:
    struct CodeRelocation {
        std::uint64_t address;
        std::uint32_t symbol;
        std::int32_t addend;
        bool viaGot;
    };

    [[nodiscard]] NamesByAddress readFunctionStarts() const;
    [[nodiscard]] std::vector<CodeRelocation> readRelocations() const;
    [[nodiscard]] const std::vector<CodeRelocation>& relocations() const;
    void relocate(Instruction& instruction, const CodeRelocation& relocation) const;
    [[nodiscard]] std::uint64_t strideOf(const Section& section) const;
    [[nodiscard]] std::optional<Symbol> indirectSymbol(const Section& section, std::uint64_t index) const;

    const Slice& slice_;
    const InstructionSet* instructionSet_ = nullptr;
    Lazy<NamesByAddress> functionStarts_;
    Lazy<std::vector<CodeRelocation>> relocations_;
};

} // namespace catscan
