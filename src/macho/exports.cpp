#include "macho/exports.h"

#include "macho/trie.h"
#include "support/limits.h"

namespace catscan {
namespace {

constexpr Field kTrie{"export trie"};
/// A search of a linker's trie reads less than a tenth of this.
constexpr std::uint64_t kUsualSearchBytes = 8192;

} // namespace

Export Exports::readExport(Cursor terminal) const {
    if ((terminal.uleb() & llvm::MachO::EXPORT_SYMBOL_FLAGS_REEXPORT) == 0)
        return Export{.address = commands_.imageBase() + terminal.uleb()};
    const auto ordinal = static_cast<int>(std::min<std::uint64_t>(terminal.uleb(), INT32_MAX));
    return Export{.reexportOrdinal = ordinal, .reexportName = terminal.string()};
}

std::optional<Export> Exports::find(std::string_view symbol) const {
    if (!commands_.exportTrie) {
        const auto& addresses = externalSymbols_.get([&] {
            ViewMap<std::uint64_t> map;
            forEach([&](std::string_view name, const Export& found) { map.try_emplace(name, found.address); });
            return map;
        });
        const auto found = addresses.find(symbol);
        return found == addresses.end() ? std::nullopt : std::optional(Export{.address = found->second});
    }
    if (commands_.exportTrie->empty())
        return std::nullopt;
    budget_.requireSomeLeft();
    std::optional<Export> found;
    std::uint64_t bytesRead = 0;
    for (std::optional<std::uint64_t> next = 0; next;) {
        Cursor node(*commands_.exportTrie, kTrie, *next);
        const std::uint64_t start = node.offset();
        next.reset();
        if (const auto value = readTrieValue(node); value && symbol.empty())
            found = readExport(*value);
        for (unsigned children = symbol.empty() ? 0 : node.byte(); children > 0 && !next; --children) {
            const std::string_view edge = node.string();
            const std::uint64_t child = node.uleb();
            if (edge.empty() || edge.size() > limits::kTrieEdgeBytes)
                node.fail("has an edge that is empty or " + limits::overSize(limits::kTrieEdgeBytes));
            if (symbol.starts_with(edge)) {
                symbol.remove_prefix(edge.size());
                next = child;
            }
        }
        if ((bytesRead += node.offset() - start) > commands_.exportTrie->size()) {
            budget_.charge(bytesRead, kUsualSearchBytes);
            node.fail("has a node that is reached twice");
        }
    }
    budget_.charge(bytesRead, kUsualSearchBytes);
    return found;
}

void Exports::forEach(const std::function<void(std::string_view, const Export&)>& visit) const {
    if (!commands_.exportTrie) {
        const SymbolTable symbols(commands_);
        for (std::uint64_t index = 0; index < symbols.size(); ++index)
            if (const Symbol symbol = symbols[index]; symbol.isExternal() && symbol.isDefined())
                visit(symbols.name(symbol), {.address = symbol.address});
        return;
    }
    forEachInTrie(*commands_.exportTrie, kTrie,
                  [&](std::string_view name, Cursor value) { visit(name, readExport(value)); });
}

} // namespace catscan
