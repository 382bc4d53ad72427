#include "cli/arguments.h"

#include "cli/command.h"
#include "input/slices.h"
#include "support/format.h"

#include <CLI/CLI.hpp>

#include <filesystem>
#include <ranges>

namespace catscan {
namespace {

constexpr const char* kFooter =
    R"(An INPUT is a Mach-O file, a static library, a bundle (.app, .appex, .framework, .xctest), an
.xcframework, an .xcarchive, an .ipa, a zip of any of these, or a folder.

Examples:
  catscan Demo.app                              the overview
  catscan order Demo.app --class NSString       the method lists, in the order searched
  catscan why Demo.app '-[NSString trimmed]'    which implementation runs, and why
  catscan check Demo.ipa --baseline ok.json     fail a build on new findings
  catscan COMMAND --help                        a command's options

)";

std::vector<std::string> formatsOf(const Command& command) {
    return CLI::detail::split(std::string(command.formats), ' ');
}

std::vector<std::string> ruleNames() {
    const auto names = rules() | std::views::transform(&Rule::name);
    return {names.begin(), names.end()};
}

/// Defines a command's options, and lists them for the man page and the completions.
class OptionList {
public:
    OptionList(CLI::App& inApp, const Command& inCommand, Arguments& inArguments)
        : help{inCommand.name, inCommand.operands, inCommand.description, inCommand.examples}, app(inApp),
          command(inCommand), arguments(inArguments), options(inArguments.options) {
        addSliceOptions();
        addReplayOptions();
        addResultOptions();
    }

    CommandHelp help;

private:
    template <typename Target>
    CLI::Option* add(const std::string& names, Target& target, const char* value, const std::string& description,
                     std::vector<std::string> choices = {}) {
        help.options.push_back({CLI::detail::split(names, ','), value, description, std::move(choices)});
        // A repeatable option takes one value each time, so that it does not swallow the inputs after it.
        return app.add_option(names, target, description)->type_name(value)->allow_extra_args(false);
    }

    void addFlag(const std::string& name, bool& target, const std::string& description) {
        help.options.push_back({{name}, "", description});
        app.add_flag(name, target, description);
    }

    [[nodiscard]] bool takes(Takes part) const { return (command.takes & part) != 0; }

    void addSliceOptions() {
        const bool isIndex = command.takes == NeedsOutput;
        std::vector<std::string> archs(knownArchs().begin(), knownArchs().end());
        archs.emplace_back("all");

        app.add_option("operands", arguments.inputs, command.operands)->required()->type_name("");
        arguments.format = formatsOf(command).front();
        add("--format", arguments.format, "NAME", joined(formatsOf(command)) + "; the first is the default",
            formatsOf(command));
        add("-o,--output", arguments.output, "FILE", "Write there, atomically")->required(takes(NeedsOutput));
        add("--arch", options.arch, "NAME",
            takes(Gate) || isIndex ? "lipo's name for a slice. Default: all"
                                   : "lipo's name for a slice, or all. Default: one, arm64 first",
            archs);
        if (!isIndex) {
            add("--platform", options.platform, "NAME",
                takes(Gate) ? "Which library of an xcframework. Default: all"
                            : "Which library of an xcframework, or all. Default: a device's",
                {"all", "ios", "ios-simulator", "maccatalyst", "macos", "tvos", "tvos-simulator", "watchos",
                 "watchos-simulator", "visionos", "visionos-simulator"});
            add("--os", options.os, "NAME",
                takes(Replay)
                    ? "The release to replay, such as ios12 or macos11. Default: the newest that can run the slice"
                    : "Prefer this platform's library of an xcframework",
                {"ios12", "ios13", "ios15", "ios18", "ios26", "macos10.14", "macos11", "macos12", "macos15",
                 "macos26"});
        }
    }

