#include "fuzz/exercise.h"
#include "support/caches.h"
#include "support/fixture.h"

#include <random>

namespace catscan::test {
namespace {

std::string cacheAsOneFile(const TestCache& cache) {
    std::string bytes = readFile(cache.main);
    for (const std::string& name : columns(cache.expected.at("files"), {"name"}))
        if (const std::size_t dot = name.find('.'); dot != std::string::npos)
            bytes += fmt::format("{}{}{}{}", kSubCacheMark, name.substr(dot), '\0', readFile(cache.folder / name));
    return bytes;
}

/// Small, well-formed files of each kind that the fuzzers take.
Words seedsFor(std::string_view target) {
    Words seeds;
    const auto add = [&](const Path& file) { seeds.push_back(readFile(file)); };
    const TemporaryFolder folder;
    const Path collide = testdata("encodings/src/collide.m");
    if (target == "image" || target == "archive") {
        for (const char* arch : {"arm64", "x86_64"}) {
            const Toolchain tools(folder / arch,
                                  {.arch = arch, .chained = true, .relativeMethods = true, .compilerFlags = "-Os"});
            const std::vector objects{tools.compile(testdata("code/associations.m"), "a.o"),
                                      tools.compile(testdata("code/swizzling.m"), "s.o"),
                                      tools.compile(collide, "c.o", "-g")};
            if (target == "archive") {
                add(tools.archive("lib.a", objects));
                continue;
            }
            std::ranges::for_each(objects, add);
            add(tools.link("lib.dylib", "-dylib -undefined dynamic_lookup", objects));
        }
        for (const char* name :
             {"armv7", "i386-simulator", "x86_64-extrel", "arm64e-threaded", "arm64_32-multistart", "arm64-catlist2"})
            if (target == "image")
                add(testdata("encodings/bin") / name);
    } else if (target == "container") {
        shell(fmt::format(
            "{0} {1} && cd {1} && ln -s Frameworks Demo.app/link && zip -qry a.zip Demo.app && zip -qr -fz b.zip a.zip",
            forShell(testdata("demo/build.sh")), forShell(folder.path())));
        for (const Path& file : {folder / "a.zip", folder / "b.zip", testdata("demo/Info.plist"),
                                 testdata("fuzz/binary.plist"), testdata("fuzz/xcframework.plist")})
            add(file);
    } else if (target == "cache") {
        for (const char* name : {"ios14-arm64e", "ios15-arm64", "ios26-simulator-arm64", "ios26-arm64e-typeoffsets"})
            seeds.push_back(cacheAsOneFile({name, folder.path()}));
    } else {
        for (const char* name : target == "origin" ? std::vector{"fuzz/companion.map", "fuzz/companion.dwarf"}
                                                   : std::vector{"stored/baseline-1.json", "stored/snapshot-1.json",
                                                                 "stored/baseline-2.json", "stored/snapshot-2.json",
                                                                 "stored/system-2.index", "stored/system-3.index"})
            add(testdata(name));
    }
    return seeds;
}

/// Cuts the file short, or changes a few of the bytes that are not padding.
std::string mutated(std::string bytes, std::mt19937& random) {
    if (random() % 8 == 0)
        return bytes.substr(0, random() % bytes.size());
    for (unsigned changes = 1 + random() % 4; changes > 0; --changes) {
        std::size_t at = random() % bytes.size();
        for (int tries = 0; tries < 200 && bytes[at] == '\0'; ++tries)
            at = random() % bytes.size();
        at = std::min<std::size_t>(at + random() % 4, bytes.size() - 1);
        const std::size_t length = std::min<std::size_t>(random() % 4 == 0 ? 4 : 1, bytes.size() - at);
        bytes.replace(at, length, length,
                      static_cast<char>(std::array<std::uint64_t, 4>{0, 0xFF, 0x7F, random()}[random() % 4]));
    }
    return bytes;
}

class Mutations : public TestWithParam<std::string_view> {};

/// With CATSCAN_SEEDS set, it also saves them there for scripts/fuzz.
TEST_P(Mutations, SeedsAreClean) {
    const Words seeds = seedsFor(GetParam());
    for (std::size_t index = 0; index < seeds.size(); ++index) {
        EXPECT_EQ(exercise(GetParam(), seeds[index]), "") << index;
        if (const char* folder = std::getenv("CATSCAN_SEEDS"))
            writeFile(Path(folder) / GetParam() / std::to_string(index), seeds[index]);
    }
}

/// With CATSCAN_MUTATIONS set, it also saves them there, to try under a time or memory limit.
TEST_P(Mutations, EndWithAResultOrANamedError) {
    const Words seeds = seedsFor(GetParam());
    std::mt19937 random(1);
    // 11,000 in all, and a tenth of that under the sanitizers.
    const unsigned count = (GetParam() == "image" ? 6000 : 1000) / (CATSCAN_SANITIZED ? 10 : 1);
    for (unsigned number = 0; number < count; ++number) {
        const std::string bytes = mutated(seeds[number % seeds.size()], random);
        ASSERT_EQ(exercise(GetParam(), bytes), "") << "mutation " << number;
        if (const char* folder = std::getenv("CATSCAN_MUTATIONS"))
            writeFile(Path(folder) / GetParam() / std::to_string(number), bytes);
    }
}

INSTANTIATE_TEST_SUITE_P(Targets, Mutations, ValuesIn(kFuzzTargets),
                         [](const auto& test) { return std::string(test.param); });

TEST(Findings, OfTheFuzzersAndOtherDamagedFilesStayFixed) {
    std::size_t count = 0;
    for (const std::string_view target : kFuzzTargets)
        for (const Path& folder : {testdata("fuzz") / target, target == "image" ? testdata("damaged") : Path()})
            for (const auto& file : exists(folder) ? fs::directory_iterator(folder) : fs::directory_iterator()) {
                EXPECT_EQ(exercise(target, readFile(file.path())), "") << file.path();
                ++count;
            }
    EXPECT_GE(count, 8);
    for (const char* name : {"bad-symbol.o", "bind-bigcount", "bind-loop64", "fat64-wrap", "import-name-at-eof",
                             "imports-symbols-offset", "truncated.a"})
        EXPECT_THAT(refusal({"categories", testdata("damaged") / name}), HasSubstr(name));
}

} // namespace
} // namespace catscan::test
