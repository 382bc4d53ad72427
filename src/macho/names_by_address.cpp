#include "macho/names_by_address.h"

#include "macho/symbol_table.h"
#include "support/limits.h"

#include <algorithm>

namespace catscan {
namespace {

/// Linkers write symbols as a few runs that are each in address order, so merging runs beats a general sort.
void sortByMergingRuns(std::vector<NamesByAddress::Entry>& entries) {
    const auto byOffset = [](const auto& a, const auto& b) { return a.offset < b.offset; };
    std::vector<std::vector<NamesByAddress::Entry>::iterator> starts;
    for (auto run = entries.begin(); run != entries.end();) {
        starts.push_back(run);
        run = std::is_sorted_until(run, entries.end(), byOffset);
        while (starts.size() > 1 &&
               (run == entries.end() || starts.back() - starts.end()[-2] <= 2 * (run - starts.back()))) {
            std::inplace_merge(starts.end()[-2], starts.back(), run, byOffset);
            starts.pop_back();
        }
    }
}

} // namespace

NamesByAddress::NamesByAddress(std::uint64_t base, std::vector<Entry> entries, std::string_view text, char terminator)
    : base_(base), entries_(std::move(entries)), text_(text), terminator_(terminator) {
    sortByMergingRuns(entries_);
}

NamesByAddress NamesByAddress::ofSymbols(const LoadCommands& commands, bool inCode) {
    std::array<bool, 256> wanted{};
    for (std::size_t index = 0; index < std::min<std::size_t>(commands.sections.size(), 255); ++index)
        wanted[index + 1] = commands.sections[index].isCode() == inCode;
    const SymbolTable symbols(commands);
    const std::uint64_t base = commands.imageBase();
    const std::uint64_t count = symbols.size();
    std::vector<Entry> entries;
    entries.reserve(count);
    for (std::uint64_t index = 0; index < count; ++index)
        if (const Symbol symbol = symbols[index];
            wanted[symbol.section] && symbol.isDefined() && symbol.address - base <= UINT32_MAX)
            entries.push_back({static_cast<std::uint32_t>(symbol.address - base), symbol.nameOffset});
    return {base, std::move(entries), symbols.strings().view(), '\0'};
}

std::span<const NamesByAddress::Entry> NamesByAddress::at(std::uint64_t address, std::size_t& hint) const {
    const std::uint64_t offset = address - base_;
    auto first = entries_.begin() + static_cast<std::ptrdiff_t>(std::min(hint, entries_.size()));
    const bool isAhead = first == entries_.begin() || first[-1].offset < offset;
    // Blocks and helpers lie between one method and the next.
    for (int steps = 0; isAhead && hint != 0 && steps < 8 && first != entries_.end() && first->offset < offset; ++steps)
        ++first;
    if (!isAhead || first == entries_.end() || first->offset < offset)
        first = std::ranges::lower_bound(entries_, offset, {}, &Entry::offset);
    auto last = first;
    if (last != entries_.end() && last->offset == offset && ++last != entries_.end() && last->offset == offset)
        last = std::ranges::upper_bound(last, entries_.end(), offset, {}, &Entry::offset);
    hint = static_cast<std::size_t>(last - entries_.begin());
    return {first, last};
}

std::string_view NamesByAddress::name(const Entry& entry) const {
    const std::string_view rest = text_.substr(std::min<std::size_t>(entry.name, text_.size()), limits::kNameBytes);
    const std::size_t length = rest.find(terminator_);
    if (length == std::string_view::npos)
        return {};
    return rest.substr(0, length > 0 && rest[length - 1] == '\r' ? length - 1 : length);
}

} // namespace catscan
