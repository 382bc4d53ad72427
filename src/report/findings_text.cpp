// `check` and the overview, for people and for Xcode.
#include "report/process_text.h"
#include "report/report.h"
#include "support/format.h"

#include <algorithm>
#include <map>
#include <set>

namespace catscan {
namespace {

/// One finding, or all the duplicate classes of one set of images.
using Group = std::vector<const Finding*>;

std::vector<Group> groupFindings(const std::vector<Finding>& findings) {
    std::vector<Group> groups;
    std::map<std::vector<std::string_view>, std::size_t> byImages;
    for (const Finding& finding : findings) {
        std::size_t place = groups.size();
        if (finding.rule->name == "duplicate-class") {
            const auto names = finding.parties | std::views::transform([](const Party& party) -> std::string_view {
                                   return party.entry.image->info().name;
                               });
            place = byImages.try_emplace({names.begin(), names.end()}, place).first->second;
        }
        groups.resize(std::max(groups.size(), place + 1));
        groups[place].push_back(&finding);
    }
    return groups;
}

std::string summaryOf(const Group& group) {
    if (group.size() == 1)
        return group.front()->summary;
    return fmt::format("{} each define the same {}",
                       joined(group.front()->parties | std::views::transform([](const Party& party) {
                                  return party.entry.image->info().name;
                              }),
                              " and "),
                       counted(group.size(), "class"));
}

std::string classesOf(const Group& group) {
    constexpr std::size_t kMostNames = 8;
    const std::string names =
        joined(group | std::views::take(kMostNames) |
               std::views::transform([](const Finding* finding) { return displayName(finding->className); }));
    return group.size() <= kMostNames
               ? names
               : fmt::format("{} and {} more (all are in --format json)", names, group.size() - kMostNames);
}

void writeSummary(Text& text, const Group& group) {
    const Finding& finding = *group.front();
    text << std::array{Style::Dim, Style::Warning, Style::Bad}[static_cast<std::size_t>(finding.severity)]
         << nameOf(finding.severity) << Style::Plain << ": " << summaryOf(group) << Style::Dim << " ["
         << finding.rule->name << "]" << Style::Plain;
}

void writeParties(Text& text, const Group& group) {
    const Finding& finding = *group.front();
    if (group.size() > 1) {
        (text << "  " << classesOf(group)).endLine();
        (text << "  a lookup by name finds those in " << finding.parties.front().entry.image->info().name).endLine();
        return;
    }
    for (const Party& party : finding.parties) {
        if (party.entry.owner == nullptr)
            continue;
        text << (!finding.hasWinner                   ? "  "
                 : &party == &finding.parties.front() ? "  wins   "
                                                      : "  loses  ")
             << party.description();
        if (!party.reason.empty())
            text << Style::Dim << ": " << party.reason << Style::Plain;
        text.endLine();
    }
}

std::string tally(const std::vector<Finding>& findings) {
    std::vector<std::string> parts;
    for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note})
        if (const auto count = static_cast<std::size_t>(std::ranges::count(findings, severity, &Finding::severity));
            count > 0)
            parts.push_back(counted(count, nameOf(severity)));
    return parts.empty() ? "No findings" : joined(parts);
}

void writeImages(Text& text, const Process& process) {
    constexpr std::size_t kMostImages = 8;
    std::vector<const Image*> images = process.images();
    std::erase_if(images, [](const Image* image) { return image->info().isSystem || !image->info().hasObjC; });
    const auto writeCounts = [&](std::span<const Image* const> counting) {
        std::size_t classes = 0;
        std::size_t categories = 0;
        std::size_t nonLazy = 0;
        for (const Image* image : counting) {
            classes += image->classCount();
            categories += image->categories().size();
            nonLazy += image->nonLazyClasses().size() + image->nonLazyCategories().size();
        }
        ((text.tab(36) << counted(classes, "class")).tab(51) << counted(categories, "category")).tab(68)
            << nonLazy << " non-lazy";
        text.endLine();
    };
    const std::size_t shown = images.size() <= kMostImages ? images.size() : kMostImages - 1;
    if (shown < images.size())
        std::ranges::stable_sort(images | std::views::drop(1), std::greater(),
                                 [](const Image* image) { return image->categories().size(); });
    for (std::size_t index = 0; index < shown; ++index) {
        text << "  " << images[index]->info().name << (images[index]->info().encrypted ? " (encrypted)" : "");
        writeCounts({&images[index], 1});
    }
    if (shown < images.size()) {
        text << "  " << images.size() - shown << " more images";
        writeCounts(std::span(images).subspan(shown));
    }
}

} // namespace

