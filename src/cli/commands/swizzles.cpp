#include "cli/command.h"

namespace catscan {
namespace {

int showSwizzles(Job& job) {
    const Report report = job.report();
    if (job.isFormat("json")) {
        job.writeJsonOfEachProcess(
            [&](Json& json, const Process& process) { writeSwizzlesJson(report, json, process); });
    } else if (job.isFormat("markdown")) {
        Markdown page;
        job.forEachProcess([&](const Process& process) { addSwizzlesMarkdown(report, page, process); });
        page.finish(report.out);
    } else {
        job.writeTextOfEachProcess([&](const Process& process) { writeSwizzlesText(report, process); });
    }
    return kNothingToReport;
}

void prepare(Arguments& arguments) {
    arguments.options.opensEmbedded = true;
}

} // namespace

Command swizzlesCommand() {
    return {.name = "swizzles",
            .operands = "INPUT...",
            .description = "Every hook that the code installs, at launch or later",
            .formats = "text json markdown",
            .takes = Analysis,
            .examples = "catscan swizzles Demo.app\n"
                        "catscan swizzles Kit.xcframework --class 'UI*'",
            .run = showSwizzles,
            .prepare = prepare};
}

} // namespace catscan
