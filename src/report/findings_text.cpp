// `check`, as text, as Markdown and for Xcode.
#include "report/findings_text.h"

#include "report/process_text.h"
#include "report/report.h"
#include "support/format.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>
#include <set>

namespace catscan {
namespace {

/// What was checked, for telling which of it a finding is in.
struct Scope {
    explicit Scope(const CheckResult& result) {
        for (const CheckedProcess& process : result.checked) {
            archs.insert(process.arch);
            names.insert(process.name);
            platforms.insert(process.platform);
        }
    }

    /// " (arm64)", for a finding that is not everywhere.
    [[nodiscard]] std::string placesOf(const Finding& finding) const {
        constexpr std::size_t kMostNames = 6;
        std::string text;
        if (finding.platforms.size() < platforms.size() && !finding.platforms.empty() &&
            names.size() < platforms.size())
            text += fmt::format(" ({})", joined(finding.platforms));
        else if (finding.archs.size() < archs.size())
            text += fmt::format(" ({})", joined(finding.archs));
        if (finding.processes.size() < names.size() && !finding.processes.empty())
            text += fmt::format(" (in {})", firstFew(finding.processes, kMostNames));
        return text;
    }

    std::set<std::string_view> archs;
    std::set<std::string_view> names;
    std::set<std::string_view> platforms;
};

std::string verdictOf(const Checked& checked) {
    return fmt::format("{}{}{}", tally(checked.result.findings),
                       checked.accepted > 0 ? fmt::format(", besides {} that the baseline accepts", checked.accepted)
                                            : "",
                       checked.isWhole ? "" : " in what could be read. The check is incomplete");
}

/// A vendor's debug information names files on the vendor's machine.
const Source* sourceOnThisMachine(const Finding& finding) {
    std::error_code ignored;
    for (const Party& party : finding.parties)
        if (!party.source.file.empty() && std::filesystem::is_regular_file(party.source.file, ignored))
            return &party.source;
    return nullptr;
}

} // namespace

void writeSummary(Text& text, const FindingGroup& group) {
    text << std::array{Style::Dim, Style::Warning, Style::Bad}[static_cast<std::size_t>(group.severity)]
         << nameOf(group.severity) << Style::Plain << ": " << group.summary << Style::Dim << " [" << group.label << "]"
         << Style::Plain;
}

void writeFindingsText(const Report& report, const Checked& checked) {
    const CheckResult& result = checked.result;
    const Scope scope(result);
    const std::vector<FindingGroup> groups = groupFindings(result.findings, !report.verbose);
    // Where there is much to read, a note gets one line.
    constexpr std::size_t kManyCauses = 10;
    const bool isBrief = !report.verbose && groups.size() > kManyCauses &&
                         std::ranges::count(groups, Severity::Note, &FindingGroup::severity) < std::ssize(groups);
    report.out.writeEach(groups.size(), [&](std::size_t index, Buffer& buffer) {
        Text text(buffer, report.colour);
        const FindingGroup& group = groups[index];
        writeSummary(text, group);
        (text << scope.placesOf(*group.findings.front())).endLine();
        if (isBrief && group.severity == Severity::Note) {
            if (index + 1 == groups.size() || groups[index + 1].severity != Severity::Note)
                text.endLine();
            return;
        }
        for (const FindingGroup::Line& line : group.details) {
            text << "  " << line.text;
            if (!line.aside.empty())
                text << Style::Dim << ": " << line.aside << Style::Plain;
            text.endLine();
        }
        // The advice is given once, after the last of a run of findings that share it.
        if (index + 1 == groups.size() || groups[index + 1].advice != group.advice)
            (text << "  fix: " << group.advice).endLine().endLine();
    });

    std::map<std::pair<std::string_view, std::string>, std::set<std::string_view>> slices;
    for (const CheckedProcess& process : result.checked)
        slices[{process.name, fmt::format("as on {} (objc4-{}, {}){}", process.os.displayName(), process.os.objc4,
                                          process.os.loaderName(), process.isPrediction ? ", a prediction" : "")}]
            .insert(process.arch);
    Text text(report.out, report.colour);
    for (const auto& [process, archs] : slices)
        (text << Style::Dim << "Checked " << process.first << ": " << joined(archs) << ", " << process.second
              << Style::Plain)
            .endLine();
    for (const std::string& note : result.notes)
        writeNote(text, note);
    text << Style::Bold << verdictOf(checked) << Style::Plain;
    if (groups.size() < result.findings.size())
        text << ", from " << counted(groups.size(), "cause") << "; --verbose lists each";
    (text << ".").endLine();
}

void writeFindingsMarkdown(const Report& report, const Checked& checked) {
    const Scope scope(checked.result);
    std::array<std::vector<std::string>, 3> items; // On Apple's classes, other, and notes.
    for (const FindingGroup& group : groupFindings(checked.result.findings, !report.verbose)) {
        const Finding& first = *group.findings.front();
        std::string item =
            fmt::format("**{}**: {} ({})", nameOf(group.severity),
                        Markdown::plain(group.summary + scope.placesOf(first)), Markdown::code(group.label));
        for (const FindingGroup::Line& line : group.details | std::views::take(8))
            item += "\n  - " + Markdown::plain(line.aside.empty() ? line.text : line.text + ": " + line.aside);
        item += "\n  - Fix: " + Markdown::plain(group.advice);
        items[group.severity == Severity::Note               ? 2
              : first.rule->name == "replaces-system-method" ? 0
                                                             : 1]
            .push_back(std::move(item));
    }
    Markdown page;
    page.heading(verdictOf(checked));
    page.section("Apple's methods that are replaced", items[0]);
    page.section("Needs attention", items[1]);
    page.folded(counted(items[2].size(), "note"), items[2]);
    page.notes(checked.result.notes);
    page.finish(report.out);
}

void writeFindingsXcode(const Report& report, const CheckResult& result) {
    Text text(report.out, false);
    const auto writeLine = [&](const Finding& finding, std::string_view message, std::string_view advice,
                               std::string_view label) {
        if (const Source* source = sourceOnThisMachine(finding))
            text << source->file << ":" << std::size_t{std::max(source->line, 1U)} << ": ";
        (text << nameOf(finding.severity) << ": " << message << ". " << advice << " [" << label << "]").endLine();
    };
    for (const FindingGroup& group : groupFindings(result.findings, !report.verbose)) {
        const Finding& first = *group.findings.front();
        if (group.findings.size() > 1 && first.cause.starts_with(kLibraryTwiceCause))
            writeLine(first,
                      group.summary + ": " +
                          joined(group.details | std::views::transform(&FindingGroup::Line::text), "; "),
                      group.advice, group.label);
        else
            for (const Finding* finding : group.findings)
                writeLine(*finding, finding->message(), finding->rule->advice, finding->rule->name);
    }
}

} // namespace catscan
