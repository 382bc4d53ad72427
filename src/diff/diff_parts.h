#pragma once

#include "diff/behaviour.h"

namespace catscan {

/// Two builds of one process.
struct ProcessPair {
    const ProcessBehaviour& before;
    const ProcessBehaviour& after;
};

/// Something that a stripped side, or a limit, keeps from being compared.
struct Unknown {
    enum class Question : std::uint8_t { Winner, Hiding, Supplier, DeepInheritance };
    Question question;
    Change about; ///< Its class, selector, image and message.
};

struct Differences {
    std::vector<Change> changes;
    std::vector<Unknown> unknowns;
};

void compareClasses(const ProcessPair& pair, Differences& found);
void compareLoads(const ProcessPair& pair, Differences& found);
void compareImageOrder(const ProcessPair& pair, Differences& found);

/// Whether two providers may be the same one, with its name lost to stripping on a side.
inline bool mayBeSame(const Provider& a, const Provider& b) {
    return a.image == b.image &&
           (a.evidence != Provider::Evidence::Confirmed || b.evidence != Provider::Evidence::Confirmed);
}

} // namespace catscan
