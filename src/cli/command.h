// What a file in commands/ defines. commands.cpp lists them.
#pragma once

#include "cli/job.h"

#include <span>

namespace catscan {

/// The groups of options that a command takes.
enum Takes : std::uint16_t {
    Replay = 1, ///< Those that shape a process.
    Origins = 2,
    Filters = 4,
    AllClasses = 8,
    Rules = 16,
    FailOn = 32,
    /// It takes every architecture and platform by default, and needs all of an app to be there.
    Gate = 64,
    NeedsOutput = 128,
    LinkedFrom = 256,
    Verbose = 512,
    Analysis = Replay | Origins | Filters,
};

inline constexpr int kNothingToReport = 0;
inline constexpr int kSomethingToReport = 1;

struct Command {
    const char* name;
    const char* operands;
    const char* description;
    std::string_view formats; ///< Between spaces, the default first.
    unsigned takes;
    const char* examples;
    /// Returns the exit code, for when all was readable.
    int (*run)(Job& job);
    /// Sorts out the operands that are not inputs, and throws Error for bad usage.
    void (*prepare)(Arguments& arguments) = nullptr;
};

/// The first is the default.
std::span<const Command> commands();

} // namespace catscan
