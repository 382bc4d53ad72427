#include "input/static_library.h"

#include "support/limits.h"

#include <llvm/Object/Archive.h>

namespace catscan {
namespace {

using llvm::object::Archive;

/// LLVM does not check that a member ends inside the archive.
Bytes memberBytes(Bytes archive, std::string_view data) {
    const auto offset = static_cast<std::uint64_t>(data.data() - archive.view().data());
    return Bytes(archive.slice(offset, data.size(), {"archive member"}).view());
}

/// An archive stores no size or count, so only its table of contents shows a cut between two members.
/// The table is its size, then pairs of `ran_strx` and `ran_off`. LLVM's symbol iterator trusts that size.
template <typename Word>
void requireListedMembers(Bytes archive, std::string_view tableOfContents) {
    if (tableOfContents.empty())
        return;
    const Field field{"ranlib", "ran_off"};
    const Bytes table = memberBytes(archive, tableOfContents);
    const Bytes pairs = table.slice(sizeof(Word), table.read<Word>(0, field), field);
    for (std::uint64_t offset = sizeof(Word); offset < pairs.size(); offset += 2 * sizeof(Word))
        if (const Word member = pairs.read<Word>(offset, field); member >= archive.size())
            fail(field, member, "names a member past the end; the archive is truncated, or needs ranlib");
}

} // namespace

void appendMembers(Bytes archive, std::vector<ArchiveMember>& members) {
    const auto check = [](llvm::Error error) {
        if (error)
            throw Error(llvm::toString(std::move(error)));
    };
    auto opened = Archive::create(llvm::MemoryBufferRef(archive.view(), ""));
    check(opened.takeError());
    if ((*opened)->isThin())
        throw Error("is a thin archive, which only names its members; give the object files instead");
    llvm::Error error = llvm::Error::success();
    for (const auto& child : (*opened)->children(error)) {
        auto name = child.getName();
        check(name.takeError());
        auto data = child.getBuffer();
        check(data.takeError());
        members.push_back({name->take_front(limits::kNameBytes), memberBytes(archive, *data)});
    }
    check(std::move(error));
    if ((*opened)->kind() == Archive::K_DARWIN64)
        requireListedMembers<std::uint64_t>(archive, (*opened)->getSymbolTable());
    else if ((*opened)->kind() == Archive::K_DARWIN || (*opened)->kind() == Archive::K_BSD)
        requireListedMembers<std::uint32_t>(archive, (*opened)->getSymbolTable());
}

} // namespace catscan