void writeFindingsText(const Report& report, const CheckResult& result, std::size_t accepted, bool isWhole) {
    std::set<std::string_view> archs;
    std::set<std::string_view> names;
    std::map<std::pair<std::string_view, std::string>, std::set<std::string_view>> checked;
    for (const auto& process : result.processes) {
        archs.insert(process->arch());
        names.insert(process->name());
        const OSRelease& os = process->os();
        checked[{process->name(), fmt::format("as on {} (objc4-{}, {}){}", os.displayName(), os.objc4, os.loaderName(),
                                              process->isPrediction() ? ", a prediction" : "")}]
            .insert(process->arch());
    }
    const std::vector<Group> groups = groupFindings(result.findings);
    report.out.writeEach(groups.size(), [&](std::size_t index, Buffer& buffer) {
        Text text(buffer, report.colour);
        const Finding& finding = *groups[index].front();
        writeSummary(text, groups[index]);
        if (finding.archs.size() < archs.size())
            text << " (" << joined(finding.archs) << ")";
        if (finding.processes.size() < names.size() && !finding.processes.empty())
            text << " (in " << joined(finding.processes) << ")";
        writeParties(text.endLine(), groups[index]);
        // The advice is given once, after the last of a run of findings that share it.
        if (index + 1 == groups.size() || groups[index + 1].front()->rule != finding.rule)
            (text << "  fix: " << finding.rule->advice).endLine().endLine();
    });
    Text text(report.out, report.colour);
    for (const auto& [process, slices] : checked)
        (text << Style::Dim << "Checked " << process.first << ": " << joined(slices) << ", " << process.second
              << Style::Plain)
            .endLine();
    text << Style::Bold << tally(result.findings) << Style::Plain;
    if (accepted > 0)
        text << ", besides " << accepted << " that the baseline accepts";
    (text << (isWhole ? "." : " in what could be read. The check is incomplete.")).endLine();
}

void writeFindingsXcode(const Report& report, const CheckResult& result) {
    const std::vector<Group> groups = groupFindings(result.findings);
    report.out.writeEach(groups.size(), [&](std::size_t index, Buffer& buffer) {
        Text text(buffer, false);
        const Finding& finding = *groups[index].front();
        if (const Source* source = finding.source())
            text << source->file << ":" << std::size_t{std::max(source->line, 1U)} << ": ";
        text << nameOf(finding.severity) << ": "
             << (groups[index].size() > 1 ? summaryOf(groups[index]) + ": " + classesOf(groups[index])
                                          : finding.message());
        (text << ". " << finding.rule->advice << " [" << finding.rule->name << "]").endLine();
    });
}

void writeOverviewText(const Report& report, const CheckResult& result, std::string_view input, bool isWhole) {
    constexpr std::size_t kMostProcesses = 3;
    constexpr std::size_t kMostFindings = 5;
    Text text(report.out, report.colour);
    for (const auto& process : result.processes | std::views::take(kMostProcesses)) {
        writeHeading(text, *process);
        writeImages(text, *process);
        text.endLine();
    }
    if (result.processes.size() > kMostProcesses)
        (text << "and " << counted(result.processes.size() - kMostProcesses, "more process")).endLine().endLine();
    if (result.processes.empty())
        return;

    (text << Style::Bold << tally(result.findings) << Style::Plain << (isWhole ? "" : " in what could be read"))
        .endLine();
    const std::vector<Group> groups = groupFindings(result.findings);
    for (const Group& group : groups | std::views::take(kMostFindings)) {
        writeSummary(text << "  ", group);
        text.endLine();
    }
    if (groups.size() > kMostFindings)
        (text << "  and " << groups.size() - kMostFindings << " more").endLine();

    const auto contest = std::ranges::find_if(
        result.findings, [](const Finding& finding) { return finding.hasWinner && !finding.selector.empty(); });
    const std::string message = contest == result.findings.end()
                                    ? "-[Class selector]"
                                    : Message{contest->side, displayName(contest->className), contest->selector}.text();
    (text.endLine() << Style::Bold << "Next" << Style::Plain).endLine();
    if (!groups.empty())
        (text << "  catscan check " << input).endLine();
    (text << "  catscan order " << input).endLine();
    (text << "  catscan load-order " << input).endLine();
    (text << "  catscan why " << input << " " << shellQuoted(message)).endLine();
}

} // namespace catscan
