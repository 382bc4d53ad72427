#pragma once

#include "launch/machine.h"

namespace catscan {

/// objc_msgSend, which returns whether the path goes on. `start` is where a message to super is looked up.
bool sendMessage(const Invocation& call, std::optional<Receiver> start = std::nullopt);

/// The same, for a function that stands for a message, as objc_alloc does.
bool sendMessage(const Invocation& call, Value receiver, std::string_view selector);

/// To the class that is the first argument.
bool sendAllocAndInit(const Invocation& call);

} // namespace catscan
