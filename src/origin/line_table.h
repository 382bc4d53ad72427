#pragma once

#include "origin/method_symbols.h"

#include <memory>

namespace catscan {

/// Files and lines from the DWARF of a dSYM or an object file.
class LineTable {
public:
    explicit LineTable(const LoadCommands& commands);
    ~LineTable();

    /// Sets the file and line of the function at `address`, if they are known.
    void locate(std::uint64_t address, Source& source) const;
    /// Why no more lines are given, if the DWARF turned out to be damaged.
    [[nodiscard]] std::optional<std::string> failure() const;

private:
    class Dwarf;
    const LoadCommands& commands_;
    mutable std::mutex mutex_;
    mutable std::unique_ptr<Dwarf> dwarf_;
    mutable std::optional<std::string> failure_;
};

/// The debug map of an image that was linked with `-g` and not stripped. It has files but no lines.
class DebugMap {
public:
    explicit DebugMap(const LoadCommands& commands);

    /// Fills in what `source` lacks.
    void locate(std::uint64_t address, const MethodName& method, Source& source) const;

private:
    struct Unit {
        std::string_view folder;
        std::string_view file;
        std::string_view object;
    };
    struct Function {
        std::uint64_t address;
        std::uint32_t symbol;
        std::uint32_t unit;
    };

    const LoadCommands& commands_;
    std::vector<Unit> units_;
    std::vector<Function> functions_;
};

} // namespace catscan
