#include "cli/command.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace catscan {
namespace {

int showUses(Job& job) {
    const auto usesIn = [&](const Process& process) {
        return selectUses(process.uses(job.arguments.selectors), job.arguments.check.filter);
    };
    if (job.isFormat("json"))
        job.writeJsonOfEachProcess(
            [&](Json& json, const Process& process) { writeUsesJson(job.report(), json, usesIn(process)); });
    else
        job.writeTextOfEachProcess(
            [&](const Process& process) { writeUsesText(job.report(), process, usesIn(process)); });
    return kNothingToReport;
}

/// A rejection letter lists selectors in a sentence, with commas between them and sometimes quotes around them.
void addSelectors(llvm::StringRef text, std::vector<std::string>& selectors) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(text, words, ", \t\r\n\"'`;");
    for (llvm::StringRef word : words)
        if (word = word.ltrim("-+").rtrim('.'); !word.empty())
            selectors.push_back(word.str());
}

/// The inputs are the first operand, and those after it that are paths.
void prepare(Arguments& arguments) {
    std::vector<std::string>& operands = arguments.inputs;
    const auto firstSelector = std::find_if(operands.begin() + 1, operands.end(), [](const std::string& operand) {
        std::error_code ignored;
        return operand.find('/') == std::string::npos &&
               !(operand.find('.') != std::string::npos && std::filesystem::exists(operand, ignored));
    });
    std::for_each(firstSelector, operands.end(),
                  [&](const std::string& operand) { addSelectors(operand, arguments.selectors); });
    operands.erase(firstSelector, operands.end());
    for (const Message& message : std::exchange(arguments.messages, {}))
        arguments.selectors.push_back(message.selector);
    for (const std::string& pattern : std::exchange(arguments.check.filter.selectors, {}))
        addSelectors(pattern, arguments.selectors);
    if (arguments.selectors.empty())
        throw Error("`uses` needs a selector after its inputs, such as 'setFrame:' or '_set*'");
    arguments.options.opensEmbedded = true;
}

} // namespace

Command usesCommand() {
    return {.name = "uses",
            .operands = "INPUT... SELECTOR...",
            .description = "Who implements a selector, and who sends or names it",
            .formats = "text json",
            .takes = Analysis,
            .examples = "catscan uses Demo.app trimmed 'set*:'\n"
                        "catscan uses App.ipa '_setSpan:, _allWindows' --link-map App.map",
            .run = showUses,
            .prepare = prepare};
}

} // namespace catscan
