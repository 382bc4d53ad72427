#pragma once

#include "code/instruction_set.h"
#include "input/file_contents.h"
#include "macho/slice.h"

namespace catscan {

/// What the code in some sections refers to, found by one scan of its bytes.
class ReferenceIndex {
public:
    ReferenceIndex() = default;
    ReferenceIndex(const FileContents& file, const Slice& slice, const InstructionSet& instructionSet,
                   std::span<const Section* const> sections);

    /// In no order.
    [[nodiscard]] std::vector<Reference> referencesTo(std::span<const std::uint64_t> addresses) const;

private:
    /// References are kept in groups by a few bits of their target, so that a search passes over most of them.
    static constexpr std::size_t kGroups = 256;
    static std::size_t groupOf(std::uint64_t target) { return target / 8 % kGroups; }

    /// A stretch of code that one thread scans.
    struct Part {
        void keep(std::span<const ShortReference> found);
        [[nodiscard]] std::span<const ShortReference> group(std::size_t number) const;

        std::uint64_t address;
        std::string_view code;
        std::size_t lead; ///< The bytes at its start that are the part before's.
        std::vector<ShortReference> references;
        std::array<std::uint32_t, kGroups + 1> groupStarts;
    };

    std::uint64_t firstAddress_ = 0;
    std::vector<Part> parts_;
};

} // namespace catscan
