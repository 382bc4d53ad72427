#pragma once

#include "support/string_map.h"

#include <catscan/process.h>

namespace catscan {

/// The selectors that the inputs refer to and that nothing is known to answer: no method, no declaration of Apple's or
/// of a protocol, no property, and no hook.
ViewSet unansweredSelectorsOf(const Process& process);

} // namespace catscan
