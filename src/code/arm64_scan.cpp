// Which kind of instruction comes next cannot be predicted, and a processor that guesses wrong at every other one
// spends its time recovering. So the code is gone through in blocks: one pass without branches sorts the instructions
// by kind, and then each kind has a loop of its own.
#include "code/arm64_scan.h"

#include "code/arm64_patterns.h"

#include <algorithm>

namespace catscan {
namespace {

constexpr std::size_t kBlockWords = 1024;

/// The offsets of some of a block's instructions.
class Offsets {
public:
    void addIf(bool isWanted, std::uint32_t offset) {
        offsets_[count_] = offset;
        count_ += isWanted ? 1 : 0;
    }
    [[nodiscard]] std::span<const std::uint32_t> all() const { return {offsets_.data(), count_}; }

private:
    std::array<std::uint32_t, kBlockWords> offsets_;
    std::size_t count_ = 0;
};

enum Kind : std::uint8_t {
    Branch = 1,
    Near = 2,  ///< It refers to an address by its distance.
    Paged = 4, ///< It may be one of the two instructions that refer to an address by its page.
};

/// An instruction's top ten bits tell its kind.
constexpr unsigned kKindShift = 22;
constexpr auto kKinds = [] {
    std::array<std::uint8_t, 1U << (32 - kKindShift)> kinds{};
    for (std::uint32_t top = 0; top < kinds.size(); ++top) {
        const Arm64Word word{top << kKindShift};
        kinds[top] = word.isBranch()                                                    ? Branch
                     : word.isAdr() || word.isLoadLiteral()                             ? Near
                     : word.isAdrp() || word.isAddImmediate() || word.isLoadImmediate() ? Paged
                                                                                        : 0;
    }
    return kinds;
}();

class Scanner {
public:
    Scanner(std::string_view code, std::uint64_t address, TargetRange wanted, std::vector<ShortReference>& found)
        : code_(code), address_(address), wanted_(wanted), found_(found) {}

    void scanBlock(std::size_t start) {
        Offsets branches;
        Offsets near;
        Offsets paged;
        const std::size_t end = std::min(start + 4 * kBlockWords, code_.size() / 4 * 4);
        for (auto offset = static_cast<std::uint32_t>(start); offset < end; offset += 4) {
            const unsigned kind = kKinds[wordAt(offset).bits >> kKindShift];
            branches.addIf((kind & Branch) != 0, offset);
            near.addIf((kind & Near) != 0, offset);
            paged.addIf((kind & Paged) != 0, offset);
        }
        for (const std::uint32_t offset : branches.all())
            add(offset, wordAt(offset).branchTarget(address_ + offset));
        for (const std::uint32_t offset : near.all()) {
            const Arm64Word word = wordAt(offset);
            add(offset, address_ + offset + (word.isAdr() ? word.adrDistance() : word.nearDistance()));
        }
        for (const std::uint32_t offset : paged.all())
            scanPaged(offset);
    }

private:
    struct Page {
        std::uint64_t address = 0;
        std::uint32_t setAt = 0;
        bool isSet = false;
    };

    [[nodiscard]] Arm64Word wordAt(std::size_t offset) const { return Arm64Word::at(code_, offset); }

    void add(std::uint32_t offset, std::uint64_t to) {
        if (wanted_.contains(to))
            found_.push_back({offset, static_cast<std::uint32_t>(to)});
    }

    /// An address takes an adrp and then an add or a load, which may be far apart, so each register's page is
    /// remembered.
    void scanPaged(std::uint32_t offset) {
        const Arm64Word word = wordAt(offset);
        if (word.isAdrp()) {
            if (word.rd() != kStackPointer)
                pages_[word.rd()] = {word.adrpPage(address_ + offset), offset, true};
            return;
        }
        if (const Page& base = pages_[word.rn()]; base.isSet)
            add(offset, base.address + (word.isAddImmediate() ? word.addOffset() : word.loadOffset()));
        // After a branch, the other path may still use the page.
        if (Page& overwritten = pages_[word.rd()]; overwritten.isSet && runsStraight(overwritten.setAt, offset))
            overwritten.isSet = false;
    }

    /// Whether two instructions are close, with no branch between them.
    [[nodiscard]] bool runsStraight(std::uint32_t from, std::uint32_t to) const {
        constexpr std::uint32_t kCloseBytes = 32;
        if (to - from > kCloseBytes)
            return false;
        while (from < to && !wordAt(from).mayBranch())
            from += 4;
        return from == to;
    }

    std::string_view code_;
    std::uint64_t address_;
    TargetRange wanted_;
    std::vector<ShortReference>& found_;
    std::array<Page, 32> pages_;
};

} // namespace

void scanArm64(std::string_view code, std::uint64_t address, TargetRange wanted, std::vector<ShortReference>& found) {
    Scanner scanner(code, address, wanted, found);
    for (std::size_t start = 0; start < code.size(); start += 4 * kBlockWords)
        scanner.scanBlock(start);
}

} // namespace catscan
