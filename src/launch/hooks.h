#pragma once

#include "launch/program.h"

namespace catscan {

/// A Swizzle, with what the machine knows of it.
struct Hook {
    Swizzle swizzle;
    MethodChange change;
    std::optional<std::uint32_t> helperSlot;
    bool needsCaller = false; ///< Its class or selector is unknown, and comes from the installer's arguments.
};

/// Sorts the changes of one run into hooks, and the moves that only keep an old implementation under another name.
std::vector<Hook> hooksOf(Program& program, std::span<const MethodChange> changes, const Swizzle::Installer& by,
                          Swizzle::When when);

} // namespace catscan
