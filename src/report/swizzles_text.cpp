// `swizzles`, as text and as Markdown.
#include "report/process_text.h"
#include "report/report.h"
#include "support/format.h"

namespace catscan {
namespace {

/// "at launch, perhaps"
std::string timeOf(const Swizzle& swizzle) {
    return fmt::format("{}{}", swizzle.when == Swizzle::When::Launch ? "at launch" : "later",
                       swizzle.isConditional ? ", perhaps" : "");
}

std::string_view verbOf(const Swizzle& swizzle) {
    return std::array{"exchanged with", "replaced by", "added as"}[static_cast<std::size_t>(swizzle.operation)];
}

std::string replacementOf(const Swizzle& swizzle) {
    const bool hasOnlyName = swizzle.replacement.kind == Imp::Kind::Unknown && !swizzle.helperSelector.empty();
    return hasOnlyName ? std::string(swizzle.helperSelector) : swizzle.replacement.name();
}

std::string tally(const std::vector<std::vector<const Swizzle*>>& methods, const Filter& filter) {
    const auto hooks = methods | std::views::join;
    const auto atLaunch = static_cast<std::size_t>(std::ranges::count(hooks, Swizzle::When::Launch, &Swizzle::when));
    const auto later = static_cast<std::size_t>(std::ranges::count(hooks, Swizzle::When::Later, &Swizzle::when));
    if (methods.empty())
        return filter.isEmpty() ? "No hooks" : "No hook matches the filters";
    return fmt::format("{} on {}: {} at launch, {} later", counted(atLaunch + later, "hook"),
                       counted(methods.size(), "method"), atLaunch, later);
}

} // namespace

void writeSwizzlesText(const Report& report, const Process& process) {
    Text text(report.out, report.colour);
    writeHeading(text, process);
    const auto methods = selectSwizzles(process, report.filter);
    for (std::size_t index = 0; index < methods.size(); ++index) {
        if (index == 0 || methods[index - 1].front()->className != methods[index].front()->className)
            text.endLine();
        (text << Style::Bold << methods[index].front()->target() << Style::Plain).endLine();
        for (const Swizzle* swizzle : methods[index]) {
            (text << "  " << timeOf(*swizzle) << ": " << verbOf(*swizzle) << " " << replacementOf(*swizzle)).endLine();
            (text << "    " << Style::Dim << "by " << swizzle->by.name << " in "
                  << placeOf(*swizzle->by.image, swizzle->by.source()) << Style::Plain)
                .endLine();
        }
    }
    text.endLine();
    const std::vector<std::string> gaps = process.swizzlingGaps();
    for (const std::string& gap : gaps)
        writeNote(text, gap);
    (text << Style::Bold << tally(methods, report.filter) << Style::Plain
          << (gaps.empty() ? "." : ", in the code that was followed."))
        .endLine();
}

void addSwizzlesMarkdown(const Report& report, Markdown& page, const Process& process) {
    const auto methods = selectSwizzles(process, report.filter);
    page.heading(fmt::format("{} in {} ({})", tally(methods, report.filter), Markdown::code(process.name()),
                             Markdown::plain(process.arch())));
    for (const Swizzle::When when : {Swizzle::When::Launch, Swizzle::When::Later}) {
        std::vector<std::string> items;
        for (const Swizzle* swizzle : methods | std::views::join)
            if (swizzle->when == when)
                items.push_back(fmt::format("{} {} {} {}, by {} in {}", Markdown::code(swizzle->target()),
                                            swizzle->isConditional ? "may be" : "is", verbOf(*swizzle),
                                            Markdown::code(replacementOf(*swizzle)), Markdown::code(swizzle->by.name),
                                            Markdown::code(swizzle->by.image->info().name)));
        page.section(when == Swizzle::When::Launch ? "At launch" : "When the app calls them", items);
    }
    page.notes(process.swizzlingGaps());
}

} // namespace catscan
