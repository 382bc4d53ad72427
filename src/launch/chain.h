#pragma once

#include "launch/hooks.h"
#include "launch/memory.h"

namespace catscan {

/// Follows one message through the implementations that pass it on. `helpers` are the selectors that swizzling has
/// parked implementations under.
AfterLaunch traceMessage(Program& program, Memory& memory, Receiver receiver, std::string_view selector,
                         const ViewSet& helpers);

/// Whether a hook calls the implementation that it replaced, or the system's. Nothing if that cannot be told.
std::optional<bool> callsOn(Program& program, Memory& memory, const Hook& hook);

} // namespace catscan
