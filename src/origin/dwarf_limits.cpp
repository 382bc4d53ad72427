#include "origin/dwarf_limits.h"

#include "support/bytes.h"

#include <llvm/DebugInfo/DWARF/DWARFDebugAbbrev.h>
#include <llvm/DebugInfo/DWARF/DWARFFormValue.h>

namespace catscan {
namespace {

constexpr Field kLineTable{"line table"};

/// DWARF 5 describes a table's entries by a list of forms, and some forms take no bytes.
std::uint64_t skipEntries(const Bytes& table, std::uint64_t offset, llvm::dwarf::FormParams sizes) {
    Cursor header(table, kLineTable, offset);
    std::vector<llvm::dwarf::Form> forms(header.byte());
    for (llvm::dwarf::Form& form : forms) {
        header.uleb(); // What it holds.
        form = static_cast<llvm::dwarf::Form>(header.uleb());
    }
    const std::uint64_t count = header.uleb();
    offset = header.offset();
    const llvm::DataExtractor data(table.view(), true, sizes.AddrSize);
    for (std::uint64_t index = 0; index < count && !forms.empty(); ++index)
        for (const llvm::dwarf::Form form : forms)
            if (const std::uint64_t start = offset; form == llvm::dwarf::DW_FORM_indirect ||
                                                    !llvm::DWARFFormValue::skipValue(form, data, &offset, sizes) ||
                                                    offset <= start || offset > table.size())
                header.fail("counts more entries than it holds");
    return offset;
}

} // namespace

void requireModestUnits(llvm::DWARFContext& context, const Budget& budget) {
    for (const auto& unit : context.compile_units()) {
        const llvm::DWARFAbbreviationDeclarationSet* abbreviations = unit->getAbbreviations();
        if (abbreviations == nullptr)
            throw Error("a unit has no readable abbreviations");
        std::uint64_t cost = 0;
        for (const llvm::DWARFAbbreviationDeclaration& abbreviation : *abbreviations)
            cost += 1 + abbreviation.getNumAttributes();
        budget.charge(cost);
        auto ranges = unit->collectAddressRanges();
        if (!ranges)
            throw Error(llvm::toString(ranges.takeError()));
        budget.charge(sizeof(llvm::DWARFAddressRange) * ranges->size());
    }
}

void requireModestLineTable(llvm::DWARFUnit& unit, const Budget& budget) {
    const auto offset = llvm::dwarf::toSectionOffset(unit.getUnitDIE().find(llvm::dwarf::DW_AT_stmt_list));
    if (!offset)
        return;
    const Bytes rest = Bytes(unit.getLineSection().Data).from(*offset, kLineTable);
    // A 64-bit table, which no Apple tool writes, has a length here that no section can hold.
    const Bytes table = rest.slice(0, std::uint64_t{4} + rest.read<std::uint32_t>(0, kLineTable), kLineTable);
    budget.charge(table.size());
    const auto version = table.read<std::uint16_t>(4, kLineTable);
    if (version < 5)
        return;
    constexpr std::uint64_t kOpcodeBaseAt = 17;
    const llvm::dwarf::FormParams sizes{version, table.read<std::uint8_t>(6, kLineTable), llvm::dwarf::DWARF32};
    const std::uint64_t folders =
        kOpcodeBaseAt + std::max<std::uint64_t>(table.read<std::uint8_t>(kOpcodeBaseAt, kLineTable), 1);
    skipEntries(table, skipEntries(table, folders, sizes), sizes);
}

} // namespace catscan
