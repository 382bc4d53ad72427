#pragma once

#include "launch/program.h"

namespace catscan {

/// A Swizzle, with what the machine knows of it. Its Values mean something only to the Program that found it.
struct Hook {
    /// Whether its class or selector is unknown, and comes from the installer's arguments.
    [[nodiscard]] bool needsCaller() const { return changed.taint != 0; }

    Swizzle swizzle;
    MethodChange change;
    Slot changed; ///< The class whose method it changes.
    Slot asked;   ///< The class that its code named, which may be a subclass of that.
    std::optional<std::uint32_t> helperSlot;
    Value block;                  ///< If the replacement is one.
    bool mayBeOnSubclass = false; ///< It is on the installer's own class, which may stand for `self`.
};

/// Sorts the changes of one run into hooks, and the moves that only keep an old implementation under another name.
std::vector<Hook> hooksOf(Program& program, std::span<const MethodChange> changes, const Swizzle::Installer& by,
                          Swizzle::When when);

} // namespace catscan
