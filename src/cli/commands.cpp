#include "cli/job.h"
#include "report/text.h"
#include "support/format.h"

#include <catscan/catscan.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace catscan {
namespace {

constexpr int kNothingToReport = 0;
constexpr int kSomethingToReport = 1;

void warn(Job& job, const std::string& file, std::string cause) {
    job.add({.kind = Problem::Kind::Warning, .file = file, .cause = std::move(cause)});
}

/// Runs `work`, and puts `file` on an error of its that names none.
template <typename Work>
auto naming(const std::string& file, Work work) {
    try {
        return work();
    } catch (const Error& error) {
        throw error.problem().file.empty() ? Error(file, error.what()) : error;
    }
}

int listTable(Job& job, Table table) {
    const Report report = job.report();
    const std::vector<TableRow> rows = selectRows(job.open().images(), table, report.filter);
    if (job.isFormat("json"))
        job.writeJson([&](Json& json) { writeTableJson(report, json, rows, table); });
    else if (job.isFormat("csv"))
        writeTableCsv(report, rows, table);
    else
        writeTableText(report, rows, table);
    return kNothingToReport;
}

int showOrder(Job& job) {
    const Processes processes = job.open().processes();
    if (job.isFormat("json"))
        job.writeJson([&](Json& json) { writeOrderJson(job.report(), json, processes); });
    else if (job.isFormat("csv"))
        writeOrderCsv(job.report(), processes);
    else
        writeOrderText(job.report(), processes);
    return kNothingToReport;
}

int showLoadOrder(Job& job) {
    const Processes processes = job.open().processes();
    if (job.isFormat("json"))
        job.writeJson([&](Json& json) { writeLoadOrderJson(job.report(), json, processes); });
    else
        writeLoadOrderText(job.report(), processes);
    return kNothingToReport;
}

int explain(Job& job) {
    const Processes processes = job.open().processes();
    const std::vector<Message>& messages = job.arguments.messages;
    const Filter& filter = job.arguments.check.filter;
    std::vector<std::vector<Answer>> answers;
    for (const auto& process : processes)
        answers.push_back(naming(process->name(), [&] {
            return messages.empty() ? process->whyEveryClass(filter) : process->why(messages, filter);
        }));
    if (job.isFormat("json"))
        job.writeJson([&](Json& json) { writeWhyJson(job.report(), json, processes, answers); });
    else
        writeWhyText(job.report(), processes, answers);

    const auto all = answers | std::views::join;
    std::set<std::string> implemented;
    for (const Answer& answer : all)
        if (!messages.empty() && answer.isImplemented())
            implemented.insert(answer.message.text());
    const auto isNowhere = [&](const Answer& answer) {
        return answer.certain && !implemented.contains(answer.message.text());
    };
    if (!messages.empty())
        return std::ranges::any_of(all, isNowhere) ? kSomethingToReport : kNothingToReport;
    const auto isAllRead = [](const auto& process) {
        return std::ranges::all_of(process->classes(), &RuntimeClass::chainIsRead);
    };
    return all.begin() == all.end() && std::ranges::all_of(processes, isAllRead) ? kSomethingToReport
                                                                                 : kNothingToReport;
}

/// A mistyped filter would otherwise pass a gate without a word.
void warnOfIdleFilters(Job& job, Processes processes) {
    const Filter& filter = job.arguments.check.filter;
    const auto hasClass = [&](const auto& process) {
        return std::ranges::any_of(process->classes(),
                                   [&](const RuntimeClass* cls) { return filter.passesClass(cls->name); });
    };
    const auto passes = [&](const Image* image) { return filter.passesImage(image->info().name); };
    const auto hasImage = [&](const auto& process) {
        return std::ranges::any_of(process->images(), passes) || std::ranges::any_of(process->neverLoaded(), passes);
    };
    if (!filter.classes.empty() && std::ranges::none_of(processes, hasClass))
        warn(job, {}, fmt::format("--class {} matches no class in the product", joined(filter.classes)));
    if (!filter.images.empty() && std::ranges::none_of(processes, hasImage))
        warn(job, {}, fmt::format("--image {} matches no image in the product", joined(filter.images)));
}

struct Checked {
    CheckResult result;
    std::size_t accepted = 0;
    std::vector<std::string> stale;
};

void writeBaseline(Job& job, const CheckResult& result, const Baseline& previous) {
    const std::string& path = job.arguments.writeBaseline;
    job.refuseToOverwriteInputs(path);
    OutputFile file(path);
    file.write(naming(path, [&] { return Baseline::accepting(result, job.arguments.check, previous); }).text());
    file.commit();
}

/// The static libraries must have every architecture of the product, or a dropped category could go unseen.
void openLinkedLibraries(Job& job, Inputs& product) {
    const Options& options = job.arguments.options;
    for (const std::string& path : job.arguments.linkedFrom) {
        std::string platform = options.platform;
        if (platform.empty() && !product.processes().empty() &&
            product.processes().front()->target().platform != Platform::Unknown)
            platform = product.processes().front()->target().platformName();
        const auto& members = job.open({path}, {.arch = "all", .platform = platform}).images();
        if (std::ranges::any_of(members, [](const auto& member) { return member->info().kind != ImageKind::Object; }))
            throw Error(path, "is not a static library, which --linked-from takes");
        for (const auto& process : product.processes())
            if (!members.empty() && std::ranges::none_of(members, [&](const auto& member) {
                    return isSameFamily(member->info().arch, process->arch());
                }))
                job.add({.file = path,
                         .cause = fmt::format("has no {} slice to compare with {}", process->arch(), process->name())});
        std::ranges::copy(members, std::back_inserter(job.arguments.check.linkedFrom));
    }
}

Checked runCheck(Job& job) {
    const Arguments& arguments = job.arguments;
    std::error_code ignored;
    job.refuseToOverwriteInputs(arguments.writeBaseline);
    const bool rewrites = std::filesystem::is_regular_file(arguments.writeBaseline, ignored) &&
                          std::filesystem::file_size(arguments.writeBaseline, ignored) > 0;
    const std::string path = rewrites ? arguments.writeBaseline : arguments.baseline;
    const Baseline baseline =
        path.empty() || (!rewrites && path == arguments.writeBaseline) ? Baseline() : Baseline::read(path);

    Inputs& inputs = job.open();
    openLinkedLibraries(job, inputs);
    Checked checked{check(inputs, arguments.check)};
    warnOfIdleFilters(job, checked.result.processes);
    if (!arguments.writeBaseline.empty() && job.isWhole()) {
        writeBaseline(job, checked.result, baseline);
        checked.accepted = std::exchange(checked.result.findings, {}).size();
    } else if (!arguments.writeBaseline.empty()) {
        warn(job, arguments.writeBaseline, "is not written, because the inputs could not be read in full");
    } else if (!path.empty()) {
        const Baseline::Outcome outcome = naming(path, [&] { return baseline.apply(checked.result, arguments.check); });
        checked.accepted = outcome.accepted;
        for (const Baseline::Entry* entry : job.isWhole() ? outcome.stale : std::vector<const Baseline::Entry*>()) {
            checked.stale.push_back(entry->description());
            warn(job, path, fmt::format("has a stale entry, which matches no finding: {}", entry->description()));
        }
        if (outcome.unverified > 0)
            warn(job, path,
                 fmt::format(
                     "accepts {} whose winner is unknown without symbols, so a flip would go unseen; give --dsym "
                     "or --link-map",
                     counted(outcome.unverified, "finding")));
    }
    return checked;
}

void writeCheckJson(Job& job, const Checked& checked) {
    job.writeJson([&](Json& json) {
        writeProcessesJson(json, checked.result.processes);
        writeFindingsJson(job.report(), json, checked.result);
        json.key("accepted").number(checked.accepted).key("stale").strings(checked.stale);
    });
}

int gate(Job& job) {
    const Checked& checked = job.keep(runCheck(job));
    if (job.isFormat("json"))
        writeCheckJson(job, checked);
    else if (job.isFormat("xcode"))
        writeFindingsXcode(job.report(), checked.result);
    else if (job.isFormat("sarif"))
        writeFindingsSarif(job.report(), checked.result, job.problems());
    else
        writeFindingsText(job.report(), checked.result, checked.accepted, job.isWhole());
    const std::string& level = job.arguments.failOn;
    const Severity least = level == "note" ? Severity::Note : level == "warning" ? Severity::Warning : Severity::Error;
    const bool fails =
        std::ranges::any_of(checked.result.findings, [&](const Finding& finding) { return finding.severity >= least; });
    return fails && level != "never" ? kSomethingToReport : kNothingToReport;
}

int showOverview(Job& job) {
    const Checked checked = runCheck(job);
    const Options& options = job.arguments.options;
    std::vector<std::string> words = job.arguments.inputs;
    for (const auto& [name, values] :
         {std::pair("--arch", std::span(&options.arch, 1)), std::pair("--platform", std::span(&options.platform, 1)),
          std::pair("--os", std::span(&options.os, 1)), std::pair("--system", std::span(&options.system, 1)),
          std::pair("--dlopen", std::span(options.dlopen)), std::pair("--search-path", std::span(options.searchPaths)),
          std::pair("--dsym", std::span(options.dsyms)), std::pair("--link-map", std::span(options.linkMaps))})
        for (const std::string& value : values)
            if (!value.empty())
                words.insert(words.end(), {name, value});
    if (job.isFormat("json"))
        writeCheckJson(job, checked);
    else
        writeOverviewText(job.report(), checked.result, joined(words | std::views::transform(shellQuoted), " "),
                          job.isWhole());
    return kNothingToReport;
}

/// For the commands whose `-o` file has a format of its own, `--format` is that of a receipt.
template <typename WriteMembers>
void printReceipt(Job& job, const std::string& text, WriteMembers writeMembers) {
    Buffer buffer;
    if (job.arguments.output.empty())
        return;
    if (job.isFormat("json")) {
        Json json(buffer);
        beginDocument(json);
        writeMembers(json.key("output").string(job.arguments.output));
        endDocument(json, job.problems());
    } else if (!text.empty()) {
        (Text(buffer, false) << text).endLine();
    }
    job.printOnceWritten(std::string(buffer.view()));
}

int writePage(Job& job) {
    writeHtml(job.report(), runCheck(job).result, [&] { return job.problems(); });
    printReceipt(job, "", [](Json&) {});
    return kNothingToReport;
}

int takeSnapshot(Job& job) {
    Snapshot(job.open()).write([&](std::string_view bytes) { job.write(bytes); }, [&] { return job.isWhole(); });
    if (!job.isWhole())
        job.keepOldOutput();
    printReceipt(job, "", [](Json&) {});
    return kNothingToReport;
}

int compare(Job& job) {
    const std::vector<std::string>& paths = job.arguments.inputs;
    Options options = job.arguments.options;
    auto& sides = job.keep(std::array<std::optional<Snapshot>, 2>());
    for (std::size_t side = 0; side < 2; ++side) {
        if (!Snapshot::isSnapshotFile(paths[side]))
            continue;
        const Snapshot& stored = sides[side].emplace(Snapshot::read(paths[side]));
        if (!stored.isComplete())
            job.add({.file = paths[side], .cause = "is a snapshot of inputs that could not be read in full"});
        if (options.os.empty())
            options.os = stored.os();
    }
    const bool bothAreBinaries = !sides[0] && !sides[1];
    for (std::size_t side = 0; side < 2; ++side) {
        if (sides[side])
            continue;
        // A map can agree with the wrong build, so it is never given to both.
        if (const auto& maps = job.arguments.options.linkMaps; bothAreBinaries) {
            const auto middle = maps.begin() + std::ssize(maps) / 2;
            options.linkMaps.assign(side == 0 ? maps.begin() : middle, side == 0 ? middle : maps.end());
        }
        Inputs& inputs = job.open({paths[side]}, options);
        if (sides[side].emplace(inputs).processes().empty())
            throw Error(paths[side], "has nothing that can be compared");
        if (side == 1)
            warnOfIdleFilters(job, inputs.processes());
    }
    const Diff changes = naming(joined(paths, " and "), [&] {
        return diff(sides[0].value(), sides[1].value(), job.arguments.check.filter, options.arch);
    });
    if (job.isFormat("json"))
        job.writeJson([&](Json& json) { writeDiffJson(job.report(), json, changes); });
    else if (job.isFormat("xcode"))
        writeDiffXcode(job.report(), changes);
    else if (job.isFormat("sarif"))
        writeDiffSarif(job.report(), changes, paths[1], job.problems());
    else
        writeDiffText(job.report(), changes, job.isWhole());
    return changes.changesBehaviour() ? kSomethingToReport : kNothingToReport;
}

int makeIndex(Job& job) {
    const Options& options = job.arguments.options;
    SystemIndexFile index =
        indexSystem(job.arguments.inputs.front(), options.arch == "all" ? "" : options.arch, options.progress);
    for (Problem& problem : index.problems)
        job.add(std::move(problem));
    if (!job.isWhole())
        job.keepOldOutput();
    job.write(index.bytes);
    printReceipt(job,
                 fmt::format("Indexed {}, {} and {}.", counted(index.images, "image"), counted(index.classes, "class"),
                             counted(index.categories, "category")),
                 [&](Json& json) {
                     json.key("image_count")
                         .number(index.images)
                         .key("class_count")
                         .number(index.classes)
                         .key("category_count")
                         .number(index.categories);
                 });
    return kNothingToReport;
}

} // namespace

int runCommand(Job& job) {
    const std::string& name = job.arguments.command;
    if (name == "categories" || name == "classes")
        return listTable(job, name == "classes" ? Table::Classes : Table::Categories);
    using Command = std::pair<std::string_view, int (*)(Job&)>;
    constexpr std::array<Command, 9> kCommands{{{"overview", showOverview},
                                                {"order", showOrder},
                                                {"why", explain},
                                                {"load-order", showLoadOrder},
                                                {"check", gate},
                                                {"snapshot", takeSnapshot},
                                                {"diff", compare},
                                                {"index", makeIndex},
                                                {"report", writePage}}};
    return std::ranges::find(kCommands, name, &Command::first)->second(job);
}

} // namespace catscan
