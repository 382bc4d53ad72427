#pragma once

#include "macho/pointers.h"

namespace catscan {

/// What the images of a dyld shared cache have in common, where any other image has its own. cache/ implements it.
class SharedSpace {
public:
    [[nodiscard]] virtual const Budget& budget() const = 0;
    [[nodiscard]] virtual const AddressSpace& space() const = 0;
    [[nodiscard]] virtual std::shared_ptr<const PointerReader> pointers() const = 0;
    /// What the selector offsets of method lists count from. Before iOS 15 there is none.
    [[nodiscard]] virtual std::optional<std::uint64_t> selectorBase() const = 0;
    /// The install name of the image whose data segments hold an address. Empty if none does.
    [[nodiscard]] virtual std::string_view ownerOfData(std::uint64_t address) const = 0;

protected:
    ~SharedSpace() = default;
};

} // namespace catscan
