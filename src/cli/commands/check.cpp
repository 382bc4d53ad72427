#include "cli/checking.h"
#include "cli/command.h"

#include <algorithm>

namespace catscan {
namespace {

int gate(Job& job) {
    const Checked& checked =
        job.keep(job.isFormat("json") ? runCheckAsJson(job) : runCheck(job, [](const Process&) {}));
    if (job.isFormat("xcode"))
        writeFindingsXcode(job.report(), checked.result);
    else if (job.isFormat("sarif"))
        writeFindingsSarif(job.report(), checked.result, job.problems());
    else if (job.isFormat("markdown"))
        writeFindingsMarkdown(job.report(), checked);
    else if (job.isFormat("text"))
        writeFindingsText(job.report(), checked);

    const std::string& level = job.arguments.failOn;
    const Severity least = level == "note" ? Severity::Note : level == "warning" ? Severity::Warning : Severity::Error;
    const bool fails =
        std::ranges::any_of(checked.result.findings, [&](const Finding& finding) { return finding.severity >= least; });
    return fails && level != "never" ? kSomethingToReport : kNothingToReport;
}

void prepare(Arguments& arguments) {
    if (arguments.failOn == "none")
        arguments.failOn = "never";
    if (arguments.failOn != "note" && arguments.failOn != "warning" && arguments.failOn != "error" &&
        arguments.failOn != "never")
        throw Error("--fail-on takes note, warning, error or never");
    if (!arguments.output.empty() && arguments.output == arguments.writeBaseline)
        throw Error("-o and --write-baseline name the same file");
}

} // namespace

Command checkCommand() {
    return {.name = "check",
            .operands = "INPUT...",
            .description = "Findings, for a build gate",
            .formats = "text json xcode sarif markdown",
            .takes = Analysis | Rules | LinkedFrom | FailOn | Gate | Verbose,
            .examples = "catscan check Demo.app --write-baseline catscan-baseline.json\n"
                        "catscan check Demo.app --baseline catscan-baseline.json --format xcode",
            .run = gate,
            .prepare = prepare};
}

} // namespace catscan
