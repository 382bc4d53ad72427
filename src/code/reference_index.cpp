#include "code/reference_index.h"

#include "support/parallel.h"

#include <llvm/ADT/DenseSet.h>

#include <bitset>
#include <numeric>

namespace catscan {
namespace {

constexpr std::size_t kPartBytes = std::size_t{256} * 1024;
/// Each part starts early enough to see the adrp of an address that it completes.
constexpr std::size_t kLeadBytes = std::size_t{16} * 1024;
/// And it goes on for the rest of a distance that starts in its last byte.
constexpr std::size_t kTrailBytes = 3;

} // namespace

ReferenceIndex::ReferenceIndex(const FileContents& file, const Slice& slice, const InstructionSet& instructionSet,
                               std::span<const Section* const> sections) {
    for (const Section* section : sections) {
        if (!slice.space.isStored(section->address) || slice.space.isEncrypted(section->address))
            continue;
        const std::string_view code = slice.space.from(section->address, {"section"}).view().substr(0, section->size);
        for (std::size_t start = 0; start < code.size(); start += kPartBytes) {
            const std::size_t lead = std::min(start, kLeadBytes);
            parts_.push_back(
                {section->address + start - lead, code.substr(start - lead, lead + kPartBytes + kTrailBytes), lead});
        }
    }
    if (parts_.empty())
        return;
    firstAddress_ = slice.commands.sections.front().address;
    const Section& last = slice.commands.sections.back();
    const std::uint64_t lastAddress = std::min(last.address + last.size, firstAddress_ + UINT32_MAX);
    parallelFor(parts_.size(), 1, [&](std::size_t index) {
        Part& part = parts_[index];
        thread_local std::vector<ShortReference> found;
        found.clear();
        instructionSet.scan(part.code, part.address, {firstAddress_, lastAddress}, found);
        if (part.lead != 0)
            std::erase_if(found, [&](ShortReference reference) { return reference.offset < part.lead; });
        part.keep(found);
        // Little of it is read again.
        if (part.code.size() >= kPartBytes)
            file.release(Bytes(part.code));
    });
}

void ReferenceIndex::Part::keep(std::span<const ShortReference> found) {
    for (const ShortReference reference : found)
        ++groupStarts[groupOf(reference.to)];
    // Each start is at its group's end for now, and moves back as the group fills.
    std::partial_sum(groupStarts.begin(), groupStarts.end(), groupStarts.begin());
    references.resize(found.size());
    for (const ShortReference reference : found)
        references[--groupStarts[groupOf(reference.to)]] = reference;
}

std::span<const ShortReference> ReferenceIndex::Part::group(std::size_t number) const {
    return std::span(references).subspan(groupStarts[number], groupStarts[number + 1] - groupStarts[number]);
}

std::vector<Reference> ReferenceIndex::referencesTo(std::span<const std::uint64_t> addresses) const {
    // Nearly every reference is to something else, and one bit rules it out.
    constexpr std::size_t kBits = 1 << 16;
    std::bitset<kBits> mayBeWanted;
    std::bitset<kGroups> wantedGroups;
    llvm::DenseSet<std::uint64_t> wanted(static_cast<unsigned>(addresses.size()));
    for (const std::uint64_t address : addresses) {
        mayBeWanted.set(address / 4 % kBits);
        wantedGroups.set(groupOf(address));
        if (address - firstAddress_ <= UINT32_MAX)
            wanted.insert(address - firstAddress_);
    }
    std::vector<Reference> found;
    for (const Part& part : parts_)
        for (std::size_t number = 0; number < kGroups; ++number) {
            if (!wantedGroups[number])
                continue;
            for (const ShortReference reference : part.group(number)) {
                const auto distance = static_cast<std::uint32_t>(reference.to - firstAddress_);
                if (mayBeWanted[reference.to / 4 % kBits] && wanted.contains(distance))
                    found.push_back({part.address + reference.offset, firstAddress_ + distance});
            }
        }
    return found;
}

} // namespace catscan
