// Not LLVM's Archive, which reads a member's name and the archive's tables before it checks that they lie in the file.
#include "input/static_library.h"

#include "input/slices.h"
#include "support/limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

namespace catscan {
namespace {

using llvm::StringRef;

constexpr std::string_view kMagic = "!<arch>\n";
constexpr std::uint64_t kHeaderSize = 60;

std::uint64_t decimal(StringRef digits, Field field, Bytes header) {
    std::uint64_t number = 0;
    if (digits.rtrim(' ').getAsInteger(10, number))
        fail(field, header.base(), "is not a number");
    return number;
}

/// An archive stores no size or count, so only its table of contents shows a cut between two members.
/// The table is its size, then pairs of `ran_strx` and `ran_off`.
template <typename Word>
void requireListedMembers(Bytes archive, Bytes table) {
    const Field field{"ranlib", "ran_off"};
    const Bytes pairs = table.slice(sizeof(Word), table.read<Word>(0, field), field);
    for (std::uint64_t offset = sizeof(Word); offset < pairs.size(); offset += 2 * sizeof(Word))
        if (const Word member = pairs.read<Word>(offset, field); member >= archive.size())
            fail(field, member, "names a member past the end; the archive is truncated, or needs ranlib");
}

/// BSD keeps a long name in front of the member's data, and GNU in a member named `//`.
ArchiveMember namedMember(Bytes header, Bytes data, Bytes gnuNames) {
    const Field field{"ar_hdr", "ar_name"};
    StringRef name = StringRef(header.view().substr(0, 16)).rtrim(' ');
    if (name.consume_front("#1/")) {
        const Bytes padded = data.slice(0, decimal(name, field, header), field);
        return {StringRef(padded.view()).take_front(limits::kNameBytes).rtrim('\0'), data.from(padded.size(), field)};
    }
    if (name.consume_front("/"))
        name = StringRef(gnuNames.from(decimal(name, field, header), field).view())
                   .take_front(limits::kNameBytes)
                   .take_until([](char letter) { return letter == '\n' || letter == '\0'; });
    name.consume_back("/");
    return {name, data};
}

} // namespace

void appendMembers(Bytes archive, std::vector<ArchiveMember>& members) {
    if (archive.view().starts_with("!<thin>"))
        throw Error("is a thin archive, which only names its members; give the object files instead");
    if (!archive.view().starts_with(kMagic))
        throw NotCode("is an AIX archive, which no Apple linker reads");
    Bytes gnuNames;
    ArchiveMember tableOfContents;
    for (std::uint64_t offset = kMagic.size(); offset < archive.size();) {
        const Bytes header = archive.slice(offset, kHeaderSize, {"ar_hdr"});
        if (!header.view().ends_with("`\n"))
            fail({"ar_hdr", "ar_fmag"}, header.base(), "does not end a member's header");
        const Field size{"ar_hdr", "ar_size"};
        const Bytes data =
            archive.slice(offset + kHeaderSize, decimal(header.view().substr(48, 10), size, header), size);
        offset += kHeaderSize + llvm::alignTo(data.size(), 2);
        if (header.view().starts_with("// "))
            gnuNames = data;
        if (header.view()[0] == '/' && !llvm::isDigit(header.view()[1])) // One of GNU's tables.
            continue;
        if (const ArchiveMember member = namedMember(header, data, gnuNames); member.name.starts_with("__.SYMDEF"))
            tableOfContents = member;
        else
            members.push_back({member.name, Bytes(member.bytes.view())});
    }
    if (tableOfContents.name.starts_with("__.SYMDEF_64"))
        requireListedMembers<std::uint64_t>(archive, tableOfContents.bytes);
    else if (!tableOfContents.bytes.empty())
        requireListedMembers<std::uint32_t>(archive, tableOfContents.bytes);
}

} // namespace catscan
