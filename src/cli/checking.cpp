#include "cli/checking.h"

#include "cli/linked_from.h"
#include "support/format.h"

#include <catscan/baseline.h>

#include <filesystem>

namespace catscan {
namespace {

void applyBaseline(Job& job, const Baseline& baseline, const std::string& path, Checked& checked) {
    const Baseline::Outcome outcome = naming(path, [&] { return baseline.apply(checked.result, job.arguments.check); });
    checked.accepted = outcome.accepted;
    if (job.isWhole())
        for (const Baseline::Entry* entry : outcome.stale) {
            checked.stale.push_back(entry->description());
            job.warn(path, "has a stale entry, which matches no finding: " + entry->description());
        }
    if (outcome.unverified > 0) {
        checked.result.notes.push_back(
            fmt::format("the baseline accepts {} whose rivals nothing tells apart, so a flip would go unseen; write it "
                        "again, with --dsym or --link-map if the build is stripped",
                        counted(outcome.unverified, "finding")));
        if (!job.isFormat("text"))
            job.warn(path, checked.result.notes.back());
    }
}

void writeBaseline(Job& job, const Baseline& previous, Checked& checked) {
    const std::string& path = job.arguments.writeBaseline;
    if (!job.isWhole()) {
        job.warn(path, "is not written, because the inputs could not be read in full");
        return;
    }
    job.refuseToOverwriteInputs(path);
    OutputFile file(path);
    file.write(naming(path, [&] { return Baseline::accepting(checked.result, job.arguments.check, previous); }).text());
    file.commit();
    checked.accepted = std::exchange(checked.result.findings, {}).size();
}

} // namespace

void IdleFilters::look(const Process& process) {
    const auto passes = [&](const Image* image) { return filter_.passesImage(image->info().name); };
    anyClass_ |=
        std::ranges::any_of(process.classes(), [&](const RuntimeClass* cls) { return filter_.passesClass(cls->name); });
    anyImage_ |= std::ranges::any_of(process.images(), passes) || std::ranges::any_of(process.neverLoaded(), passes);
}

void IdleFilters::warn(Job& job) const {
    if (!filter_.classes.empty() && !anyClass_)
        job.warn({}, fmt::format("--class {} matches no class in the product", joined(filter_.classes)));
    if (!filter_.images.empty() && !anyImage_)
        job.warn({}, fmt::format("--image {} matches no image in the product", joined(filter_.images)));
}

Checked runCheck(Job& job, const std::function<void(const Process&)>& onProcess) {
    Arguments& arguments = job.arguments;
    job.refuseToOverwriteInputs(arguments.writeBaseline);
    std::error_code ignored;
    const bool rewrites = std::filesystem::is_regular_file(arguments.writeBaseline, ignored) &&
                          std::filesystem::file_size(arguments.writeBaseline, ignored) > 0;
    const std::string path = rewrites ? arguments.writeBaseline : arguments.baseline;
    const Baseline baseline =
        path.empty() || (!rewrites && path == arguments.writeBaseline) ? Baseline() : Baseline::read(path);

    Checked checked;
    IdleFilters filters(arguments.check.filter);
    arguments.options.opensEmbedded = true;
    job.forEachProduct([&](Inputs& inputs) {
        std::vector<const Process*> product;
        for (const auto& process : inputs.processes())
            product.push_back(process.get());
        arguments.check.linkedFrom = openLinkedLibraries(job, product);
        CheckResult result = check(inputs, arguments.check);
        for (const Process* process : product) {
            filters.look(*process);
            onProcess(*process);
        }
        if (!job.hasSeveralProducts()) {
            checked.result = std::move(result);
            return;
        }
        result.releaseProcesses();
        checked.result.merge(std::move(result));
    });
    filters.warn(job);
    if (!arguments.writeBaseline.empty())
        writeBaseline(job, baseline, checked);
    else if (!path.empty())
        applyBaseline(job, baseline, path, checked);
    checked.isWhole = job.isWhole();
    return checked;
}

Checked runCheckAsJson(Job& job) {
    // Held back, so that an error on the way still leaves one whole document.
    Buffer processes;
    Json list(processes);
    Checked checked = runCheck(job, [&](const Process& process) {
        writeProcessJson(list.line().beginObject(), process);
        list.endObject();
    });
    job.writeJson([&](Json& json) {
        json.key("processes").beginArray();
        job.report().out.append(processes.view());
        json.endArray();
        writeFindingsJson(job.report(), json, checked.result);
        json.key("notes")
            .strings(checked.result.notes)
            .key("accepted")
            .number(checked.accepted)
            .key("stale")
            .strings(checked.stale);
    });
    return checked;
}

} // namespace catscan
