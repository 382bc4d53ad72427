#include "code/code_map.h"

#include "macho/relocations.h"

namespace catscan {

using namespace llvm::MachO;

CodeMap::CodeMap(const Slice& slice) : slice_(slice) {
    if (slice.commands.info.encrypted)
        return;
    if (slice.commands.cpuType == CPU_TYPE_ARM64 || slice.commands.cpuType == CPU_TYPE_ARM64_32)
        instructionSet_ = &kArm64;
    else if (slice.commands.cpuType == CPU_TYPE_X86_64)
        instructionSet_ = &kX86_64;
}

NamesByAddress CodeMap::readFunctionStarts() const {
    if (slice_.commands.functionStarts.empty())
        return NamesByAddress::ofSymbols(slice_.commands, true);
    std::vector<NamesByAddress::Entry> starts;
    starts.reserve(slice_.commands.functionStarts.size());
    std::uint64_t offset = 0;
    for (Cursor steps(slice_.commands.functionStarts, {"function starts"}); !steps.atEnd();) {
        // Nearly every step takes one or two bytes, and there is one for each function.
        Cursor ahead = steps;
        std::uint64_t step = ahead.byte();
        if (step >= 0x80)
            step += (std::uint64_t{ahead.byte()} << 7) - 0x80;
        if (step < 0x4000)
            steps = ahead;
        else
            step = steps.uleb();
        if (step == 0 || step > UINT32_MAX - offset)
            break;
        starts.push_back({static_cast<std::uint32_t>(offset += step), 0});
    }
    return {slice_.commands.imageBase(), std::move(starts), {}, '\0'};
}

const Section* CodeMap::sectionAt(std::uint64_t address) const {
    // A section's number is one byte, so no linker writes more.
    for (const Section& section : slice_.commands.sections | std::views::take(255))
        if (section.contains(address))
            return &section;
    return nullptr;
}

std::string_view CodeMap::functionAt(std::uint64_t address) const {
    const Section* section = sectionAt(address);
    if (section == nullptr || !section->isCode())
        return {};
    const auto& starts = functionStarts_.get([&] { return readFunctionStarts(); });
    const auto start = starts.at(address);
    std::uint64_t size = section->address + section->size - address;
    if (section->name == "__objc_stubs") // Not all linkers list these. Their first two instructions load the selector.
        size = std::min<std::uint64_t>(size, instructionSet_ == &kArm64 ? 8 : 7);
    else if (start.empty())
        return {};
    else
        size = std::min(size, starts.after(start).value_or(UINT64_MAX) - address);
    return slice_.space.at(address, size, {"function"}).view();
}

std::vector<CodeMap::CodeRelocation> CodeMap::readRelocations() const {
    const bool isArm64 = instructionSet_ == &kArm64;
    std::vector<CodeRelocation> found;
    for (const Section& section : slice_.commands.sections) {
        std::int32_t addend = 0;
        for (std::uint64_t index = 0; section.isCode() && index < section.relocations.size() / 8; ++index) {
            const Relocation relocation = Relocation::at(section.relocations, index);
            const bool viaGot = isArm64
                                    ? relocation.type == ARM64_RELOC_GOT_LOAD_PAGEOFF12
                                    : relocation.type == X86_64_RELOC_GOT_LOAD || relocation.type == X86_64_RELOC_GOT;
            if (relocation.external)
                found.push_back({section.address + relocation.offset, relocation.symbolNumber, addend, viaGot});
            addend =
                isArm64 && relocation.type == ARM64_RELOC_ADDEND ? llvm::SignExtend32<24>(relocation.symbolNumber) : 0;
        }
    }
    std::ranges::sort(found, {}, &CodeRelocation::address);
    return found;
}

const std::vector<CodeMap::CodeRelocation>& CodeMap::relocations() const {
    return relocations_.get([&] { return readRelocations(); });
}

void CodeMap::relocate(Instruction& instruction, const CodeRelocation& relocation) const {
    const Symbol symbol = slice_.symbols[relocation.symbol];
    // On x86_64 the addend is the distance that the instruction holds.
    const std::uint64_t addend = instructionSet_ == &kArm64
                                     ? static_cast<std::uint64_t>(relocation.addend)
                                     : instruction.operand.offset - instruction.address - instruction.size;
    const bool isLoad = instruction.operand.isLoad && !relocation.viaGot;
    if (symbol.isDefined())
        instruction.operand = {.offset = symbol.address + addend, .isLoad = isLoad};
    else if (isLoad)
        instruction.operand = {.base = kRegisterCount - 1};
    else
        instruction.operand = {.import = slice_.symbols.boundedName(symbol)};
}

bool CodeMap::decode(std::uint64_t address, std::vector<Instruction>& instructions) const {
    const std::string_view code = functionAt(address);
    const bool whole = !code.empty() && instructionSet_->decode(code, address, instructions);
    auto relocation = std::ranges::lower_bound(relocations(), address, {}, &CodeRelocation::address);
    for (Instruction& instruction : instructions)
        for (; relocation != relocations().end() && relocation->address < instruction.address + instruction.size;
             ++relocation)
            relocate(instruction, *relocation);
    return whole;
}

std::uint64_t CodeMap::strideOf(const Section& section) const {
    if (section.type() == S_SYMBOL_STUBS)
        return section.stubSize;
    return section.type() == S_NON_LAZY_SYMBOL_POINTERS || section.type() == S_LAZY_SYMBOL_POINTERS
               ? slice_.commands.pointerSize
               : 0;
}

std::optional<Symbol> CodeMap::indirectSymbol(const Section& section, std::uint64_t index) const {
    const auto number = slice_.commands.indirectSymbols.read<std::uint32_t>(4 * (section.firstIndirectSymbol + index),
                                                                            {"indirect symbols"});
    if ((number & (INDIRECT_SYMBOL_LOCAL | INDIRECT_SYMBOL_ABS)) != 0)
        return std::nullopt;
    return slice_.symbols[number];
}

std::string_view CodeMap::importAt(std::uint64_t address, bool isPointer) const {
    const Section* section = sectionAt(address);
    if (section == nullptr || strideOf(*section) == 0 || (section->type() == S_SYMBOL_STUBS) == isPointer)
        return {};
    const auto symbol = indirectSymbol(*section, (address - section->address) / strideOf(*section));
    return symbol ? slice_.symbols.boundedName(*symbol) : std::string_view();
}

CodeMap::ImportSites CodeMap::sitesOf(std::string_view name) const {
    ImportSites sites;
    if (slice_.commands.isObject()) {
        for (std::uint64_t number = 0; number < slice_.symbols.size() && !sites.imported; ++number) {
            const Symbol symbol = slice_.symbols[number];
            sites.imported = symbol.isExternal() && !symbol.isDefined() && slice_.symbols.hasName(symbol, name);
            if (sites.imported && instructionSet_ != nullptr)
                for (const CodeRelocation& relocation : relocations())
                    if (relocation.symbol == number)
                        sites.relocations.push_back(relocation.address);
        }
        return sites;
    }
    for (const Section& section : slice_.commands.sections | std::views::take(255)) {
        const std::uint64_t stride = strideOf(section);
        // Only stubs go through lazy pointers.
        for (std::uint64_t index = 0;
             stride != 0 && section.type() != S_LAZY_SYMBOL_POINTERS && index < section.size / stride; ++index) {
            auto& found = section.type() == S_SYMBOL_STUBS ? sites.stubs : sites.pointers;
            if (const auto symbol = indirectSymbol(section, index);
                symbol && slice_.symbols.hasName(*symbol, name) && found.size() < 8)
                found.push_back(section.address + index * stride);
        }
    }
    sites.imported = !sites.stubs.empty() || !sites.pointers.empty();
    return sites;
}

bool CodeMap::mayReferTo(std::uint64_t function, std::string_view code, const ImportSites& sites) const {
    const auto relocation = std::ranges::lower_bound(sites.relocations, function);
    const auto mayReferToAny = [&](const std::vector<std::uint64_t>& targets, bool arePointers) {
        return std::ranges::any_of(targets, [&](std::uint64_t target) {
            return instructionSet_->mayReferTo(code, function, target, arePointers);
        });
    };
    return (relocation != sites.relocations.end() && *relocation - function < code.size()) ||
           mayReferToAny(sites.stubs, false) || mayReferToAny(sites.pointers, true);
}

} // namespace catscan
