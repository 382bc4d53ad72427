#pragma once

#include "code/step.h"

#include <optional>
#include <string_view>

namespace catscan {

/// One decoded function.
struct Function {
    /// Links the branches among `steps`, and ranks them.
    void findFlow();
    /// True if what was taken for the next function is a label in this one. Assemblers can list labels as symbols.
    [[nodiscard]] bool goesOnPastItsEnd() const;
    /// The first step at or after an address in the function.
    [[nodiscard]] std::optional<std::uint32_t> stepAt(std::uint64_t target) const;

    /// A step's use of an address in the image, as far as a reading from top to bottom can tell.
    struct AddressUse {
        const Step* step;
        std::uint64_t address;
        bool isPartial; ///< It only helps to make an address, which a later step uses.
    };
    [[nodiscard]] std::vector<AddressUse> addressUses() const;

    std::uint64_t address = 0;
    std::string_view bytes;
    std::vector<Step> steps;
    /// Each step's place in reverse postorder: after all that lead to it, except round a loop.
    std::vector<std::uint32_t> ranks;
    /// Where code starts that no branch leads to: the cases of a jump table, and exception handlers.
    std::vector<std::uint32_t> sideEntries;
    bool isWhole = true; ///< False if its bytes end in something that is not an instruction.
};

} // namespace catscan
