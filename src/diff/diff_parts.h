#pragma once

#include "diff/behaviour.h"

namespace catscan {

/// Two builds of one process.
struct ProcessPair {
    const ProcessBehaviour& before;
    const ProcessBehaviour& after;
};

/// Something that a stripped build keeps from being compared.
struct Unknown {
    enum class Question : std::uint8_t { Winner, Hiding };
    Question question;
    Change about; ///< Its class, selector, image and message.
};

struct Differences {
    std::vector<Change> changes;
    std::vector<Unknown> unknowns;
};

void compareClasses(const ProcessPair& pair, Differences& found);
void compareLoads(const ProcessPair& pair, Differences& found);
void compareInitializers(const ProcessPair& pair, Differences& found);
void compareSwizzles(const ProcessPair& pair, Differences& found);
void compareImageOrder(const ProcessPair& pair, Differences& found);

} // namespace catscan
