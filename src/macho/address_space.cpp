#include "macho/address_space.h"

namespace catscan {
namespace {

/// Maps keyed by address reserve the two highest keys.
void requireProcessAddress(std::uint64_t address, const char* structure) {
    if (address > std::uint64_t{1} << 63)
        fail({structure, "vmaddr"}, address, "is outside a process's address space");
}

} // namespace

AddressSpace::AddressSpace(const LoadCommands& commands, const Budget& budget) : budget_(budget) {
    const auto add = [&](std::uint64_t address, std::uint64_t offset, std::uint64_t size) {
        const Bytes bytes = commands.file.slice(offset, size, {"segment", "fileoff"});
        requireProcessAddress(address, "segment");
        // Split at the encrypted range, so that no read runs into it.
        const std::uint64_t end = offset + size;
        const std::array cuts{offset, std::clamp(commands.encryptedOffset, offset, end),
                              std::clamp(commands.encryptedOffset + commands.encryptedSize, offset, end), end};
        for (std::size_t part = 0; part < 3; ++part)
            if (const std::uint64_t start = cuts[part] - offset; cuts[part + 1] > cuts[part])
                regions_.push_back(
                    {address + start, bytes.slice(start, cuts[part + 1] - cuts[part], {"segment"}), part == 1});
    };
    if (commands.isObject()) {
        for (const Section& section : commands.sections)
            if (!section.isZeroFill() && section.size != 0)
                add(section.address, section.fileOffset, section.size);
    } else {
        for (const Segment& segment : commands.segments)
            if (segment.fileSize != 0)
                add(segment.address, segment.fileOffset, segment.fileSize);
    }
    sortRegions("segment");

    // Sections are read by address, so many that name the same bytes would multiply the file.
    std::uint64_t covered = 0;
    for (const Section& section : commands.sections)
        if (const Region* region = regionOf(section.address))
            if ((covered += std::min(section.size, region->from(section.address).size())) > 2 * commands.file.size())
                fail({"section", "addr"}, section.address, "overlaps other sections");
}

AddressSpace::AddressSpace(const std::vector<Bytes>& mappings, const Budget& budget) : budget_(budget) {
    for (const Bytes& mapping : mappings) {
        requireProcessAddress(mapping.base(), "mapping");
        if (!mapping.empty())
            regions_.push_back({mapping.base(), mapping, false});
    }
    sortRegions("mapping");
}

void AddressSpace::sortRegions(const char* structure) {
    std::ranges::sort(regions_, {}, &Region::address);
    for (std::size_t index = 1; index < regions_.size(); ++index)
        if (regions_[index].address - regions_[index - 1].address < regions_[index - 1].bytes.size())
            fail({structure, "vmaddr"}, regions_[index].address, std::string("overlaps another ") + structure);
}

void AddressSpace::failAt(std::uint64_t address, Field field) const {
    fail(field, address, isEncrypted(address) ? "is encrypted" : "is outside the image");
}

std::string_view AddressSpace::longString(std::uint64_t address, Field field) const {
    budget_.requireSomeLeft();
    const std::string_view rest = from(address, field).view();
    const std::size_t length = rest.find('\0');
    budget_.charge(std::min(length, rest.size()));
    if (length == std::string_view::npos)
        fail(field, address, "the string has no end");
    return rest.substr(0, length);
}

} // namespace catscan
