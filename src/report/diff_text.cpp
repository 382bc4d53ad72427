#include "report/report.h"
#include "report/text.h"
#include "support/format.h"

#include <algorithm>
#include <set>

namespace catscan {

void writeDiffText(const Report& report, const Diff& diff, bool isWhole) {
    report.out.writeEach(diff.changes.size(), [&](std::size_t index, Buffer& buffer) {
        Text text(buffer, report.colour);
        const Change& change = diff.changes[index];
        if (!change.changesBehaviour && (index == 0 || diff.changes[index - 1].changesBehaviour))
            ((index == 0 ? text : text.endLine()) << Style::Dim << "These contest nothing:" << Style::Plain).endLine();
        (text << (change.changesBehaviour ? Style::Warning : Style::Dim) << nameOf(change.kind) << Style::Plain).tab(21)
            << change.message;
        if (change.archs.size() < diff.archs.size())
            text << " (" << joined(change.archs) << ")";
        text.endLine();
    });
    Text text(report.out, report.colour);
    for (const std::string& unknown : diff.unknowns)
        ((text << Style::Dim << "note" << Style::Plain).tab(21) << unknown).endLine();
    if (!diff.changes.empty() || !diff.unknowns.empty())
        text.endLine();
    const auto count = static_cast<std::size_t>(std::ranges::count_if(diff.changes, &Change::changesBehaviour));
    text << Style::Bold << (count == 0 ? "No change" : counted(count, "change")) << " in behaviour" << Style::Plain;
    text << (count == 0 && !diff.unknowns.empty() ? " that can be known" : "") << " (" << joined(diff.archs) << ")";
    (text << (isWhole ? "." : ", in what could be read. The comparison is incomplete.")).endLine();
}

void writeDiffXcode(const Report& report, const Diff& diff) {
    Text text(report.out, false);
    for (const Change& change : diff.changes)
        (text << (change.changesBehaviour ? "warning: " : "note: ") << change.message << " [" << nameOf(change.kind)
              << "]")
            .endLine();
    for (const std::string& unknown : diff.unknowns)
        (text << "note: " << unknown).endLine();
}

} // namespace catscan
