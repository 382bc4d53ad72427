#pragma once

#include "launch/machine.h"

namespace catscan {

struct ModelledFunction {
    std::string_view names; ///< Without their underscores, between spaces.
    Model model;
};

/// What the machine knows of libSystem's functions, and of the C++ runtime's.
std::span<const ModelledFunction> libSystemFunctions();

} // namespace catscan
