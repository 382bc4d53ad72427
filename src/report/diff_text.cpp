// `diff`, as text, as Markdown and for Xcode.
#include "report/report.h"
#include "report/text.h"
#include "support/format.h"

namespace catscan {
namespace {

constexpr std::size_t kMessageColumn = 21;
constexpr std::size_t kMostNames = 8;

/// The changes of one kind that have one cause.
using Group = std::vector<const Change*>;

std::vector<Group> groupChanges(const Diff& diff, bool byCause) {
    std::vector<Group> groups;
    std::map<std::tuple<bool, Change::Kind, std::string_view>, std::size_t> places;
    for (const Change& change : diff.changes) {
        const std::size_t place =
            byCause
                ? places.try_emplace({change.changesBehaviour, change.kind, change.cause}, groups.size()).first->second
                : groups.size();
        groups.resize(std::max(groups.size(), place + 1));
        groups[place].push_back(&change);
    }
    return groups;
}

/// The selectors that a group is about, if its summary does not name them.
std::vector<std::string> methodsOf(const Group& group) {
    std::vector<std::string> methods = group.front()->methods;
    if (group.size() > 1)
        for (const Change* change : group)
            methods.push_back(signOf(change->side) + change->selector);
    return methods;
}

std::string summaryOf(const Group& group, const Diff& diff) {
    const Change& first = *group.front();
    std::string text = first.message;
    if (group.size() > 1 && first.kind == Change::Kind::WinnerChanged)
        text = fmt::format("{} now run {}", counted(group.size(), "message"), first.cause);
    else if (group.size() > 1)
        text = fmt::format("{} were {}", counted(group.size(), "method"), first.cause);
    if (!first.platforms.empty() && first.platforms.size() < diff.platforms.size())
        text += fmt::format(" ({})", joined(first.platforms));
    else if (first.archs.size() < diff.archs.size())
        text += fmt::format(" ({})", joined(first.archs));
    return text;
}

std::string verdictOf(const Diff& diff, bool isWhole) {
    const auto count = static_cast<std::size_t>(std::ranges::count_if(diff.changes, &Change::changesBehaviour));
    return fmt::format("{} in behaviour{} ({}){}", count == 0 ? "No change" : counted(count, "change"),
                       count == 0 && !diff.unknowns.empty() ? " that can be known" : "", joined(diff.archs),
                       isWhole ? "" : ", in what could be read. The comparison is incomplete");
}

std::vector<std::string> notesOf(const Diff& diff) {
    std::vector<std::string> notes = diff.unknowns;
    notes.insert(notes.end(), diff.assumptions.begin(), diff.assumptions.end());
    return notes;
}

} // namespace

void writeDiffText(const Report& report, const Diff& diff, bool isWhole) {
    const std::vector<Group> groups = groupChanges(diff, !report.verbose);
    report.out.writeEach(groups.size(), [&](std::size_t index, Buffer& buffer) {
        Text text(buffer, report.colour);
        const Change& change = *groups[index].front();
        if (!change.changesBehaviour && (index == 0 || groups[index - 1].front()->changesBehaviour))
            ((index == 0 ? text : text.endLine()) << Style::Dim << "These contest nothing:" << Style::Plain).endLine();
        ((text << (change.changesBehaviour ? Style::Warning : Style::Dim) << nameOf(change.kind) << Style::Plain)
             .tab(kMessageColumn)
         << summaryOf(groups[index], diff))
            .endLine();
        if (const std::vector<std::string> methods = methodsOf(groups[index]); !methods.empty())
            (text.tab(kMessageColumn + 2)
             << Style::Dim << firstFew(methods, report.verbose ? methods.size() : kMostNames) << Style::Plain)
                .endLine();
    });
    Text text(report.out, report.colour);
    const std::vector<std::string> notes = notesOf(diff);
    for (const std::string& note : notes)
        ((text << Style::Dim << "note" << Style::Plain).tab(kMessageColumn) << note).endLine();
    if (!diff.changes.empty() || !notes.empty())
        text.endLine();
    (text << Style::Bold << verdictOf(diff, isWhole) << Style::Plain << ".").endLine();
}

void writeDiffMarkdown(const Report& report, const Diff& diff, bool isWhole) {
    std::array<std::vector<std::string>, 3> items; // On Apple's classes, other changes in behaviour, and the rest.
    for (const Group& group : groupChanges(diff, !report.verbose)) {
        const Change& change = *group.front();
        std::string item =
            fmt::format("{} {}", Markdown::code(nameOf(change.kind)), Markdown::plain(summaryOf(group, diff)));
        if (const std::vector<std::string> methods = methodsOf(group); !methods.empty())
            item += ": " + firstFew(methods | std::views::transform(Markdown::code), 2 * kMostNames);
        items[change.isOnSystemClass ? 0 : change.changesBehaviour ? 1 : 2].push_back(std::move(item));
    }
    Markdown page;
    page.heading(Markdown::plain(verdictOf(diff, isWhole)));
    page.section("On Apple's classes", items[0]);
    page.section(items[0].empty() ? "Changes in behaviour" : "Other changes in behaviour", items[1]);
    page.folded(fmt::format("{} that contest nothing", items[2].size()), items[2]);
    page.notes(notesOf(diff));
    page.finish(report.out);
}

void writeDiffXcode(const Report& report, const Diff& diff) {
    Text text(report.out, false);
    for (const Change& change : diff.changes)
        (text << (change.changesBehaviour ? "warning: " : "note: ") << change.message << " [" << nameOf(change.kind)
              << "]")
            .endLine();
    for (const std::string& note : notesOf(diff))
        (text << "note: " << note).endLine();
}

} // namespace catscan
