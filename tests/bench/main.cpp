// Times every command in every format beside llvm-objdump. docs/performance.md has the method and the figures.
#include "large_cache.h"
#include "shapes.h"
#include "support/format.h"

#include <catscan/catscan.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <map>
#include <sstream>

namespace catscan::test {
namespace {

using Words = std::vector<std::string>;

/// `CATSCAN` names another build to time, such as a release's.
const std::string kProgram = std::getenv("CATSCAN") != nullptr ? std::getenv("CATSCAN") : CATSCAN_PROGRAM;

struct Cost {
    double milliseconds = 0;
    double megabytes = 0;
};
using Costs = std::map<std::string, Cost>;

std::string commandLine(const Words& words) {
    return joined(words | std::views::transform(shellQuoted), " ");
}

struct Timed {
    std::string label;
    Words words;
    double dumps = 1; ///< How many runs of the peer it is compared with.
};

/// Times the commands in turn, round after round, so that a machine whose speed drifts treats them all alike. Gives
/// each its median time, and its peak resident memory in a first, untimed round. `cleanUp` runs after each round.
Costs measure(const std::vector<Timed>& commands, const std::string& cleanUp) {
    const TemporaryFolder scratch;
    Costs costs;
    std::string round = "hyperfine -N -i --runs 1 --export-csv " + forShell(scratch / "times");
    const auto started = std::chrono::steady_clock::now();
    for (const Timed& command : commands) {
        const std::string line = commandLine(command.words);
        const CommandResult first = tryShell(fmt::format(
            "$(command -v gtime || echo env time) -q -f %M -o {} {} >/dev/null", forShell(scratch / "memory"), line));
        if (first.code > 1)
            throw std::runtime_error(fmt::format("{} failed: {}", line, first.output));
        costs[command.label].megabytes = std::stod(readFile(scratch / "memory")) / 1024;
        round += " -n timed " + shellQuoted(line);
    }
    const auto rounds =
        std::clamp<std::int64_t>(std::chrono::seconds(6) / (std::chrono::steady_clock::now() - started), 5, 15);
    std::vector<std::vector<double>> times(commands.size());
    for (std::int64_t number = 0; number < rounds; ++number) {
        shell(fmt::format("{} && {}", cleanUp, round));
        std::istringstream rows(readFile(scratch / "times"));
        std::string row;
        std::getline(rows, row);
        for (std::size_t index = 0; std::getline(rows, row); ++index)
            times.at(index).push_back(1000 * std::stod(row.substr(row.find(',') + 1)));
    }
    for (std::size_t index = 0; index < commands.size(); ++index) {
        std::ranges::sort(times[index]);
        costs[commands[index].label].milliseconds = times[index][times[index].size() / 2];
    }
    return costs;
}

template <typename Work>
double millisecondsOf(Work work) {
    const auto started = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - started).count();
}

template <typename Work>
void timeCall(std::string_view name, Work work) {
    std::cout << fmt::format("| library: {} | {:.1f} | | | |\n", name, millisecondsOf(work));
}

/// Returns a message to ask `why` about.
std::string timeLibrary(const Subject& subject) {
    std::optional<Inputs> inputs;
    timeCall("Inputs", [&] { inputs.emplace(Words{subject.input}, Options{.arch = subject.arch}); });
    timeCall("processes", [&] { inputs->processes(); });
    const Process& process = *inputs->processes().at(0);
    Message message{Side::Instance, "NSObject", "init"};
    timeCall("MethodOrder of every class", [&] {
        for (const RuntimeClass* cls : process.classes())
            for (const Side side : kSides)
                if (const MethodOrder order(*cls, side);
                    !order.lists.empty() && !order.lists.back().methods.entries.empty())
                    message = {side, std::string(cls->name),
                               std::string(order.lists.back().methods.entries.back().selector)};
    });
    timeCall("loadOrder", [&] { static_cast<void>(process.loadOrder()); });
    timeCall("swizzles", [&] { static_cast<void>(process.swizzles()); });
    timeCall("uses", [&] { static_cast<void>(process.uses({&message.selector, 1})); });
    timeCall("why", [&] { static_cast<void>(process.why({&message, 1})); });
    timeCall("check", [&] { check(*inputs); });
    timeCall("diff", [&] { diff(Snapshot(*inputs), Snapshot(*inputs)); });
    return message.text();
}

Costs timeSubject(const Subject& subject) {
    std::cout << fmt::format(
        "\n### {}\n\n| Work | ms | Times faster | MB | Of the peer's memory |\n|---|---|---|---|---|\n", subject.name);
    const TemporaryFolder scratch;
    Words peerCommand{std::string(CATSCAN_FIXTURE_TOOLS) + "/llvm-objdump", "--macho", "--objc-meta-data",
                      "--arch=" + subject.arch};
    peerCommand.insert(peerCommand.end(), subject.peerFiles.begin(), subject.peerFiles.end());
    const std::string message = timeLibrary(subject);

    std::vector<Timed> commands{subject.peerFiles.empty()
                                    ? Timed{"unzip -q", {"unzip", "-q", subject.input, "-d", scratch / "out"}}
                                    : Timed{"llvm-objdump", peerCommand}};
    const auto time = [&](const std::string& label, Words words, const Words& formats, double dumps = 1) {
        words.insert(words.begin(), kProgram);
        words.insert(words.end(), {"--arch", subject.arch, "--format", ""});
        for (const std::string& format : formats) {
            words.back() = format;
            commands.push_back({fmt::format("{} {}", label, format), words, dumps});
        }
    };
    const Words plain{"text", "json"};
    const Words tables{"text", "json", "csv"};
    const Words gates{"text", "json", "markdown", "xcode", "sarif"};
    const std::string input = subject.input;
    const std::string snapshot = scratch / "snapshot";
    time("overview", {input}, plain);
    for (const char* command : {"categories", "classes", "protocols"})
        time(command, {command, input}, {"text", "json", "csv", "objc"});
    time("order", {"order", input}, tables);
    time("order --all-classes", {"order", input, "--all-classes"}, tables);
    time("why", {"why", input, message}, plain);
    time("why --selector", {"why", input, "--selector", Message::parse(message).value().selector}, {"text"});
    time("load-order", {"load-order", input}, plain);
    time("swizzles", {"swizzles", input}, {"text", "json", "markdown"});
    time("uses", {"uses", input, Message::parse(message).value().selector}, plain);
    time("check", {"check", input}, gates);
    time("snapshot", {"snapshot", input, "-o", snapshot}, {"text"});
    time("diff", {"diff", input, subject.other}, gates, 2);
    time("diff with a snapshot", {"diff", snapshot, subject.other}, {"text"}, 2);
    time("report", {"report", input, "-o", scratch / "report.html"}, {"text"});

    Costs costs = measure(commands, "rm -rf " + forShell(scratch / "out"));
    const Cost peer = costs[commands.front().label];
    for (const Timed& command : commands) {
        const Cost cost = costs[command.label];
        std::cout << fmt::format("| {} | {:.1f} | {:.1f} | {:.0f} | {:.2f} |\n", command.label, cost.milliseconds,
                                 command.dumps * peer.milliseconds / cost.milliseconds, cost.megabytes,
                                 cost.megabytes / peer.megabytes);
    }
    // It is what people use to look for hooks and senders, and takes too long to run in every round.
    if (!subject.peerFiles.empty()) {
        peerCommand[2] = "-d";
        const double disassembly = millisecondsOf([&] { shell(commandLine(peerCommand) + " >/dev/null"); });
        std::cout << fmt::format(
            "\nllvm-objdump -d takes {:.0f} ms, once. `swizzles` is {:.0f} times faster, and `uses` {:.0f}.\n",
            disassembly, disassembly / costs["swizzles text"].milliseconds,
            disassembly / costs["uses text"].milliseconds);
    }
    std::cout << std::flush;
    costs.erase(commands.front().label);
    return costs;
}

void timeShape(std::string_view shape, bool everyForm, const Path& cache) {
    std::vector<Costs> bySize;
    for (const unsigned percent : {10, 100}) {
        std::vector<Subject> subjects = generate(shape, percent, cache, everyForm && percent == 100);
        for (Subject& subject : subjects) {
            if (shape == "ipa")
                subject.peerFiles.clear();
            if (Costs costs = timeSubject(subject); &subject == &subjects.front())
                bySize.push_back(std::move(costs));
        }
    }
    for (const auto& [name, field] : {std::pair("time", &Cost::milliseconds), std::pair("memory", &Cost::megabytes)}) {
        const auto growth = [&, field = field](const auto& entry) {
            return entry.second.*field / bySize[0][entry.first].*field;
        };
        const auto worst = std::ranges::max_element(bySize[1], {}, growth);
        std::cout << fmt::format("\nTen times the {} input takes at most {:.1f} times the {} ({}).\n", shape,
                                 growth(*worst), name, worst->first);
    }
}

/// For work that the peer cannot do.
void timeAlone(std::string_view name, const std::vector<Timed>& commands) {
    Costs costs = measure(commands, "true");
    std::cout << fmt::format("\n### {}\n\n| Work | ms | MB |\n|---|---|---|\n", name);
    for (const Timed& command : commands)
        std::cout << fmt::format("| {} | {:.1f} | {:.0f} |\n", command.label, costs[command.label].milliseconds,
                                 costs[command.label].megabytes);
}

void timeSharedCache() {
    const TemporaryFolder scratch;
    const std::string cache = scratch / "dyld_shared_cache_arm64e";
    const std::string index = scratch / "os.index";
    writeLargeCache(cache);
    const Toolchain tools(scratch / "app", {});
    const std::string app = tools.executable(
        "App",
        {tools.object("app", "@implementation NSString (App) - (void)performStep3:(id)a withObject:(id)b {} @end "
                             "@implementation NSObject (App) - (void)app_own {} @end "
                             "@interface Own : NSObject @end @implementation Own @end")});
    if (tryShell(commandLine({kProgram, "check", app, "--system", cache})).output.find("[replaces-system-method]") ==
        std::string::npos)
        throw std::runtime_error("check does not find the method that the app replaces in the large cache");
    const std::vector<Timed> commands{{"index", {kProgram, "index", cache, "-o", index}},
                                      {"check with the cache", {kProgram, "check", app, "--system", cache}},
                                      {"check with its index", {kProgram, "check", app, "--system", index}},
                                      {"classes of one image", {kProgram, "classes", cache, "--image", "Kit7"}}};
    timeAlone("shared-cache", commands);
}

/// A 1 GB .ipa that is nearly all assets, half of them under a name that code could have.
void timeAssets() {
    const TemporaryFolder scratch;
    shell(fmt::format("{} {}", forShell(testdata("demo/build.sh")), forShell(scratch / "Payload")));
    const std::string asset(std::size_t{256} * 1024, 'a');
    for (unsigned number = 0; number < 4096; ++number)
        writeFile(scratch / fmt::format("Payload/Demo.app/asset{}.{}", number, number % 2 == 0 ? "png" : "bin"), asset);
    shell(fmt::format("cd {} && zip -qr0m Demo.ipa Payload", forShell(scratch.path())));
    timeAlone("assets", {{"check", {kProgram, "check", scratch / "Demo.ipa"}}});
}

Subject subjectFor(const Path& file) {
    Inputs inputs({file});
    const bool isZip = file.extension() == ".ipa" || file.extension() == ".zip";
    Subject subject{file.filename(), file, file, {}, inputs.processes().at(0)->arch()};
    if (!isZip && !is_directory(file))
        subject.peerFiles.push_back(file);
    else if (!isZip)
        for (const std::string& path : inputs.openedFiles())
            subject.peerFiles.emplace_back(path);
    return subject;
}

} // namespace
} // namespace catscan::test

int main(int count, char** arguments) try {
    using namespace catscan::test;
    Words words(arguments + 1, arguments + count);
    const bool everyForm = std::erase(words, "--quick") == 0;
    // Real apps come first.
    std::ranges::stable_partition(words, [](const std::string& word) { return std::filesystem::exists(word); });
    if (words.empty() || std::erase(words, "all") != 0) {
        words.insert(words.end(), shapeNames().begin(), shapeNames().end());
        words.insert(words.end(), {testdata("encodings/bin/armv7"), "shared-cache", "assets"});
    }
    for (const std::string& word : words) {
        if (std::ranges::count(shapeNames(), word) != 0)
            timeShape(word, everyForm, CATSCAN_BENCH_CACHE);
        else if (word == "shared-cache")
            timeSharedCache();
        else if (word == "assets")
            timeAssets();
        else
            timeSubject(subjectFor(word));
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << "bench: " << error.what() << '\n';
    return 2;
}
