#include "macho/slice.h"

namespace catscan {
namespace {

std::unique_ptr<PointerReader> readPointers(const LoadCommands& commands, const AddressSpace& space) {
    if (commands.isObject())
        return readObjectRelocations(commands);
    if (commands.chainedFixups)
        return readChainedFixups(commands);
    if (!commands.externalRelocations.empty() && commands.binds.empty())
        return readExternalRelocations(commands, space);
    return readBindOpcodes(commands);
}

} // namespace

Slice::Slice(const LoadCommands& loadCommands, const SharedSpace* sharedCache)
    : ownBudget_(Budget::forImage(loadCommands.file.size())), commands(loadCommands), cache(sharedCache),
      budget(cache != nullptr ? cache->budget() : ownBudget_),
      space(cache != nullptr ? cache->space() : ownSpace_.emplace(commands, budget)), symbols(commands),
      exports(commands, budget), pointers(cache != nullptr ? cache->pointers() : readPointers(commands, space)) {}

std::optional<std::uint64_t> Slice::ownDefinition(Pointer pointer) const {
    const Import& import = importOf(pointer);
    const auto own = import.ordinal > 0 || commands.isObject() ? std::nullopt : exports.find(import.symbol);
    return own && !own->reexportOrdinal ? std::optional(own->address + pointer.value) : std::nullopt;
}

std::vector<std::uint64_t> Slice::initializers() const {
    std::vector<std::uint64_t> addresses;
    if (commands.initRoutine)
        addresses.push_back(codeAddress(*commands.initRoutine));
    const auto makeRoom = [&](std::uint64_t count) {
        if (count > limits::kInitializers - addresses.size())
            throw Error(limits::over(limits::kInitializers, "initializers"));
    };
    for (const Section& section : commands.sections) {
        if (section.type() == llvm::MachO::S_MOD_INIT_FUNC_POINTERS) {
            makeRoom(llvm::divideCeil(section.size, commands.pointerSize));
            for (std::uint64_t offset = 0; offset < section.size; offset += commands.pointerSize)
                addresses.push_back(
                    codeAddress(localTarget(pointerAt(section.address + offset, {"__mod_init_func"})).value_or(0)));
        } else if (section.type() == llvm::MachO::S_INIT_FUNC_OFFSETS) {
            makeRoom(llvm::divideCeil(section.size, 4));
            const Bytes offsets = cache != nullptr
                                      ? space.at(section.address, section.size, {"__init_offsets"})
                                      : commands.file.slice(section.fileOffset, section.size, {"__init_offsets"});
            const bool encrypted = space.isEncrypted(section.address); // Then only their number is known.
            for (std::uint64_t offset = 0; offset < section.size; offset += 4)
                addresses.push_back(encrypted ? 0
                                              : codeAddress(commands.imageBase() +
                                                            offsets.read<std::uint32_t>(offset, {"__init_offsets"})));
        }
    }
    return addresses;
}

} // namespace catscan
