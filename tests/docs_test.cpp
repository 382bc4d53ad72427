// Runs the examples in the docs, and validates real output against the schemas.
#include "support/fixture.h"

#include <catscan/check.h>

#include <llvm/ADT/StringExtras.h>

namespace catscan::test {
namespace {

const Path kRoot = CATSCAN_SOURCE_DIR;

/// The fenced blocks of one language.
Words blocksIn(const std::string& page, const std::string& language) {
    Words blocks;
    const std::string fence = "```" + language + '\n';
    for (std::size_t at = 0; (at = page.find(fence, at)) != std::string::npos;) {
        at += fence.size();
        blocks.push_back(page.substr(at, page.find("```", at) - at));
    }
    return blocks;
}

class Docs : public Fixture {
protected:
    void SetUp() override { shell(fmt::format("{} {}", forShell(testdata("demo/build.sh")), forShell(folder.path()))); }

    CommandResult inDemoFolder(const std::string& command) {
        return tryShell(fmt::format("cd {} && export PATH={}:$PATH && {}", forShell(folder.path()),
                                    forShell(Path(CATSCAN_PROGRAM).parent_path()), command));
    }

    void expectValid(const char* schema, const Words& documents) {
        std::string command = R"("${CATSCAN_PYTHON:-/usr/bin/python3}" -W ignore -m jsonschema)";
        for (std::size_t index = 0; index < documents.size(); ++index)
            command += " -i " + forShell(writeFile(folder / fmt::format("document{}.json", index), documents[index]));
        const CommandResult result = tryShell(command + " -F '{error.json_path}: {error.message}\n' " +
                                              forShell(kRoot / "docs/schemas" / schema));
        EXPECT_EQ(result.code, 0) << result.output.substr(0, 2000);
    }

    const std::string demo = folder / "Demo.app";
};

TEST_F(Docs, ConsoleExamplesPrintWhatTheyShow) {
    std::size_t count = 0;
    for (const char* page : {"README.md", "docs/commands.md", "docs/rules.md", "docs/ci.md", "docs/tasks.md"})
        for (const std::string& block : blocksIn(readFile(kRoot / page), "console")) {
            std::string transcript;
            for (llvm::StringRef line : llvm::split(block, '\n'))
                if (line.consume_front("$ ")) {
                    transcript += fmt::format("$ {}\n{}", line.str(), inDemoFolder(line.str()).output);
                    ++count;
                }
            EXPECT_EQ(transcript, block) << page;
        }
    EXPECT_GE(count, 8);
}

TEST_F(Docs, EachRuleHasASectionWhoseExampleFires) {
    const std::string page = readFile(kRoot / "docs/rules.md");
    for (const Rule& rule : rules()) {
        const std::size_t start = page.find(fmt::format("\n## {}\n", rule.name));
        ASSERT_NE(start, std::string::npos) << rule.name;
        for (const std::string& source : blocksIn(page.substr(start, page.find("\n## ", start + 1) - start), "objc"))
            EXPECT_THAT(findings({tools.object("example", source, "-fobjc-weak"), "--enable", std::string(rule.name)}),
                        AllOf(Not(IsEmpty()), Each(StartsWith(std::string(rule.name)))));
    }
}

TEST_F(Docs, TheRecipesGate) {
    const std::string page = readFile(kRoot / "docs/ci.md");
    const std::string workflow = blocksIn(page, "yaml").at(0);
    writeFile(folder / "CMakeLists.txt",
              "cmake_minimum_required(VERSION 3.22)\nproject(recipe NONE)\nenable_testing()\n" +
                  blocksIn(page, "cmake").at(0));
    const Words recipes{"export TARGET_BUILD_DIR=. WRAPPER_NAME=Demo.app SRCROOT=. && " + blocksIn(page, "sh").at(0),
                        workflow.substr(0, workflow.find('\n')).substr(std::string_view("- run: ").size()),
                        "cmake -B recipe -DAPP=$PWD/Demo.app && ctest --test-dir recipe --no-tests=error"};
    for (const bool accepted : {false, true}) {
        inDemoFolder(fmt::format("catscan check Demo.app --write-baseline catscan-baseline.json {}",
                                 accepted ? "" : "--class Greeter"));
        for (const std::string& recipe : recipes)
            EXPECT_EQ(inDemoFolder(recipe).code == 0, accepted) << recipe;
    }
}

TEST_F(Docs, OutputMatchesTheSchemas) {
    const std::string stripped = testdata("fuzz/companion");
    const std::string code = testdata("code/arm64e-Os");
    Patch damaged(app("damaged", {classFoo(), category("Foo", "A")}));
    damaged.set(damaged.symbol("__OBJC_$_CATEGORY_Foo_$_A"), std::array<std::uint64_t, 3>{1, 1, 1});
    Words outputs;
    Words baselines;
    Words snapshots;
    for (const std::string& input :
         {demo, stripped, code, damaged.save(), std::string(testdata("damaged/truncated.a"))}) {
        for (Words words :
             {Words{"overview"}, Words{"categories"}, Words{"classes"}, Words{"order", "--all-classes"},
              Words{"load-order"}, Words{"check"}, Words{"protocols"}, Words{"swizzles"}, Words{"diff", demo},
              Words{"why", "-[Greeter test]", "-[Local clash]", "-[NSString direct]", "+[Foo initialize]"},
              Words{"snapshot", "-o", folder / "receipt"}}) {
            words.insert(words.end(), {input, "--format", "json"});
            outputs.push_back(cli(words).out);
        }
        outputs.push_back(cli({"uses", input, "*", "--format", "json"}).out);
        snapshots.push_back(cli({"snapshot", input}).out);
        cli({"check", input, "--write-baseline", folder / "baseline"});
        baselines.push_back(readFile(folder / "baseline"));
    }
    expectValid("output.schema.json", outputs);
    expectValid("baseline.schema.json", baselines);
    expectValid("snapshot.schema.json", snapshots);
}

} // namespace
} // namespace catscan::test
