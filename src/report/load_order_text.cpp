#include "report/process_text.h"
#include "report/report.h"
#include "support/format.h"

namespace catscan {
namespace {

using Verdict = Swizzling::Verdict;

constexpr std::size_t kMostSelectors = 6;
constexpr std::size_t kShortestFoldedRun = 3;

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
    if (call.swizzling.verdict == Verdict::Yes)
        text << "  " << Style::Warning << "swizzles" << Style::Plain << (call.swizzling.selectors.empty() ? "" : " ")
             << firstFew(call.swizzling.selectors, kMostSelectors);
    else if (call.swizzling.verdict == Verdict::Unknown && !call.image->info().isSystem)
        text << "  " << Style::Dim << "may swizzle" << Style::Plain;
    text.endLine();
}

/// The calls as lines: one call each, or a run of initializers of which nothing is known but the address.
std::vector<std::span<const Call* const>> linesOf(std::span<const Call* const> calls, bool folds) {
    std::vector<std::span<const Call* const>> lines;
    while (!calls.empty()) {
        const auto isPlain = [&](const Call* call) {
            return folds && call->image == calls.front()->image && !call->load && call->initializer.name.empty() &&
                   (call->swizzling.verdict == Verdict::No || call->image->info().isSystem);
        };
        const auto run = static_cast<std::size_t>(std::ranges::find_if_not(calls, isPlain) - calls.begin());
        calls = calls.subspan(lines.emplace_back(calls.first(run < kShortestFoldedRun ? 1 : run)).size());
    }
    return lines;
}

} // namespace

void writeLoadOrderText(const Report& report, const Process& process) {
    Text text(report.out, report.colour);
    writeHeading(text, process);
    const std::vector<const Call*> calls = selectCalls(process, report.filter);
    if (calls.empty())
        (text << (report.filter.isEmpty() ? "  no +load or static initializer in the images read"
                                          : "  no call matches the filters"))
            .endLine();
    const auto lines = linesOf(calls, !report.verbose);
    report.out.writeEach(lines.size(), [&](std::size_t index, Buffer& buffer) {
        Text item(buffer, report.colour);
        const Call& call = *lines[index].front();
        const auto number = static_cast<std::size_t>(&call - process.loadOrder().data()) + 1;
        if (index == 0 || lines[index - 1].front()->image != call.image)
            (item.endLine() << Style::Bold << call.image->info().name << Style::Plain).endLine();
        if (lines[index].size() == 1)
            writeCall(item, call, number);
        else
            ((item << "  " << number).tab(7) << lines[index].size() << " initializers with no names").endLine();
    });
    const auto unknown = static_cast<std::size_t>(
        std::ranges::count_if(calls, [](const Call* call) { return call->swizzling.verdict == Verdict::Unknown; }));
    if (unknown > 0)
        (text.endLine() << Style::Dim << "Whether " << unknown
                        << " of these swizzle is unknown: some of their code was not followed." << Style::Plain)
            .endLine();
}

} // namespace catscan
