#include "cli/command.h"

namespace catscan {
namespace {

int showLoadOrder(Job& job) {
    if (job.isFormat("json"))
        job.writeJsonOfEachProcess(
            [&](Json& json, const Process& process) { writeCallsJson(job.report(), json, process); });
    else
        job.writeTextOfEachProcess([&](const Process& process) { writeLoadOrderText(job.report(), process); });
    return kNothingToReport;
}

} // namespace

Command loadOrderCommand() {
    return {.name = "load-order",
            .operands = "INPUT...",
            .description = "Every +load and static initializer, in call order",
            .formats = "text json",
            .takes = Analysis | Verbose,
            .examples = "catscan load-order Demo.app --image Kit",
            .run = showLoadOrder};
}

} // namespace catscan
