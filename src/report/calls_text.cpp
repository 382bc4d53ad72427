// `why` and `load-order`.
#include "report/process_text.h"
#include "report/report.h"
#include "support/format.h"

#include <algorithm>

namespace catscan {
namespace {

void writeEntry(Text& text, const MethodEntry& entry) {
    text << entry.name() << " in " << entry.image->info().name;
    if (const std::string place = entry.image->sourceOf(*entry.owner, entry.method).text(); !place.empty())
        text << " (" << place << ")";
}

void writeOutcome(Text& text, const Answer& answer) {
    text << Style::Bold << answer.message.text() << Style::Plain;
    if (answer.winner) {
        writeEntry(text << " runs " << Style::Good, *answer.winner);
        text << Style::Plain << (answer.winner->method.origin == Origin::Unknown ? ", of unknown origin" : "");
    } else if (answer.runtimeInitializeOf != nullptr) {
        (text << " runs the empty +initialize that the runtime gives to ").name(answer.runtimeInitializeOf->name);
    } else if (answer.certain) {
        text << " is " << Style::Bad << "not implemented" << Style::Plain;
    } else {
        text << " is " << Style::Warning << "unknown" << Style::Plain << ": no image that was read implements it there";
    }
    text.endLine();
}

void writeAnswer(Text& text, const Answer& answer) {
    writeOutcome(text, answer);
    if (answer.path.size() > 1) {
        text << "  " << Style::Dim << "lookup:";
        for (const Answer::Step& step : answer.path) {
            (text << (&step == &answer.path.front() ? " " : ", then ")).name(step.cls->name);
            if (step.side != answer.message.side)
                text << "'s instance methods";
        }
        (text << Style::Plain).endLine();
    }
    for (const Rival& rival : answer.rivals) {
        writeEntry(text << (rival.reason.kind == Reason::Kind::Subclass ? "  overrides " : "  beats "), rival.entry);
        (text << ": " << rival.reason.text).endLine();
    }
    if (answer.mayInherit) {
        writeEntry(text << "  may inherit ", *answer.mayInherit);
        text.endLine();
    }
    for (const Call* call : answer.swizzlers)
        (text << "  " << Style::Warning << "may be swizzled" << Style::Plain << " by " << call->name() << " in "
              << call->image->info().name)
            .endLine();
}

void writeCall(Text& text, const Call& call, std::size_t number) {
    (text << "  " << number).tab(7) << call.name();
    if (call.load && call.load->method.category != call.load->owner->categoryName &&
        call.load->method.origin != Origin::Unknown)
        text << "  merged into " << implementationName(call.load->owner->className, call.load->owner->categoryName);
    if (!call.load && !call.initializer.name.empty())
        text << Style::Dim << "  initializer" << Style::Plain;
    if (const std::string place = call.load ? call.image->sourceOf(*call.load->owner, call.load->method).text() : "";
        !place.empty())
        text << "  " << Style::Dim << place << Style::Plain;
    if (call.swizzling.verdict == Swizzling::Verdict::Yes)
        text << "  " << Style::Warning << "swizzles" << Style::Plain << (call.swizzling.selectors.empty() ? "" : " ")
             << joined(call.swizzling.selectors);
    text.endLine();
}

} // namespace

void writeWhyText(const Report& report, Processes processes, Answers answers) {
    Text text(report.out, report.colour);
    for (std::size_t index = 0; index < processes.size(); ++index) {
        if (index > 0)
            text.endLine();
        writeHeading(text, *processes[index]);
        text.endLine();
        const std::vector<Answer>& own = answers[index];
        if (own.empty())
            (text << "No class that was read is known to respond.").endLine();
        report.out.writeEach(own.size(), [&](std::size_t position, Buffer& buffer) {
            Text item(buffer, report.colour);
            writeAnswer(item, own[position]);
            for (const std::string& caveat : own[position].caveats)
                (item << "  " << Style::Dim << "note: " << caveat << Style::Plain).endLine();
        });
    }
}

void writeLoadOrderText(const Report& report, Processes processes) {
    Text text(report.out, report.colour);
    for (const auto& process : processes) {
        if (process != processes.front())
            text.endLine();
        writeHeading(text, *process);
        const std::vector<const Call*> calls = selectCalls(*process, report.filter);
        if (calls.empty())
            (text << (report.filter.isEmpty() ? "  no +load or static initializer in the images read"
                                              : "  no call matches the filters"))
                .endLine();
        report.out.writeEach(calls.size(), [&](std::size_t index, Buffer& buffer) {
            Text item(buffer, report.colour);
            const Call& call = *calls[index];
            if (index == 0 || calls[index - 1]->image != call.image)
                (item.endLine() << Style::Bold << call.image->info().name << Style::Plain).endLine();
            writeCall(item, call, static_cast<std::size_t>(&call - process->loadOrder().data()) + 1);
        });
        const auto unknown = static_cast<std::size_t>(std::ranges::count_if(
            calls, [](const Call* call) { return call->swizzling.verdict == Swizzling::Verdict::Unknown; }));
        if (unknown > 0)
            (text.endLine() << Style::Dim << "Whether " << unknown
                            << " of these swizzle is unknown: their code was not followed." << Style::Plain)
                .endLine();
    }
}

} // namespace catscan
