// The man page and the shell completions.
#include "cli/arguments.h"
#include "support/format.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace catscan {
namespace {

std::string roff(std::string_view text) {
    std::string escaped;
    for (const char letter : text)
        escaped += letter == '-' ? "\\-" : letter == '\'' ? "\\(aq" : std::string(1, letter);
    return escaped;
}

auto namesOf(const std::vector<CommandHelp>& commands) {
    return commands | std::views::transform(&CommandHelp::name);
}

} // namespace

std::string manPage(const std::vector<CommandHelp>& commands) {
    std::string page = ".TH CATSCAN 1 \"\" \"catscan " CATSCAN_VERSION "\"\n"
                       ".SH NAME\ncatscan \\- say which Objective\\-C category method runs, from Mach\\-O files\n"
                       ".SH SYNOPSIS\n.B catscan\n[COMMAND] INPUT... [OPTIONS]\n.SH COMMANDS\n";
    for (const CommandHelp& command : commands) {
        std::vector<std::string> names;
        names.reserve(command.options.size());
        for (const CommandHelp::Option& option : command.options)
            names.push_back(option.names.front());
        page +=
            fmt::format(".SS {} {}\n{}.\n.PP\nOptions: {}\n.PP\n.EX\n{}\n.EE\n", roff(command.name),
                        roff(command.operands), roff(command.description), roff(joined(names)), roff(command.examples));
    }
    page += ".SH OPTIONS\n";
    std::set<std::string> described{"--format"};
    page += ".TP\n.B \\-\\-format NAME\ntext and json for all; csv for tables; xcode and sarif for check and diff; "
            "markdown for check, diff and swizzles\n";
    for (const CommandHelp& command : commands)
        for (const CommandHelp::Option& option : command.options)
            if (described.insert(option.names.front()).second)
                page += fmt::format(".TP\n.B {} {}\n{}\n", roff(joined(option.names)), option.value,
                                    roff(option.description));
    page += ".SH RULES\n";
    for (const Rule& rule : rules())
        page += fmt::format(".TP\n.B {}\n{}\n", roff(rule.name), roff(fmt::format("{} {}", rule.summary, rule.advice)));
    return page + fmt::format(".SH EXIT STATUS\n{}\n", kExitCodes);
}

std::string bashCompletion(const std::vector<CommandHelp>& commands) {
    std::string script =
        "_catscan() {\n    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words=\n"
        "    case ${COMP_WORDS[1]}:$previous in\n";
    for (const CommandHelp& command : commands) {
        std::vector<std::string> names{"--help"};
        for (const CommandHelp::Option& option : command.options) {
            llvm::append_range(names, option.names);
            if (!option.choices.empty())
                script += fmt::format("    {}:{}) words='{}' ;;\n", command.name, option.names.front(),
                                      joined(option.choices, " "));
        }
        script += fmt::format("    {}:*) [[ $word == -* ]] && words='{}' ;;\n", command.name, joined(names, " "));
    }
    return script +
           fmt::format(
               "    *) ((COMP_CWORD == 1)) && words='{} --help --version' ;;\n    esac\n"
               "    COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}}\ncomplete -o default -F _catscan catscan\n",
               joined(namesOf(commands), " "));
}

std::string zshCompletion(const std::vector<CommandHelp>& commands) {
    std::string script = fmt::format(
        "#compdef catscan\n\nif ((CURRENT == 2)); then\n    _alternative 'commands:command:({})' 'files:input:_files'\n"
        "    return\nfi\ncase $words[2] in\n",
        joined(namesOf(commands), " "));
    for (const CommandHelp& command : commands) {
        script += fmt::format("{})\n    _arguments", command.name);
        for (const CommandHelp::Option& option : command.options)
            for (const std::string& name : option.names) {
                const std::string action =
                    option.choices.empty() ? "_files" : fmt::format("({})", joined(option.choices, " "));
                script +=
                    " \\\n        " +
                    shellQuoted(fmt::format("*{}[{}]{}", name, option.description,
                                            option.value.empty() ? "" : fmt::format(":{}:{}", option.value, action)));
            }
        script += " \\\n        '*:input:_files' ;;\n";
    }
    return script + "*) _files ;;\nesac\n";
}

} // namespace catscan
