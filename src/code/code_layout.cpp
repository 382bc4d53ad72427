#include "code/code_layout.h"

#include "macho/relocations.h"

#include <set>

namespace catscan {
namespace {

using namespace llvm::MachO;

constexpr std::uint64_t kMadeUpStubs = std::uint64_t{1} << 62;
constexpr std::uint64_t kMadeUpSlots = kMadeUpStubs + (std::uint64_t{1} << 32);
constexpr std::uint64_t kMadeUpStride = 8;
/// A section's number is one byte, so no linker writes more.
constexpr std::size_t kMostSections = 255;
/// Not all linkers list selector stubs among the functions. None is longer than this.
constexpr std::uint64_t kLongestSelectorStub = 32;
/// A longer function is cut short there, since its steps would take over a hundred times its size.
constexpr std::uint64_t kLongestFunction = std::uint64_t{256} * 1024;

std::optional<std::uint64_t> madeUpSymbolNumber(std::uint64_t address, std::uint64_t first,
                                                const SymbolTable& symbols) {
    const std::uint64_t number = (address - first) / kMadeUpStride;
    return address >= first && address % kMadeUpStride == 0 && number < symbols.size() ? std::optional(number)
                                                                                       : std::nullopt;
}

} // namespace

template <typename T>
const T& CodeLayout::table(const Lazy<T>& value, T (CodeLayout::*read)() const) const {
    return value.get([&] {
        T result;
        log_.attempt([&] { result = (this->*read)(); });
        return result;
    });
}

const Section* CodeLayout::sectionAt(std::uint64_t address) const {
    for (const Section& section : slice_.commands.sections | std::views::take(kMostSections))
        if (section.contains(address))
            return &section;
    return nullptr;
}

NamesByAddress CodeLayout::readFunctionStarts() const {
    if (slice_.commands.functionStarts.empty())
        return NamesByAddress::ofSymbols(slice_.commands, true);
    std::vector<NamesByAddress::Entry> starts;
    starts.reserve(slice_.commands.functionStarts.size());
    std::uint64_t offset = 0;
    for (Cursor steps(slice_.commands.functionStarts, {"function starts"}); !steps.atEnd();) {
        const std::uint64_t step = steps.uleb();
        if (step == 0 || step > UINT32_MAX - offset)
            break;
        offset += step;
        starts.push_back({static_cast<std::uint32_t>(offset), 0});
    }
    return {slice_.commands.imageBase(), std::move(starts), {}, '\0'};
}

std::string_view CodeLayout::codeAt(std::uint64_t address) const {
    const Section* section = sectionAt(address);
    if (section == nullptr || !section->isCode() || !slice_.space.isStored(address) ||
        slice_.space.isEncrypted(address))
        return {};
    std::uint64_t end = section->address + section->size;
    if (section->name == kSelectorStubSection)
        end = std::min(end, address + kLongestSelectorStub);
    else
        end = std::min(end, table(functionStarts_, &CodeLayout::readFunctionStarts).firstAfter(address).value_or(end));
    return slice_.space.from(address, {"function"}).view().substr(0, std::min(end - address, kLongestFunction));
}

bool CodeLayout::continuesAt(std::uint64_t function, std::uint64_t end) const {
    return end - function < kLongestFunction && sectionAt(end) == sectionAt(function) &&
           codeAt(end).data() == codeAt(function).data() + (end - function) &&
           sectionAt(end)->name != kSelectorStubSection;
}

std::optional<std::uint64_t> CodeLayout::functionAround(std::uint64_t address) const {
    const NamesByAddress& starts = table(functionStarts_, &CodeLayout::readFunctionStarts);
    const NamesByAddress::Entry* start = starts.lastUpTo(address);
    return start != nullptr ? std::optional(starts.addressOf(*start)) : std::nullopt;
}

/// On arm64 the whole address goes with the adrp, since the offset in the instruction after it is 0.
std::vector<CodeLayout::CodeRelocation> CodeLayout::readRelocations() const {
    const bool isArm64 = instructionSet_ == &kArm64;
    std::vector<CodeRelocation> found;
    for (const Section& section : slice_.commands.sections) {
        std::int32_t nextAddend = 0;
        for (std::uint64_t index = 0; section.isCode() && index < section.relocations.size() / 8; ++index) {
            const Relocation relocation = Relocation::at(section.relocations, index);
            const bool isAddend = isArm64 && relocation.type == ARM64_RELOC_ADDEND;
            const std::int64_t addend =
                std::exchange(nextAddend, isAddend ? llvm::SignExtend32<24>(relocation.symbolNumber) : 0);
            if (!relocation.external || !relocation.pcRelative)
                continue;
            const bool viaGot = isArm64
                                    ? relocation.type == ARM64_RELOC_GOT_LOAD_PAGE21
                                    : relocation.type == X86_64_RELOC_GOT_LOAD || relocation.type == X86_64_RELOC_GOT;
            const Symbol symbol = slice_.symbols[relocation.symbolNumber];
            const std::uint64_t madeUp =
                (viaGot ? kMadeUpSlots : kMadeUpStubs) + kMadeUpStride * relocation.symbolNumber;
            found.push_back({section.address + relocation.offset,
                             symbol.isDefined() && !viaGot ? symbol.address + addend : madeUp});
        }
    }
    std::ranges::sort(found, {}, &CodeRelocation::address);
    return found;
}

void CodeLayout::relocate(std::span<Step> steps) const {
    const std::vector<CodeRelocation>& relocations = table(relocations_, &CodeLayout::readRelocations);
    for (Step& step : steps) {
        if (relocations.empty() || (step.a.kind != Operand::Kind::Address && step.a.kind != Operand::Kind::Page))
            continue;
        const auto relocation = std::ranges::lower_bound(relocations, step.address, {}, &CodeRelocation::address);
        if (relocation == relocations.end() || relocation->address >= step.address + step.length)
            continue;
        // On x86_64 the instruction holds the addend, as a distance from the end of the relocated field.
        const std::uint64_t addend = instructionSet_ == &kArm64 ? 0 : step.a.value - (relocation->address + 4);
        step.a.value = relocation->target + addend;
    }
}

ReferenceIndex CodeLayout::scanFunctions() const {
    // In an arm64 object file, whatever leaves a function has a relocation.
    if (slice_.commands.isObject() && instructionSet_ == &kArm64)
        return {};
    std::vector<const Section*> sections;
    for (const Section& section : slice_.commands.sections)
        if (section.isCode() && section.type() != S_SYMBOL_STUBS && section.name != kSelectorStubSection &&
            section.name != "__stub_helper")
            sections.push_back(&section);
    return {file_, slice_, *instructionSet_, sections};
}

ReferenceIndex CodeLayout::scanSelectorStubs() const {
    std::vector<const Section*> sections;
    for (const Section& section : slice_.commands.sections)
        if (section.name == kSelectorStubSection)
            sections.push_back(&section);
    return {file_, slice_, *instructionSet_, sections};
}

std::vector<Reference> CodeLayout::readRelocatedReferences() const {
    std::vector<Reference> all;
    for (const CodeRelocation& relocation : table(relocations_, &CodeLayout::readRelocations)) {
        const bool holdsAddend = instructionSet_ == &kX86_64 && relocation.target < kMadeUpStubs;
        const std::int64_t addend =
            holdsAddend ? slice_.space.read<std::int32_t>(relocation.address, {"relocation_info"}) : 0;
        all.push_back({relocation.address, relocation.target + static_cast<std::uint64_t>(addend)});
        // The linker would refer to a symbol of this file directly.
        if (const auto word = symbolPointerAt(relocation.target); word && word->kind == Word::Kind::Address)
            all.back().to = word->value;
    }
    return all;
}

std::vector<Reference> CodeLayout::referencesTo(std::span<const std::uint64_t> addresses) const {
    if (addresses.empty() || instructionSet_ == nullptr)
        return {};
    std::vector<Reference> found = table(references_, &CodeLayout::scanFunctions).referencesTo(addresses);
    if (const auto& relocated = table(relocatedReferences_, &CodeLayout::readRelocatedReferences); !relocated.empty()) {
        // What the bytes say does not count where a relocation applies.
        std::erase_if(found, [&](const Reference& reference) {
            return std::ranges::binary_search(relocated, reference.from, {}, &Reference::from);
        });
        const std::set<std::uint64_t> wanted(addresses.begin(), addresses.end());
        std::ranges::copy_if(relocated, std::back_inserter(found),
                             [&](const Reference& reference) { return wanted.contains(reference.to); });
    }
    return found;
}

std::vector<Reference> CodeLayout::stubReferencesTo(std::span<const std::uint64_t> addresses) const {
    if (addresses.empty() || instructionSet_ == nullptr)
        return {};
    return table(stubReferences_, &CodeLayout::scanSelectorStubs).referencesTo(addresses);
}

std::uint64_t CodeLayout::strideOf(const Section& section) const {
    if (section.type() == S_SYMBOL_STUBS)
        return section.stubSize;
    return section.type() == S_NON_LAZY_SYMBOL_POINTERS || section.type() == S_LAZY_SYMBOL_POINTERS
               ? slice_.commands.pointerSize
               : 0;
}

std::optional<Symbol> CodeLayout::indirectSymbol(const Section& section, std::uint64_t address) const {
    const std::uint64_t stride = strideOf(section);
    const std::uint64_t offset =
        stride == 0 ? 0 : 4 * (section.firstIndirectSymbol + (address - section.address) / stride);
    if (stride == 0 || !slice_.commands.indirectSymbols.holds(offset, 4))
        return std::nullopt;
    // The marks for a local or absolute entry are out of range too.
    const auto number = slice_.commands.indirectSymbols.read<std::uint32_t>(offset, {"indirect symbols"});
    return number < slice_.symbols.size() ? std::optional(slice_.symbols[number]) : std::nullopt;
}

ImportedSymbol CodeLayout::importOf(const Symbol& symbol) const {
    return {slice_.symbols.boundedName(symbol),
            symbol.isDefined() ? kSelfOrdinal : libraryOrdinalOf(symbol, slice_.commands),
            (symbol.description & N_WEAK_REF) != 0};
}

std::optional<ImportedSymbol> CodeLayout::importAt(std::uint64_t address) const {
    if (const auto number = madeUpSymbolNumber(address, kMadeUpStubs, slice_.symbols))
        return importOf(slice_.symbols[*number]);
    const Section* section = sectionAt(address);
    const auto symbol =
        section != nullptr && section->type() == S_SYMBOL_STUBS ? indirectSymbol(*section, address) : std::nullopt;
    return symbol ? std::optional(importOf(*symbol)) : std::nullopt;
}

std::optional<Word> CodeLayout::symbolPointerAt(std::uint64_t address) const {
    std::optional<Symbol> symbol;
    if (const auto number = madeUpSymbolNumber(address, kMadeUpSlots, slice_.symbols))
        symbol = slice_.symbols[*number];
    else if (const Section* section = sectionAt(address);
             section != nullptr && section->type() == S_LAZY_SYMBOL_POINTERS)
        symbol = indirectSymbol(*section, address);
    if (!symbol)
        return std::nullopt;
    return symbol->isDefined() ? Word{Word::Kind::Address, symbol->address}
                               : Word{Word::Kind::Import, 0, importOf(*symbol)};
}

CodeLayout::ImportSites CodeLayout::readImportSites() const {
    ImportSites sites;
    if (slice_.commands.isObject()) {
        for (std::uint64_t number = 0; number < slice_.symbols.size(); ++number)
            if (const Symbol symbol = slice_.symbols[number]; symbol.isExternal() && !symbol.isDefined())
                sites[slice_.symbols.boundedName(symbol)] = {kMadeUpStubs + kMadeUpStride * number,
                                                             kMadeUpSlots + kMadeUpStride * number};
        return sites;
    }
    std::uint64_t entriesLeft = slice_.commands.indirectSymbols.size() / 4;
    for (const Section& section : slice_.commands.sections | std::views::take(kMostSections)) {
        // Only stubs go through lazy pointers.
        const std::uint64_t stride = section.type() == S_LAZY_SYMBOL_POINTERS ? 0 : strideOf(section);
        for (std::uint64_t offset = 0; stride != 0 && offset < section.size && entriesLeft > 0;
             offset += stride, --entriesLeft)
            if (const auto symbol = indirectSymbol(section, section.address + offset))
                sites[slice_.symbols.boundedName(*symbol)].push_back(section.address + offset);
    }
    return sites;
}

const CodeLayout::ImportSites& CodeLayout::importSites() const {
    return table(importSites_, &CodeLayout::readImportSites);
}

} // namespace catscan
