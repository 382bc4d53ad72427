#include "cli/command.h"

namespace catscan {
namespace {

int showOrder(Job& job) {
    const Report report = job.report();
    if (job.isFormat("json")) {
        job.writeJsonOfEachProcess([&](Json& json, const Process& process) { writeOrderJson(report, json, process); });
    } else if (job.isFormat("csv")) {
        writeOrderCsvHeader(report);
        job.forEachProcess([&](const Process& process) { writeOrderCsv(report, process); });
    } else {
        bool anyExternal = false;
        job.writeTextOfEachProcess([&](const Process& process) { anyExternal |= writeOrderText(report, process); });
        if (anyExternal)
            writeExternalClassNote(report);
    }
    return kNothingToReport;
}

} // namespace

Command orderCommand() {
    return {.name = "order",
            .operands = "INPUT...",
            .description = "Each class's lists after attachCategories, with winners and shadowed entries",
            .formats = "text json csv",
            .takes = Analysis | AllClasses,
            .examples = "catscan order Demo.app --class NSString\n"
                        "catscan order Demo.app --os ios12 --selector 'trim*'",
            .run = showOrder};
}

} // namespace catscan