    void addReplayOptions() {
        if (takes(Replay)) {
            add("--dlopen", options.dlopen, "PATH", "An image opened after launch; repeat it in order");
            add("--search-path", options.searchPaths, "DIR",
                "Another place to find libraries, such as the host app of a lone extension");
            add("--system", arguments.systems, "PATH",
                command.name == std::string_view("diff")
                    ? "A system root, shared cache or index, or host. Given twice, OLD runs on the first and NEW on "
                      "the second"
                    : "A system root, a dyld shared cache, an index of either, or host for this Mac's");
        }
        if (takes(Gate)) {
            add("--provided", options.provided, "GLOB",
                "A library that the environment supplies, such as XCTest, which an app may lack");
        }
        if (takes(Origins)) {
            add("--dsym", options.dsyms, "PATH",
                "A dSYM, to name merged categories and give lines. One beside the input is found by itself");
            add("--link-map", options.linkMaps, "FILE",
                command.name == std::string_view("diff")
                    ? "The linker's map. Of two binaries, OLD takes the first half of those given and NEW the rest"
                    : "The linker's map, to name merged categories and their libraries");
        }
    }

    void addResultOptions() {
        if (takes(Filters)) {
            add("--class", arguments.check.filter.classes, "GLOB", "Show only these classes");
            add("--selector", arguments.check.filter.selectors, "GLOB",
                command.name == std::string_view("why") ? "Answer this selector for every class"
                                                        : "Show only these selectors");
            add("--image", arguments.check.filter.images, "GLOB", "Show only these images");
        }
        if (takes(AllClasses))
            addFlag("--all-classes", arguments.allClasses, "Show classes that have no category too");
        if (takes(Verbose))
            addFlag("--verbose", arguments.verbose, "List one by one what is otherwise summed up");
        if (takes(LinkedFrom))
            add("--linked-from", arguments.linkedFrom, "LIB",
                "A static library whose categories must all be in the product");
        if (takes(Rules)) {
            add("--enable", arguments.check.enable, "RULE", "Turn on hides-inherited-method or unprefixed-selector",
                ruleNames())
                ->delimiter(',');
            add("--disable", arguments.check.disable, "RULE", "Turn off a rule", ruleNames())->delimiter(',');
            add("--baseline", arguments.baseline, "FILE", "Report only findings that this file does not accept");
        }
        if (takes(FailOn)) {
            add("--write-baseline", arguments.writeBaseline, "FILE",
                "Accept today's findings, keeping the reasons already in the file");
            const std::vector<std::string> levels{"note", "warning", "error", "never"};
            add("--fail-on", arguments.failOn, "LEVEL",
                "Exit 1 from this severity up: note, warning (the default), error or never", levels);
        }
    }

    CLI::App& app;
    const Command& command;
    Arguments& arguments;
    Options& options;
};

std::string generate(std::string_view what) {
    std::vector<CommandHelp> help;
    for (const Command& command : commands()) {
        CLI::App app;
        Arguments unused;
        help.push_back(OptionList(app, command, unused).help);
    }
    if (what != "man" && what != "bash" && what != "zsh")
        throw Error("--generate takes man, bash or zsh");
    return what == "man" ? manPage(help) : what == "bash" ? bashCompletion(help) : zshCompletion(help);
}

std::string mainHelp() {
    std::string text = "catscan says which Objective-C category method runs, from compiled Mach-O files.\n\n"
                       "Usage: catscan [COMMAND] INPUT... [OPTIONS]\n\nCommands:\n";
    for (const Command& command : commands())
        text += fmt::format("  {:<12}{}\n", command.name, command.description);
    return text +
           "\nOptions:\n  -h, --help\n  --version\n  --generate man|bash|zsh   Print the man page or a shell's "
           "completions\n\n" +
           kFooter + std::string(kExitCodes) + '\n';
}

/// Takes out the messages, which start with a dash and so would be read as options, and accepts lipo's `-arch`.
void takeMessages(std::vector<std::string>& words, bool takesMessages, Arguments& arguments) {
    std::erase_if(words, [&](const std::string& word) {
        if (!word.starts_with("-[") && !word.starts_with("+["))
            return false;
        const std::vector<Message> inCrashLine = Message::findUnrecognized(word);
        const auto message = inCrashLine.empty() ? Message::parse(word) : inCrashLine.front();
        if (!takesMessages)
            throw Error(fmt::format("{} is a message, which only `catscan why` takes", word));
        if (!message)
            throw Error(fmt::format(
                "{} is not a message; write it in quotes, as '-[Class selector]' or '+[Class selector]'", word));
        arguments.messages.push_back(*message);
        return true;
    });
    std::ranges::replace(words, "-arch", "--arch");
    for (std::size_t index = 0; index + 1 < words.size(); ++index)
        if (words[index] == "--selector" && words[index + 1].starts_with('-') && !words[index + 1].starts_with("--")) {
            words[index] += '=' + words[index + 1];
            words.erase(words.begin() + static_cast<std::ptrdiff_t>(index) + 1);
        }
}

void validate(const Command& command, Arguments& arguments) {
    if (std::ranges::count(formatsOf(command), arguments.format) == 0)
        throw Error(fmt::format("`{}` has no format {}; it has {}", command.name, arguments.format,
                                joined(formatsOf(command))));
    Options& options = arguments.options;
    if (arguments.systems.size() > (command.name == std::string_view("diff") ? 2U : 1U))
        throw Error("--system is given once, or twice to `diff`");
    if (!arguments.systems.empty())
        options.system = arguments.systems.front();
    if ((command.takes & Gate) != 0) {
        options.opensEmbedded = options.requiresEmbedded = true;
        if (options.arch.empty())
            options.arch = "all";
        if (options.platform.empty() && options.system.empty()) // A system is of one platform.
            options.platform = "all";
    }
    if (command.prepare != nullptr)
        command.prepare(arguments);
    arguments.check.validate();
}

} // namespace

