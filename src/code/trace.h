#pragma once

#include "code/code_map.h"

namespace catscan {

/// What a register is certain to hold.
struct Value {
    enum class Kind : std::uint8_t {
        Unknown,
        Constant, ///< `number`, which may be an address.
        Loaded,   ///< What memory holds at `number`.
        Import,   ///< The address of `import`.
    };
    Kind kind = Kind::Unknown;
    std::uint64_t number = 0;
    std::string_view import;

    bool operator==(const Value&) const = default;
};

/// A call or a tail jump.
struct CallSite {
    std::uint64_t address;
    Value target;
    std::array<Value, 4> arguments;
};

struct FunctionTrace {
    std::vector<CallSite> calls;
    /// Every address that the function forms or loads from.
    std::vector<Value> references;
    /// False if code could be entered where the trace did not see, so arguments are only likely.
    bool exact = true;
};

/// Follows constants through one function. A value survives a join only if every path brings it, and no loop's start.
FunctionTrace traceFunction(const CodeMap& code, std::uint64_t address);

} // namespace catscan
