#include "fuzz/exercise.h"

#include "cli/run.h"
#include "support/format.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace catscan::test {
namespace {

using Words = std::vector<std::string>;

std::string faultOf(const Words& words, const Path& file) {
    std::string out;
    std::string err;
    const int code = run(words, {.out = [&](std::string_view bytes) { out += bytes; },
                                 .err = [&](std::string_view bytes) { err += bytes; }});
    const auto has = [&](const char* word) { return std::ranges::count(words, word) != 0; };
    const auto isControl = [](char letter) { return letter != '\n' && static_cast<unsigned char>(letter) < ' '; };
    const char* fault = nullptr;
    if (code < 0 || code > 2)
        fault = "an exit code above 2";
    else if ((has("json") || has("snapshot")) && !nlohmann::json::accept(out))
        fault = "invalid JSON";
    else if (std::ranges::any_of(out, isControl) || std::ranges::any_of(err, isControl))
        fault = "a control character";
    else if (code == 2 && err.find(file.native()) == std::string::npos)
        fault = "exit 2 without the file's name";
    return fault == nullptr ? "" : formatted("{} from: catscan {}\n{}", fault, joined(words, " "), err);
}

std::vector<Words> commandsFor(std::string_view target, std::string_view bytes, const Path& folder, Path& file) {
    const std::string image = companionImage();
    if (target == "container" && !bytes.starts_with("PK")) {
        file = folder / "bundles";
        for (const char* bundle : {"A.app", "B.xcframework"})
            writeFile(file / bundle / "Info.plist", bytes);
        if (!exists(file / "A.app/A"))
            copy_file(image, file / "A.app/A");
        return {{file, "--format", "json"}};
    }
    writeFile(file, bytes);
    if (target == "origin")
        return {{"check", image, bytes.starts_with("\xCF\xFA") ? "--dsym" : "--link-map", file, "--format", "json"}};
    if (target == "stored" && bytes.starts_with("catscan-index"))
        return {{"check", image, "--system", file, "--format", "json"},
                {"order", image, "--system", file},
                {"why", image, "--system", file, "+[Local make]"}};
    if (target == "stored")
        return {{"check", image, "--baseline", file, "--format", "json"}, {"diff", file, image}};
    // Each input gets the tables and the replay. The format varies with its size, to reach them all at less cost.
    const std::string format = bytes.size() % 3 == 0 ? "text" : "json";
    const std::string tableFormat = bytes.size() % 3 == 1 ? "csv" : format;
    return {{"categories", file, "--arch", "all", "--format", "json"},
            {"classes", file, "--format", tableFormat},
            {"order", file, "--all-classes", "--format", tableFormat},
            {"why", file, "--selector", "clash", "--format", format},
            {"check", file, "--enable", "hides-inherited-method,unprefixed-selector", "--format", format},
            bytes.size() % 2 == 0 ? Words{"load-order", file, "--os", "ios12", "--format", format}
                                  : Words{"snapshot", file}};
}

} // namespace

Path companionImage() {
    return testdata("fuzz/companion");
}

std::string exercise(std::string_view target, std::string_view bytes) {
    static const TemporaryFolder folder;
    // Two levels down, because a bare executable may look for libraries one folder up.
    Path file = folder / "a/b/input";
    for (const Words& words : commandsFor(target, bytes, folder.path(), file))
        if (std::string fault = faultOf(words, file); !fault.empty())
            return fault;
    return {};
}

} // namespace catscan::test
