#include "report/process_text.h"
#include "report/report.h"
#include "support/format.h"

namespace catscan {
namespace {

constexpr std::size_t kMostSenders = 5;

void writeEntry(Text& text, const MethodEntry& entry) {
    text << entry.name() << " in " << placeOf(*entry.image, entry.image->sourceOf(*entry.owner, entry.method));
}

void writeWinner(Text& text, const MethodEntry& winner) {
    // Without a symbol, the name is only that of the list.
    if (winner.method.origin == Origin::List && !winner.method.confirmed && winner.owner->isCategory() &&
        !winner.image->info().isSystem) {
        (text << "the method in the list ").name(*winner.owner) << " in " << winner.image->info().name;
        return;
    }
    writeEntry(text, winner);
    if (winner.method.origin == Origin::Unknown)
        text << ", of unknown origin";
}

void writeOutcome(Text& text, const Answer& answer) {
    text << Style::Bold << answer.message.text() << Style::Plain;
    const bool isSwizzled = answer.afterLaunch.isSwizzled;
    if (answer.winner) {
        writeWinner(text << (isSwizzled ? " finds, before any swizzle, " : " runs ")
                         << (isSwizzled ? Style::Plain : Style::Good),
                    *answer.winner);
        text << Style::Plain;
    } else if (answer.runtimeInitializeOf != nullptr) {
        (text << " runs the empty +initialize that the runtime gives to ").name(answer.runtimeInitializeOf->name);
    } else if (isSwizzled) {
        text << " is in no list that was read, but code installs it";
    } else if (answer.certain) {
        text << " is " << Style::Bad << "not implemented" << Style::Plain;
    } else {
        text << " is " << Style::Warning << "unknown" << Style::Plain << ": no image that was read implements it there";
    }
    text.endLine();
}

void writeLookup(Text& text, const Answer& answer) {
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
}

void writeChain(Text& text, const AfterLaunch& after) {
    const bool goesWrong = !after.chain.empty() && (after.ends == AfterLaunch::Ending::Recurses ||
                                                    after.ends == AfterLaunch::Ending::Unrecognized);
    if (!after.isSwizzled && !goesWrong)
        return;
    (text << "  after launch it goes through:").endLine();
    for (std::size_t index = 0; index < after.chain.size(); ++index) {
        const Imp& imp = after.chain[index];
        text << "    " << index + 1 << "  " << (index == 0 ? Style::Good : Style::Plain) << imp.name() << Style::Plain;
        if (!imp.imageName.empty())
            text << " in " << imp.imageName;
        (text << (imp.isAssumed ? ", if that exists" : "")).endLine();
    }
    if (after.ends == AfterLaunch::Ending::Recurses)
        (text << "    and then " << Style::Bad << "calls itself without end" << Style::Plain).endLine();
    else if (after.ends == AfterLaunch::Ending::Unrecognized)
        (text << "    and then sends " << after.unrecognized << ", an " << Style::Bad << "unrecognized selector"
              << Style::Plain)
            .endLine();
}

void writeHooks(Text& text, const Answer& answer) {
    for (const Swizzle* swizzle : answer.swizzles) {
        const bool isSure =
            swizzle->when == Swizzle::When::Launch && !swizzle->isConditional && !swizzle->className.empty();
        text << "  " << Style::Warning << (isSure ? "swizzled" : "may be swizzled") << Style::Plain << " by "
             << swizzle->by.name << " in " << placeOf(*swizzle->by.image, swizzle->by.source());
        if (swizzle->when == Swizzle::When::Later)
            text << ", when that is called";
        (text << (swizzle->className.empty() ? ", on a class that is chosen at run time" : "")).endLine();
    }
}

void writeLeads(Text& text, const Answer& answer) {
    for (const Sender& sender : answer.senders | std::views::take(kMostSenders))
        (text << "  sent by " << sender.functionName() << " in " << placeOf(*sender.image, sender.source())).endLine();
    if (answer.senders.size() > kMostSenders)
        (text << "  and by more, which `uses` lists").endLine();
    for (const MethodEntry& entry : answer.leftOut)
        (text << "  the linker left out " << entry.name() << " in " << entry.image->info().name
              << ": add -ObjC to the linker flags")
            .endLine();
    if (!answer.leftOut.empty())
        return;
    for (const MethodEntry& entry : answer.nearMisses) {
        writeEntry(text << "  did you mean ", entry);
        (text << "?").endLine();
    }
    if (!answer.senders.empty() && answer.nearMisses.empty())
        (text << "  fix: if a static library's category implements it, add -ObjC to the linker flags; --linked-from "
                 "LIB.a names the member")
            .endLine();
}

} // namespace

void writeWhyText(const Report& report, const Process& process, std::span<const Answer> answers) {
    Text text(report.out, report.colour);
    writeHeading(text, process);
    text.endLine();
    if (answers.empty())
        (text << "No class that was read is known to respond.").endLine();
    report.out.writeEach(answers.size(), [&](std::size_t position, Buffer& buffer) {
        Text item(buffer, report.colour);
        const Answer& answer = answers[position];
        writeOutcome(item, answer);
        writeLookup(item, answer);
        writeHooks(item, answer);
        writeChain(item, answer.afterLaunch);
        writeLeads(item, answer);
        for (const std::string& caveat : answer.caveats)
            writeNote(item, caveat, "  ");
        if (answer.afterLaunch.isSwizzled || answer.afterLaunch.mayBeSwizzled)
            for (const std::string& caveat : answer.afterLaunch.caveats)
                writeNote(item, caveat, "  ");
    });
    for (const std::string& gap : process.swizzlingGaps())
        writeNote(text, gap);
}

} // namespace catscan
