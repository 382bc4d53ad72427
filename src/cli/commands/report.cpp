#include "cli/checking.h"
#include "cli/command.h"

namespace catscan {
namespace {

int writePage(Job& job) {
    job.keepProductsTogether();
    writeHtml(job.report(), job.keep(runCheck(job, [](const Process&) {})).result, [&] { return job.problems(); });
    job.printReceipt();
    return kNothingToReport;
}

} // namespace

Command reportCommand() {
    return {.name = "report",
            .operands = "INPUT... -o FILE",
            .description = "One self-contained HTML page",
            .formats = "text json",
            .takes = Analysis | Rules | LinkedFrom | AllClasses | NeedsOutput,
            .examples = "catscan report Demo.app -o Demo.html",
            .run = writePage};
}

} // namespace catscan
