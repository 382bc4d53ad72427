#pragma once

#include "macho/symbol_table.h"
#include "support/budget.h"
#include "support/lazy.h"
#include "support/string_map.h"

#include <functional>

namespace catscan {

struct Export {
    std::uint64_t address = 0;
    std::optional<int> reexportOrdinal;
    std::string_view reexportName; ///< Empty if the other library has it under the same name.
};

/// What an image offers to others: its export trie or, without one, its external symbols. Decoded here because
/// LLVM's iterator errs on an empty trie, hangs on a bad one, and cannot look up one name.
class Exports {
public:
    Exports(const LoadCommands& commands, const Budget& budget) : commands_(commands), budget_(budget) {}

    [[nodiscard]] std::optional<Export> find(std::string_view symbol) const;
    void forEach(const std::function<void(std::string_view symbol, const Export&)>& visit) const;

private:
    [[nodiscard]] Export readExport(Cursor terminal) const;

    const LoadCommands& commands_;
    const Budget& budget_;
    Lazy<ViewMap<std::uint64_t>> externalSymbols_;
};

} // namespace catscan
