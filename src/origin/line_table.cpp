#include "origin/line_table.h"

#include "macho/symbol_table.h"
#include "origin/dwarf_limits.h"
#include "origin/link_map.h"
#include "support/limits.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>

namespace catscan {
namespace {

/// After code folding, an address may be described as another method.
bool namesAnotherMethod(std::string_view function, const MethodName& method) {
    const auto name = MethodName::parse(function);
    return name && (name->selector != method.selector || name->category != method.category);
}

} // namespace

class LineTable::Dwarf {
public:
    explicit Dwarf(const LoadCommands& commands)
        : budget_(commands.file.size() * limits::kDwarfFactor, "its debug information is shared past the limit") {
        // Mach-O's debug sections need no relocating, so LLVM gets their bytes and never sees the object file, whose
        // relocations it would trust.
        llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> sections;
        for (const Section& section : commands.sections)
            if (section.segment == "__DWARF" && section.name.starts_with("__debug_") &&
                commands.file.holds(section.fileOffset, section.size))
                sections[section.name == "__debug_str_offs" ? "debug_str_offsets" : section.name.substr(2)] =
                    llvm::MemoryBuffer::getMemBuffer(
                        commands.file.slice(section.fileOffset, section.size, {"section"}).view(), "", false);
        if (sections.empty())
            return;
        context_ = llvm::DWARFContext::create(sections, static_cast<std::uint8_t>(commands.pointerSize), true,
                                              llvm::consumeError, llvm::consumeError);
        requireModestUnits(*context_, budget_);
    }

    /// Only the line table is used. LLVM's search of the tree of functions crashes on damaged DWARF.
    void locate(std::uint64_t address, Source& source) {
        llvm::DWARFCompileUnit* unit = context_ ? context_->getCompileUnitForCodeAddress(address) : nullptr;
        if (unit == nullptr)
            return;
        const auto [known, isNew] = tables_.try_emplace(unit);
        if (isNew) {
            requireModestLineTable(*unit, budget_);
            known->second = context_->getLineTableForUnit(unit);
        }
        const llvm::DWARFDebugLine::LineTable* table = known->second;
        std::size_t row = table != nullptr ? table->lookupAddress({address}) : 0;
        if (table == nullptr || row >= table->Rows.size())
            return;
        // Code inlined at the start has later rows at the same address.
        constexpr std::size_t kDeepestInlining = 256;
        const std::size_t earliest = row - std::min(row, kDeepestInlining);
        while (row > earliest && table->Rows[row - 1].Address.Address == address && !table->Rows[row - 1].EndSequence)
            --row;
        const char* folder = unit->getCompilationDir();
        std::string file;
        if (!table->getFileNameByIndex(table->Rows[row].File, folder != nullptr ? folder : "",
                                       llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, file))
            return;
        if (file.size() > limits::kNameBytes)
            throw Error("a source file's name " + limits::overSize(limits::kNameBytes));
        source.file = std::move(file);
        source.line = table->Rows[row].Line;
    }

private:
    Budget budget_;
    std::unique_ptr<llvm::DWARFContext> context_;
    llvm::DenseMap<const llvm::DWARFUnit*, const llvm::DWARFDebugLine::LineTable*> tables_;
};

LineTable::LineTable(const LoadCommands& commands) : commands_(commands) {}
LineTable::~LineTable() = default;

void LineTable::locate(std::uint64_t address, Source& source) const {
    const std::scoped_lock lock(mutex_);
    if (failure_)
        return;
    try {
        if (!dwarf_)
            dwarf_ = std::make_unique<Dwarf>(commands_);
        dwarf_->locate(address, source);
    } catch (const Error& error) {
        failure_ = error.what();
    }
}

std::optional<std::string> LineTable::failure() const {
    const std::scoped_lock lock(mutex_);
    return failure_;
}

DebugMap::DebugMap(const LoadCommands& commands) : commands_(commands) {
    const SymbolTable symbols(commands);
    const std::uint64_t count = symbols.size();
    Unit unit;
    for (std::uint64_t index = 0; index < count; ++index) {
        const Symbol symbol = symbols[index];
        if (symbol.type == llvm::MachO::N_SO) {
            const std::string_view path = symbols.boundedName(symbol);
            if (path.empty())
                unit = {};
            else
                (path.ends_with('/') ? unit.folder : unit.file) = path;
        } else if (symbol.type == llvm::MachO::N_OSO) {
            unit.object = symbols.boundedName(symbol);
            units_.push_back(unit);
        } else if (symbol.type == llvm::MachO::N_FUN && symbol.section != 0 && !units_.empty()) {
            functions_.push_back(
                {symbol.address, static_cast<std::uint32_t>(index), static_cast<std::uint32_t>(units_.size() - 1)});
        }
    }
    if (!std::ranges::is_sorted(functions_, {}, &Function::address))
        std::ranges::stable_sort(functions_, {}, &Function::address);
}

void DebugMap::locate(std::uint64_t address, const MethodName& method, Source& source) const {
    const SymbolTable symbols(commands_);
    for (const Function& function :
         std::ranges::equal_range(functions_, address, {}, &Function::address) | std::views::take(16)) {
        if (namesAnotherMethod(symbols.boundedName(symbols[function.symbol]), method))
            continue;
        const Unit& unit = units_[function.unit];
        if (source.object.empty())
            source.object = shortObjectName(unit.object);
        if (source.file.empty())
            source.file = std::string(unit.file.starts_with('/') ? "" : unit.folder) += unit.file;
        return;
    }
}

} // namespace catscan
