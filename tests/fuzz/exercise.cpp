#include "fuzz/exercise.h"

#include "cli/run.h"
#include "support/format.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/xxhash.h>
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
    else if ((has("json") || has("snapshot") || (has("sarif") && !out.empty())) && !nlohmann::json::accept(out))
        fault = "invalid JSON";
    else if (std::ranges::any_of(out, isControl) || std::ranges::any_of(err, isControl))
        fault = "a control character";
    else if (code == 2 && err.find(file.native()) == std::string::npos)
        fault = "exit 2 without the file's name";
    return fault == nullptr ? "" : fmt::format("{} from: catscan {}\n{}", fault, joined(words, " "), err);
}

std::vector<Words> commandsForCache(llvm::StringRef bytes, const Path& file) {
    remove_all(file.parent_path());
    llvm::SmallVector<llvm::StringRef> parts;
    bytes.split(parts, kSubCacheMark, /*MaxSplit=*/32);
    writeFile(file, parts.front());
    for (const llvm::StringRef part : llvm::drop_begin(parts)) {
        const auto [suffix, contents] = part.split('\0');
        if (suffix.size() < 32 && suffix.starts_with(".") && !suffix.contains('/'))
            writeFile(file.native() + suffix.str(), contents);
    }
    const std::string app = testdata("caches/App");
    return {{"classes", file, "--format", "json"},
            {"categories", file},
            {"check", app, "--system", file, "--format", "json"},
            {"order", app, "--system", file, "--all-classes"},
            {"index", file, "-o", file.parent_path() / "index"}};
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
    if (target == "cache")
        return commandsForCache(bytes, file);
    writeFile(file, bytes);
    if (target == "origin")
        return {{"check", image, bytes.starts_with("\xCF\xFA") ? "--dsym" : "--link-map", file, "--format", "json"}};
    if (target == "stored" && bytes.starts_with("catscan-index"))
        return {{"check", image, "--system", file, "--format", "json"},
                {"order", image, "--system", file},
                {"why", image, "--system", file, "+[Local make]"}};
    if (target == "stored")
        return {{"check", image, "--baseline", file, "--format", "json"}, {"diff", file, image}};
    // Each input gets the tables and the replay. Its hash picks formats and one more command, to reach all at less
    // cost.
    const std::uint64_t choice = llvm::xxh3_64bits(llvm::StringRef(bytes));
    const std::string format = choice % 3 == 0 ? "text" : "json";
    const std::string tableFormat = choice % 3 == 1 ? "csv" : format;
    const std::string gateFormat = std::array{"text", "json", "xcode", "sarif"}[choice / 3 % 4];
    const std::array<Words, 9> rarer{{{"uses", file, "*", "--format", format},
                                      {"classes", file, "--format", "objc"},
                                      {"protocols", file, "--format", "objc"},
                                      {"load-order", file, "--os", "ios12", "--format", format},
                                      {"snapshot", file},
                                      {"diff", image, file, "--format", gateFormat},
                                      {"report", file, "-o", "-"},
                                      {"check", image, "--linked-from", file, "--format", gateFormat},
                                      {file}}};
    return {{"categories", file, "--arch", "all", "--format", "json"},
            {"classes", file, "--format", tableFormat},
            {"order", file, "--all-classes", "--format", tableFormat},
            {"why", file, "--selector", "clash", "--format", format},
            {"swizzles", file, "--format", format},
            {"check", file, "--enable", "hides-inherited-method,unprefixed-selector", "--format", gateFormat},
            rarer[choice / 12 % rarer.size()]};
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
