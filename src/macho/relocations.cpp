// Pointers in object files, and in images linked for systems before macOS 10.6 and iOS 3.1.
#include "macho/relocations.h"

#include "macho/pointers.h"

#include <llvm/ADT/DenseMap.h>

namespace catscan {
namespace {

using namespace llvm::MachO;
using EntryKind = SlotTable::Entry::Kind;

constexpr Field kRelocation{"relocation_info", "r_address"};
constexpr unsigned kPlainPointer = 0; // GENERIC_RELOC_VANILLA and its equals.

class RelocatedSlots {
public:
    explicit RelocatedSlots(const LoadCommands& commands)
        : commands_(commands), symbols_(commands), table_(std::make_unique<SlotTable>(commands)) {}

    /// The slot holds an addend to the relocation's symbol, less `subtrahend`. Without a symbol it holds the address.
    void add(std::uint64_t slot, const Relocation& relocation, std::uint64_t subtrahend = 0) {
        if (relocation.external && !symbols_[relocation.symbolNumber].isDefined()) {
            table_->add(slot, {importOf(relocation.symbolNumber), EntryKind::ImportPlusSlot});
            return;
        }
        table_->add(slot, {static_cast<std::uint32_t>(table_->symbolValues.size()), EntryKind::SymbolPlusSlot});
        table_->symbolValues.push_back(valueOf(relocation) - subtrahend);
    }

    /// The upper half of an arm64e slot says how to sign the pointer, and is no part of the addend.
    void addAuthenticated(const Bytes& slot, const Relocation& relocation) {
        if (relocation.external && !symbols_[relocation.symbolNumber].isDefined())
            table_->add(slot.base(), {importOf(relocation.symbolNumber), EntryKind::Import});
        else
            add(slot.base(), relocation, slot.read<std::uint64_t>(0, kRelocation) >> 32 << 32);
    }

    [[nodiscard]] std::uint64_t valueOf(const Relocation& relocation) const {
        return relocation.external ? symbols_[relocation.symbolNumber].address : 0;
    }

    std::unique_ptr<PointerReader> finish() {
        table_->finish();
        return std::move(table_);
    }

private:
    std::uint32_t importOf(std::uint32_t symbolNumber) {
        const auto [place, isNew] = imports_.try_emplace(symbolNumber, table_->imports.size());
        if (isNew) {
            const Symbol symbol = symbols_[symbolNumber];
            table_->imports.push_back({.symbol = symbols_.name(symbol),
                                       .ordinal = libraryOrdinalOf(symbol, commands_),
                                       .weak = (symbol.description & N_WEAK_REF) != 0});
        }
        return place->second;
    }

    const LoadCommands& commands_;
    SymbolTable symbols_;
    std::unique_ptr<SlotTable> table_;
    llvm::DenseMap<std::uint32_t, std::uint32_t> imports_;
};

/// dyld's getRelocBase.
std::uint64_t relocationBase(const LoadCommands& commands) {
    const bool fromWritable = commands.cpuType == CPU_TYPE_X86_64 || (commands.flags & MH_SPLIT_SEGS) != 0;
    for (const Segment& segment : commands.segments)
        if (segment.writable || !fromWritable)
            return segment.address;
    return 0;
}

} // namespace

std::unique_ptr<PointerReader> readExternalRelocations(const LoadCommands& commands, const AddressSpace& space) {
    RelocatedSlots slots(commands);
    const std::uint64_t base = relocationBase(commands);
    for (std::uint64_t index = 0; index < commands.externalRelocations.size() / 8; ++index) {
        const Relocation relocation = Relocation::at(commands.externalRelocations, index);
        if (relocation.type == kPlainPointer && !relocation.pcRelative)
            slots.add(space.at(base + relocation.offset, commands.pointerSize, kRelocation).base(), relocation);
    }
    return slots.finish();
}

std::unique_ptr<PointerReader> readObjectRelocations(const LoadCommands& commands) {
    const bool isArm64 = commands.cpuType == CPU_TYPE_ARM64 || commands.cpuType == CPU_TYPE_ARM64_32;
    const auto isSubtractor = [&](unsigned type) {
        return isArm64 ? type == ARM64_RELOC_SUBTRACTOR
                       : commands.cpuType == CPU_TYPE_X86_64 && type == X86_64_RELOC_SUBTRACTOR;
    };
    RelocatedSlots slots(commands);
    for (const Section& section : commands.sections) {
        if (section.relocations.empty() || section.isCode() || section.isZeroFill() ||
            (section.flags & S_ATTR_DEBUG) != 0)
            continue;
        const Bytes data = commands.file.slice(section.fileOffset, section.size, {"section", "offset"});
        for (std::uint64_t index = 0; index < section.relocations.size() / 8; ++index) {
            Relocation relocation = Relocation::at(section.relocations, index);
            std::uint64_t subtrahend = 0;
            if (isSubtractor(relocation.type)) {
                subtrahend = slots.valueOf(relocation);
                relocation = Relocation::at(section.relocations, ++index);
            }
            if (isArm64 && relocation.type == ARM64_RELOC_AUTHENTICATED_POINTER)
                slots.addAuthenticated(data.slice(relocation.offset, 8, kRelocation), relocation);
            else if (relocation.type == kPlainPointer && !relocation.pcRelative)
                slots.add(data.slice(relocation.offset, relocation.size, kRelocation).base(), relocation, subtrahend);
        }
    }
    return slots.finish();
}

} // namespace catscan
