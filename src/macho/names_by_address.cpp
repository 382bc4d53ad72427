#include "macho/names_by_address.h"

#include "macho/symbol_table.h"
#include "support/limits.h"

#include <algorithm>
#include <numeric>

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
    if (entries_.empty())
        return;
    blockBits_ = std::bit_width(std::uint64_t{4} * entries_.back().offset / entries_.size());
    blockStarts_.resize((std::uint64_t{entries_.back().offset} >> blockBits_) + 2);
    for (const Entry& entry : entries_)
        ++blockStarts_[(std::uint64_t{entry.offset} >> blockBits_) + 1];
    std::partial_sum(blockStarts_.begin(), blockStarts_.end(), blockStarts_.begin());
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

std::string_view NamesByAddress::name(const Entry& entry) const {
    const std::string_view rest = textAt(entry);
    const std::size_t length = rest.find(terminator_);
    if (length == std::string_view::npos)
        return {};
    return rest.substr(0, length > 0 && rest[length - 1] == '\r' ? length - 1 : length);
}

} // namespace catscan
