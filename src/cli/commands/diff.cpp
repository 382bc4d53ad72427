#include "cli/checking.h"
#include "cli/command.h"
#include "support/format.h"

namespace catscan {
namespace {

using Builds = std::array<std::optional<Snapshot>, 2>;

void readSnapshots(Job& job, Builds& builds, Options& options) {
    for (std::size_t build = 0; build < builds.size(); ++build) {
        const std::string& path = job.arguments.inputs[build];
        if (!Snapshot::isSnapshotFile(path))
            continue;
        const Snapshot& stored = builds[build].emplace(Snapshot::read(path));
        if (!stored.isComplete())
            job.add({.file = path, .cause = "is a snapshot of inputs that could not be read in full"});
        if (options.os.empty())
            options.os = stored.os();
    }
}

void replayBinaries(Job& job, Builds& builds, Options options) {
    const Arguments& arguments = job.arguments;
    const bool bothAreBinaries = !builds[0] && !builds[1];
    if (!bothAreBinaries && arguments.systems.size() > 1)
        throw Error("two --system options need two binaries, since a snapshot keeps the system that it was taken with");
    for (std::size_t build = 0; build < builds.size(); ++build) {
        if (builds[build])
            continue;
        // A map can agree with the wrong build, so it is never given to both.
        if (const auto& maps = arguments.options.linkMaps; bothAreBinaries) {
            const auto middle = maps.begin() + std::ssize(maps) / 2;
            options.linkMaps.assign(build == 0 ? maps.begin() : middle, build == 0 ? middle : maps.end());
        }
        if (arguments.systems.size() > 1)
            options.system = arguments.systems[build];
        Inputs& inputs = job.open({arguments.inputs[build]}, options);
        if (builds[build].emplace(inputs).processes().empty())
            throw Error(arguments.inputs[build], "has nothing that can be compared");
        if (build == 0)
            continue;
        IdleFilters filters(arguments.check.filter);
        for (const auto& process : inputs.processes())
            filters.look(*process);
        filters.warn(job);
    }
}

int compare(Job& job) {
    const std::vector<std::string>& paths = job.arguments.inputs;
    Options options = job.arguments.options;
    Builds& builds = job.keep(Builds());
    readSnapshots(job, builds, options);
    replayBinaries(job, builds, options);
    const Diff changes = naming(joined(paths, " and "), [&] {
        return diff(builds[0].value(), builds[1].value(), job.arguments.check.filter, options.arch);
    });

    if (job.isFormat("json"))
        job.writeJson([&](Json& json) { writeDiffJson(job.report(), json, changes); });
    else if (job.isFormat("xcode"))
        writeDiffXcode(job.report(), changes);
    else if (job.isFormat("sarif"))
        writeDiffSarif(job.report(), changes, paths[1], job.problems());
    else if (job.isFormat("markdown"))
        writeDiffMarkdown(job.report(), changes, job.isWhole());
    else
        writeDiffText(job.report(), changes, job.isWhole());
    return changes.changesBehaviour() ? kSomethingToReport : kNothingToReport;
}

void prepare(Arguments& arguments) {
    if (arguments.inputs.size() != 2)
        throw Error("`diff` takes two operands, OLD and NEW");
}

} // namespace

Command diffCommand() {
    return {.name = "diff",
            .operands = "OLD NEW",
            .description = "What changed in behaviour; each of the two is an input or a snapshot",
            .formats = "text json xcode sarif markdown",
            .takes = Analysis | Gate | Verbose,
            .examples = "catscan diff Demo.snapshot.json Demo.app\n"
                        "catscan diff old/Kit.framework new/Kit.framework --format markdown\n"
                        "catscan diff App.app App.app --system ios18.index --system ios26.index",
            .run = compare,
            .prepare = prepare};
}

} // namespace catscan
