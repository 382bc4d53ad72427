#pragma once

#include "code/code_map.h"

namespace catscan {

/// Recovers the policy that a function passes to objc_setAssociatedObject.
class Associations {
public:
    explicit Associations(const CodeMap& code);

    [[nodiscard]] bool isImported() const { return sites().imported; }
    [[nodiscard]] std::vector<AssociationCall> callsIn(std::uint64_t function) const;

private:
    [[nodiscard]] const CodeMap::ImportSites& sites() const;
    [[nodiscard]] std::vector<AssociationCall> findCalls(std::uint64_t function, std::string_view code) const;

    const CodeMap& code_;
    Lazy<CodeMap::ImportSites> sites_;
    LazyMap<std::uint64_t, std::vector<AssociationCall>> calls_;
};

} // namespace catscan
