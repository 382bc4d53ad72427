#include "cli/checking.h"
#include "cli/command.h"
#include "support/format.h"

namespace catscan {
namespace {

/// What to type after another command, to ask about the same inputs.
std::string wordsToGoOn(const Arguments& arguments) {
    constexpr std::size_t kLongestShown = 48;
    const Options& options = arguments.options;
    std::vector<std::string> words = arguments.inputs;
    for (const auto& [name, values] :
         {std::pair("--arch", std::span(&options.arch, 1)), std::pair("--platform", std::span(&options.platform, 1)),
          std::pair("--os", std::span(&options.os, 1)), std::pair("--system", std::span(&options.system, 1)),
          std::pair("--dlopen", std::span(options.dlopen)), std::pair("--search-path", std::span(options.searchPaths)),
          std::pair("--dsym", std::span(options.dsyms)), std::pair("--link-map", std::span(options.linkMaps))})
        for (const std::string& value : values)
            if (!value.empty())
                words.insert(words.end(), {name, value});
    const std::string text = joined(words | std::views::transform(shellQuoted), " ");
    return text.size() <= kLongestShown ? text : "INPUT";
}

int showOverview(Job& job) {
    if (job.isFormat("json")) {
        job.keep(runCheckAsJson(job));
        return kNothingToReport;
    }
    Overview overview(job.report());
    overview.finish(job.keep(runCheck(job, [&](const Process& process) { overview.add(process); })),
                    wordsToGoOn(job.arguments));
    return kNothingToReport;
}

} // namespace

Command overviewCommand() {
    return {.name = "overview",
            .operands = "INPUT...",
            .description = "What an app or SDK extends, overrides, runs at launch and swizzles; the default command",
            .formats = "text json",
            .takes = Analysis | Rules | LinkedFrom,
            .examples = "catscan Demo.app",
            .run = showOverview};
}

} // namespace catscan