Arguments parseArguments(std::vector<std::string> words) {
    Arguments arguments;
    if (words.empty())
        throw Error("no input given; `catscan --help` has examples");
    if (words.front() == "help" && words.size() == 2)
        words = {words.back(), "--help"};
    const std::string& first = words.front();
    if (first == "--help" || first == "-h" || first == "help")
        return {.reply = mainHelp()};
    if (first == "--version")
        return {.reply = "catscan " CATSCAN_VERSION "\n"};
    if (first == "--generate")
        return {.reply = generate(words.size() == 2 ? words.back() : "")};

    // Options may come before the command. Only its own are defined, since defining them all slows every start.
    std::size_t at = 0;
    while (at + 1 < words.size() && words[at].starts_with('-') && words[at] != "-")
        at += words[at].find('=') != std::string::npos || words[at] == "--all-classes" || words[at] == "--verbose" ? 1
                                                                                                                   : 2;
    const auto named = at < words.size() ? std::ranges::find(commands(), words[at], &Command::name) : commands().end();
    const Command* command = named != commands().end() ? &*named : &commands().front();
    if (named != commands().end())
        words.erase(words.begin() + static_cast<std::ptrdiff_t>(at));
    else if (std::error_code ignored; at == 0 && words.size() > 1 && first.find_first_of("./") == std::string::npos &&
                                      !std::filesystem::exists(first, ignored))
        throw Error(fmt::format("{} is neither a command nor a file; `catscan --help` lists the commands", first));
    arguments.command = command;
    takeMessages(words, command->name == std::string_view("why") || command->name == std::string_view("uses"),
                 arguments);

    CLI::App app(command->description, fmt::format("catscan {}", command->name));
    const OptionList options(app, *command, arguments);
    try {
        std::ranges::reverse(words);
        app.parse(words);
    } catch (const CLI::CallForHelp&) {
        app.footer(fmt::format("Examples:\n{}\n\n{}", command->examples, kExitCodes));
        std::string text = app.help();
        if (const std::size_t usage = text.find("operands..."); usage != std::string::npos)
            text.replace(usage, 11, command->operands);
        return {.reply = text};
    } catch (const CLI::RequiredError&) {
        throw Error(fmt::format("usage: catscan {} {}", command->name, command->operands));
    } catch (const CLI::ParseError& error) {
        throw Error(fmt::format("{}; see `catscan {} --help`", error.what(), command->name));
    }
    validate(*command, arguments);
    return arguments;
}

} // namespace catscan
