#pragma once

#include <catscan/check.h>

namespace catscan {

/// The command line, parsed.
struct Arguments {
    const struct Command* command = nullptr;
    std::vector<std::string> inputs;
    std::vector<Message> messages;
    std::vector<std::string> selectors;
    std::vector<std::string> systems;
    std::string format = "text";
    std::string output;
    Options options;
    CheckOptions check; ///< Its filter is every command's.
    bool allClasses = false;
    bool verbose = false;
    std::string failOn = "warning";
    std::string baseline;
    std::string writeBaseline;
    std::vector<std::string> linkedFrom;
    /// Help, a version, a man page or completions: print it and do nothing else.
    std::optional<std::string> reply;
};

/// Throws Error for bad usage.
Arguments parseArguments(std::vector<std::string> words);

/// What the man page and the completions are made from.
struct CommandHelp {
    struct Option {
        std::vector<std::string> names;
        std::string value; ///< "FILE"; empty for a flag.
        std::string description;
        std::vector<std::string> choices;
    };
    std::string name;
    std::string operands;
    std::string description;
    std::string examples;
    std::vector<Option> options;
};

std::string manPage(const std::vector<CommandHelp>& commands);
std::string bashCompletion(const std::vector<CommandHelp>& commands);
std::string zshCompletion(const std::vector<CommandHelp>& commands);

inline constexpr std::string_view kExitCodes =
    "Exit codes: 0, done. 1, check has findings, diff has changes in behaviour, or why knows that nothing\n"
    "implements the message. 2, bad usage, or an image could not be read in full.";

} // namespace catscan
