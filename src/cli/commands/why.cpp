#include "cli/command.h"
#include "cli/linked_from.h"
#include "input/file_contents.h"
#include "input/slices.h"
#include "support/format.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace catscan {
namespace {

/// The members of the `--linked-from` libraries that implement a message which the app does not.
void addLeftOutMembers(Answer& answer, std::span<const ImagePtr> members) {
    for (const ImagePtr& member : members)
        for (const Category& category : member->categories())
            for (const Method& method : member->methods(category, answer.message.side).entries) {
                const auto isOnPath = [&](const Answer::Step& step) { return step.cls->name == category.className; };
                const MethodEntry entry{{member.get(), &category}, answer.message.side, method};
                if (method.selector == answer.message.selector &&
                    (answer.path.empty() || std::ranges::any_of(answer.path, isOnPath)) &&
                    std::ranges::count(answer.leftOut, entry.name(), &MethodEntry::name) == 0)
                    answer.leftOut.push_back(entry);
            }
}

int explain(Job& job) {
    const std::vector<Message>& messages = job.arguments.messages;
    std::set<std::string> implemented;
    std::set<std::string> certainlyNot;
    bool anyAnswer = false;
    bool isAllRead = true;
    const auto answersOf = [&](const Process& process) {
        const Filter& filter = job.arguments.check.filter;
        std::vector<Answer> answers = naming(process.name(), [&] {
            return messages.empty() ? process.whyEveryClass(filter) : process.why(messages, filter);
        });
        anyAnswer |= !answers.empty();
        if (messages.empty()) {
            isAllRead &= std::ranges::all_of(process.classes(), &RuntimeClass::chainIsRead);
            return answers;
        }
        for (Answer& answer : answers) {
            if (answer.isImplemented() || !answer.afterLaunch.chain.empty()) {
                implemented.insert(answer.message.text());
                continue;
            }
            addLeftOutMembers(answer, openLinkedLibraries(job, {&process}));
            if (answer.certain)
                certainlyNot.insert(answer.message.text());
        }
        return answers;
    };
    if (job.isFormat("json"))
        job.writeJsonOfEachProcess(
            [&](Json& json, const Process& process) { writeWhyJson(job.report(), json, answersOf(process)); });
    else
        job.writeTextOfEachProcess(
            [&](const Process& process) { writeWhyText(job.report(), process, answersOf(process)); });

    const bool isNowhere =
        messages.empty() ? !anyAnswer && isAllRead : !std::ranges::includes(implemented, certainlyNot);
    return isNowhere ? kSomethingToReport : kNothingToReport;
}

/// Empty unless the operand is a crash line, or the path of a log that has one.
std::vector<Message> messagesIn(const std::string& operand) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(operand, ignored))
        return Message::findUnrecognized(operand);
    const FileContents head = mapFile(operand);
    if (mayHoldCode(head.bytes.view()) || isZip(head.bytes.view()))
        return {};
    const FileContents log = readTextFile(operand);
    std::vector<Message> messages = Message::findUnrecognized(log.bytes.view());
    const llvm::StringRef name = operand;
    if (messages.empty() &&
        (name.ends_with(".crash") || name.ends_with(".ips") || name.ends_with(".log") || name.ends_with(".txt")))
        throw Error(operand,
                    "has no line about an unrecognized selector; give the message itself, as '-[Class selector]'");
    return messages;
}

void prepare(Arguments& arguments) {
    std::erase_if(arguments.inputs, [&](const std::string& operand) {
        const std::vector<Message> found = messagesIn(operand);
        arguments.messages.insert(arguments.messages.end(), found.begin(), found.end());
        return !found.empty();
    });
    if (arguments.inputs.empty())
        throw Error("`why` needs an input, such as the app that crashed");
    if (arguments.messages.empty() && arguments.check.filter.selectors.empty())
        throw Error("`why` needs a message, such as '-[NSString trimmed]', a crash line or log, or --selector NAME");
}

} // namespace

Command whyCommand() {
    return {.name = "why",
            .operands = "INPUT... MESSAGE...",
            .description =
                "Which implementation a message runs, why it beats each rival, and what swizzling does to it",
            .formats = "text json",
            .takes = Analysis | LinkedFrom,
            .examples = "catscan why Demo.app '-[NSString trimmed]' '+[Greeter make]'\n"
                        "catscan why Demo.app --selector trimmed\n"
                        "catscan why App.app crash.log --linked-from libKit.a",
            .run = explain,
            .prepare = prepare};
}

} // namespace catscan
