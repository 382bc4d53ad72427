#include "cli/arguments.h"

#include "input/slices.h"
#include "support/format.h"

#include <CLI/CLI.hpp>

#include <filesystem>
#include <ranges>

namespace catscan {
namespace {

enum Takes : std::uint16_t {
    Replay = 1, ///< The options that shape a process.
    Origins = 2,
    Filters = 4,
    AllClasses = 8,
    Rules = 16,
    Gate = 32,
    AllArchs = 64, ///< By default.
    NeedsOutput = 128,
    Analysis = Replay | Origins | Filters,
};

struct Command {
    const char* name;
    const char* operands;
    const char* description;
    std::string_view formats;
    unsigned takes;
    const char* examples;
};

constexpr std::array<Command, 11> kCommands{{
    {"overview", "INPUT...", "Images, counts and the worst findings on one screen; the default command", "text json",
     Analysis | Rules, "catscan Demo.app"},
    {"categories", "INPUT...", "Each category_t, field by field, in __objc_catlist order", "text json csv",
     Origins | Filters,
     "catscan categories Demo.ipa --class 'NS*'\ncatscan categories libKit.a --arch all --format csv -o "
     "categories.csv"},
    {"classes", "INPUT...", "Each class as stored, in __objc_classlist order", "text json csv", Origins | Filters,
     "catscan classes Kit.framework --class 'Kit.*' --format json"},
    {"order", "INPUT...", "Each class's lists after attachCategories, with winners and shadowed entries",
     "text json csv", Analysis | AllClasses,
     "catscan order Demo.app --class NSString\ncatscan order Demo.app --os ios12 --selector 'trim*'"},
    {"why", "INPUT... MESSAGE...", "Which implementation a message runs, and why it beats each rival", "text json",
     Analysis, "catscan why Demo.app '-[NSString trimmed]' '+[Greeter make]'\ncatscan why Demo.app --selector trimmed"},
    {"load-order", "INPUT...", "Every +load and static initializer, in call order", "text json", Analysis,
     "catscan load-order Demo.app --image Kit"},
    {"check", "INPUT...", "Findings, for a build gate", "text json xcode sarif", Analysis | Rules | Gate | AllArchs,
     "catscan check Demo.app --write-baseline catscan-baseline.json\ncatscan check Demo.app --baseline "
     "catscan-baseline.json --format xcode"},
    {"snapshot", "INPUT... -o FILE", "A record of behaviour to commit, with no addresses or paths", "text json",
     Replay | Origins | AllArchs, "catscan snapshot Demo.app -o Demo.snapshot.json"},
    {"diff", "OLD NEW", "What changed in behaviour; each side is an input or a snapshot", "text json xcode sarif",
     Analysis | AllArchs,
     "catscan diff Demo.snapshot.json Demo.app\ncatscan diff old/Kit.framework new/Kit.framework --arch arm64"},
    {"index", "DIR -o FILE", "A compact table of one OS release's classes and methods, for --system", "text json",
     NeedsOutput, "catscan index RuntimeRoot -o ios18.index"},
    {"report", "INPUT... -o FILE", "One self-contained HTML page", "text json",
     Analysis | Rules | AllClasses | NeedsOutput, "catscan report Demo.app -o Demo.html"},
}};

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
CommandHelp define(CLI::App& app, const Command& command, Arguments& arguments) {
    CommandHelp help{command.name, command.operands, command.description, command.examples};
    const auto add = [&](const std::string& names, auto& target, const char* value, const std::string& description,
                         std::vector<std::string> choices = {}) {
        help.options.push_back({CLI::detail::split(names, ','), value, description, std::move(choices)});
        // A repeatable option takes one value each time, so that it does not swallow the inputs after it.
        return app.add_option(names, target, description)->type_name(value)->allow_extra_args(false);
    };
    const auto takes = [&](Takes part) { return (command.takes & part) != 0; };
    const bool isIndex = command.takes == NeedsOutput;
    Options& options = arguments.options;
    std::vector<std::string> archs(knownArchs().begin(), knownArchs().end());
    archs.emplace_back("all");

    app.add_option("operands", arguments.inputs, command.operands)->required()->type_name("");
    arguments.format = formatsOf(command).front();
    add("--format", arguments.format, "NAME", joined(formatsOf(command)) + "; the first is the default",
        formatsOf(command));
    add("-o,--output", arguments.output, "FILE", "Write there, atomically")->required(takes(NeedsOutput));
    add("--arch", options.arch, "NAME",
        takes(AllArchs) || isIndex ? "lipo's name for a slice. Default: all"
                                   : "lipo's name for a slice, or all. Default: one, arm64 first",
        archs);
    if (!isIndex) {
        add("--platform", options.platform, "NAME", "Which library of an xcframework. Default: a device's",
            {"ios", "ios-simulator", "maccatalyst", "macos", "tvos", "tvos-simulator", "watchos", "watchos-simulator",
             "visionos", "visionos-simulator"});
        add("--os", options.os, "NAME",
            takes(Replay)
                ? "The release to replay, such as ios12 or macos11. Default: the newest that can run the slice"
                : "Prefer this platform's library of an xcframework",
            {"ios12", "ios13", "ios15", "ios18", "ios26", "macos10.14", "macos11", "macos12", "macos15", "macos26"});
    }
    if (takes(Replay)) {
        add("--dlopen", options.dlopen, "PATH", "An image opened after launch; repeat it in order");
        add("--search-path", options.searchPaths, "DIR",
            "Another place to find libraries, such as the host app of a lone extension");
        add("--system", options.system, "PATH", "A system root, or an index of one");
    }
    if (takes(Origins)) {
        add("--dsym", options.dsyms, "PATH",
            "A dSYM, to name merged categories and give lines. One beside the input is found by itself");
        add("--link-map", options.linkMaps, "FILE",
            command.name == std::string_view("diff")
                ? "The linker's map. Of two binaries, OLD takes the first half of those given and NEW the rest"
                : "The linker's map, to name merged categories and their libraries");
    }
    if (takes(Filters)) {
        add("--class", arguments.check.filter.classes, "GLOB", "Show only these classes");
        add("--selector", arguments.check.filter.selectors, "GLOB",
            command.name == std::string_view("why") ? "Answer this selector for every class"
                                                    : "Show only these selectors");
        add("--image", arguments.check.filter.images, "GLOB", "Show only these images");
    }
    if (takes(AllClasses)) {
        help.options.push_back({{"--all-classes"}, "", "Show classes that have no category too"});
        app.add_flag("--all-classes", arguments.allClasses, help.options.back().description);
    }
    if (takes(Rules)) {
        add("--enable", arguments.check.enable, "RULE", "Turn on hides-inherited-method or unprefixed-selector",
            ruleNames())
            ->delimiter(',');
        add("--disable", arguments.check.disable, "RULE", "Turn off a rule", ruleNames())->delimiter(',');
        add("--linked-from", arguments.linkedFrom, "LIB",
            "A static library whose categories must all be in the product");
        add("--baseline", arguments.baseline, "FILE", "Report only findings that this file does not accept");
    }
    if (takes(Gate)) {
        add("--write-baseline", arguments.writeBaseline, "FILE",
            "Accept today's findings, keeping the reasons already in the file");
        const std::vector<std::string> levels{"note", "warning", "error", "never"};
        add("--fail-on", arguments.failOn, "LEVEL",
            "Exit 1 from this severity up: note, warning (the default), error or never", levels);
    }
    return help;
}

std::string generate(std::string_view what) {
    std::vector<CommandHelp> commands;
    for (const Command& command : kCommands) {
        CLI::App app;
        Arguments unused;
        commands.push_back(define(app, command, unused));
    }
    if (what != "man" && what != "bash" && what != "zsh")
        throw Error("--generate takes man, bash or zsh");
    return what == "man" ? manPage(commands) : what == "bash" ? bashCompletion(commands) : zshCompletion(commands);
}

std::string mainHelp() {
    std::string text = "catscan says which Objective-C category method runs, from compiled Mach-O files.\n\n"
                       "Usage: catscan [COMMAND] INPUT... [OPTIONS]\n\nCommands:\n";
    for (const Command& command : kCommands)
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
        const auto message = Message::parse(word);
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
    if (arguments.failOn == "none")
        arguments.failOn = "never";
    if (arguments.failOn != "note" && arguments.failOn != "warning" && arguments.failOn != "error" &&
        arguments.failOn != "never")
        throw Error("--fail-on takes note, warning, error or never");
    if (arguments.command == "why" && arguments.messages.empty() && arguments.check.filter.selectors.empty())
        throw Error("`why` needs a message, such as '-[NSString trimmed]', or --selector NAME");
    if (arguments.command == "diff" && arguments.inputs.size() != 2)
        throw Error("`diff` takes two operands, OLD and NEW");
    if (!arguments.output.empty() && arguments.output == arguments.writeBaseline)
        throw Error("-o and --write-baseline name the same file");
    if (arguments.command == "index" && arguments.inputs.size() != 1)
        throw Error("`index` takes one folder");
    if ((command.takes & AllArchs) != 0 && arguments.options.arch.empty())
        arguments.options.arch = "all";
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
    while (at + 1 < words.size() && words[at].starts_with('-'))
        at += words[at].find('=') != std::string::npos || words[at] == "--all-classes" ? 1 : 2;
    const Command* command =
        at < words.size() ? std::ranges::find(kCommands, words[at], &Command::name) : kCommands.end();
    if (command != kCommands.end())
        words.erase(words.begin() + static_cast<std::ptrdiff_t>(at));
    else if (std::error_code ignored; at == 0 && words.size() > 1 && first.find_first_of("./") == std::string::npos &&
                                      !std::filesystem::exists(first, ignored))
        throw Error(fmt::format("{} is neither a command nor a file; `catscan --help` lists the commands", first));
    else
        command = &kCommands.front();
    arguments.command = command->name;
    takeMessages(words, arguments.command == "why", arguments);

    CLI::App app(command->description, fmt::format("catscan {}", command->name));
    define(app, *command, arguments);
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
