#include "report/findings_text.h"
#include "report/process_text.h"
#include "report/report.h"
#include "support/format.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace catscan {
namespace {

constexpr std::size_t kMostProcesses = 3;
constexpr std::size_t kMostImages = 8;
constexpr std::size_t kMostNames = 6;
constexpr std::size_t kMostCauses = 5;
constexpr std::size_t kListColumn = 14;

struct Counts {
    void add(const Counts& other) {
        classes += other.classes;
        categories += other.categories;
        loads += other.loads;
        isEncrypted |= other.isEncrypted;
    }

    std::size_t classes = 0;
    std::size_t categories = 0;
    std::size_t loads = 0;
    bool isEncrypted = false;
};

void writeCounts(Text& text, std::string_view name, const Counts& counts) {
    text << "  " << name << (counts.isEncrypted ? " (encrypted)" : "");
    ((text.tab(36) << counted(counts.classes, "class")).tab(51) << counted(counts.categories, "category")).tab(68)
        << counts.loads << " +load";
    text.endLine();
}

/// A static library is summed in one line.
void writeImages(Text& text, const Process& process) {
    llvm::MapVector<llvm::StringRef, Counts> byName;
    for (const Image* image : process.images())
        if (const ImageInfo& info = image->info(); !info.isSystem && info.hasObjC)
            byName[libraryName(info.name)].add({image->classCount(), image->categories().size(), 0, info.encrypted});
    for (const Call& call : process.loadOrder())
        if (call.load && !call.image->info().isSystem)
            ++byName[libraryName(call.image->info().name)].loads;
    auto images = byName.takeVector();
    const std::size_t shown = images.size() <= kMostImages ? images.size() : kMostImages - 1;
    if (shown < images.size())
        std::ranges::stable_sort(images | std::views::drop(1), std::greater(),
                                 [](const auto& image) { return image.second.categories; });
    Counts rest;
    for (std::size_t index = 0; index < images.size(); ++index) {
        if (index < shown)
            writeCounts(text, images[index].first, images[index].second);
        else
            rest.add(images[index].second);
    }
    if (shown < images.size())
        writeCounts(text, counted(images.size() - shown, "more image"), rest);
}

void writeRow(Text& text, std::string_view label, std::string_view contents) {
    ((text << "  " << Style::Dim << label << Style::Plain).tab(kListColumn) << contents).endLine();
}

/// The most extended first.
std::string extendedClasses(const Process& process) {
    std::vector<std::pair<std::size_t, std::string>> classes;
    for (const RuntimeClass* cls : process.classes()) {
        if (!cls->isDeclared() && !cls->isSystem())
            continue;
        std::size_t methods = 0;
        for (const ListOwner& category : cls->categories)
            for (const Side side : kSides)
                methods += category.image->info().isSystem
                               ? 0
                               : category.image->selectors(*category.owner, side).entries.size();
        classes.emplace_back(methods, fmt::format("{} ({})", displayName(cls->name), methods));
    }
    std::ranges::stable_sort(classes, std::greater(), [](const auto& cls) { return cls.first; });
    return classes.empty() ? "none of Apple's classes" : firstFew(classes | std::views::values, kMostNames);
}

/// The hooked methods, counted by class if they are many.
std::string hookedMethods(const Process& process, Swizzle::When when) {
    std::set<std::string> methods;
    std::map<std::string, std::size_t> byClass;
    for (const Swizzle& swizzle : process.swizzles())
        if (swizzle.when == when && methods.insert(swizzle.target()).second)
            ++byClass[swizzle.className.empty() ? "classes chosen at run time" : displayName(swizzle.className)];
    if (methods.size() <= kMostNames / 2)
        return joined(methods);
    std::vector<std::pair<std::string, std::size_t>> classes(byClass.begin(), byClass.end());
    std::ranges::stable_sort(classes, std::greater(), [](const auto& cls) { return cls.second; });
    return fmt::format("{} of {}", counted(methods.size(), "method"), firstFew(classes | std::views::keys, kMostNames));
}

void writeBehaviour(Text& text, const Process& process) {
    writeRow(text, "extends", extendedClasses(process));
    std::size_t loads = 0;
    std::size_t initializers = 0;
    for (const Call& call : process.loadOrder())
        if (!call.image->info().isSystem)
            ++(call.load ? loads : initializers);
    writeRow(text, "at launch",
             loads + initializers == 0
                 ? "runs nothing"
                 : fmt::format("runs {} and {}", counted(loads, "+load method"), counted(initializers, "initializer")));
    const std::string atLaunch = hookedMethods(process, Swizzle::When::Launch);
    const std::string later = hookedMethods(process, Swizzle::When::Later);
    if (!atLaunch.empty())
        writeRow(text, "swizzles", "at launch: " + atLaunch);
    if (!later.empty())
        writeRow(text, "swizzles", "when called: " + later);
    if (atLaunch.empty() && later.empty())
        writeRow(text, "swizzles",
                 process.swizzlingGaps().empty() ? "nothing" : "nothing in the code that was followed");
}

std::string messageOf(const Finding& finding) {
    return Message{finding.side, displayName(finding.className), finding.selector}.text();
}

} // namespace

void Overview::add(const Process& process) {
    anySwizzle_ |= !process.swizzles().empty();
    if (++processes_ > kMostProcesses)
        return;
    Text text(report_.out, report_.colour);
    writeHeading(text, process);
    writeImages(text, process);
    writeBehaviour(text.endLine(), process);
    text.endLine();
}

void Overview::finish(const Checked& checked, std::string_view input) {
    Text text(report_.out, report_.colour);
    const std::vector<Finding>& findings = checked.result.findings;
    if (processes_ > kMostProcesses)
        (text << "and " << counted(processes_ - kMostProcesses, "more process")).endLine().endLine();
    if (processes_ == 0)
        return;

    std::vector<std::string> overrides;
    for (const Finding& finding : findings)
        if (finding.rule->name == "replaces-system-method")
            overrides.push_back(messageOf(finding));
    if (!overrides.empty())
        (text << Style::Bold << "Overrides Apple's " << Style::Plain << firstFew(overrides, kMostNames))
            .endLine()
            .endLine();
    (text << Style::Bold << tally(findings) << Style::Plain << (checked.isWhole ? "" : " in what could be read"))
        .endLine();
    const std::vector<FindingGroup> groups = groupFindings(findings, true);
    for (const FindingGroup& group : groups | std::views::take(kMostCauses)) {
        writeSummary(text << "  ", group);
        text.endLine();
    }
    if (groups.size() > kMostCauses)
        (text << "  and " << counted(groups.size() - kMostCauses, "more cause")).endLine();
    for (const std::string& note : checked.result.notes)
        if (!note.starts_with("nothing links")) // The heading has said that.
            writeNote(text, note, "  ");

    const auto contest = std::ranges::find_if(
        findings, [](const Finding& finding) { return finding.hasWinner && !finding.selector.empty(); });
    (text.endLine() << Style::Bold << "Next" << Style::Plain
                    << (input == "INPUT" ? ", with the same input and options" : ""))
        .endLine();
    if (!groups.empty())
        (text << "  catscan check " << input).endLine();
    if (anySwizzle_)
        (text << "  catscan swizzles " << input).endLine();
    (text << "  catscan order " << input).endLine();
    (text << "  catscan load-order " << input).endLine();
    (text << "  catscan why " << input << " "
          << shellQuoted(contest == findings.end() ? "-[Class selector]" : messageOf(*contest)))
        .endLine();
}

} // namespace catscan
