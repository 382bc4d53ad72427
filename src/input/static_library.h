// A static library to its members.
#pragma once

#include "support/bytes.h"

#include <vector>

namespace catscan {

struct ArchiveMember {
    std::string_view name;
    Bytes bytes;
};

/// Throws if the archive is damaged, after appending the members before the damage.
void appendMembers(Bytes archive, std::vector<ArchiveMember>& members);

} // namespace catscan
