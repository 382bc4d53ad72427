// The scripts behind the GitHub action and the Homebrew formula, with a `gh` that copies from a folder.
#include "support/fixture.h"

namespace catscan::test {
namespace {

class Packaging : public Fixture {
protected:
    CommandResult run(const std::string& environment, const std::string& script, const std::string& arguments = "") {
        return tryShell(fmt::format("cd {} && PATH=$PWD/bin:{}:$PATH {} {} {}", forShell(folder.path()),
                                    forShell(Path(CATSCAN_PROGRAM).parent_path()), environment,
                                    forShell(Path(CATSCAN_SOURCE_DIR) / "packaging" / script), arguments));
    }

    /// The exit code and the job summary.
    std::pair<int, std::string> gate(const std::string& inputs) {
        writeFile(folder / "summary", "");
        const int code = run("GITHUB_STEP_SUMMARY=summary " + inputs, "action/gate.sh").code;
        return {code, readFile(folder / "summary")};
    }
};

TEST_F(Packaging, TheActionGatesAndWritesTheSummary) {
    const std::string a = category("Foo", "A");
    const std::string b = category("Foo", "B");
    const std::string image = app("my build", {classFoo(), a, b});
    const std::string product = "PRODUCT=" + forShell(image);
    EXPECT_THAT(gate(product), Pair(1, HasSubstr("category-conflict")));
    EXPECT_THAT(gate(product + " ARGUMENTS='--disable\r\ncategory-conflict\n'"), Pair(0, HasSubstr("No findings")));
    EXPECT_EQ(gate("PRODUCT=missing").first, 2);

    cli({"check", image, "--write-baseline", folder / "baseline"});
    EXPECT_EQ(gate(product + " BASELINE=baseline").first, 0);
    cli({"snapshot", app("old", {classFoo(), b, a}), "-o", folder / "snapshot"});
    EXPECT_THAT(gate(product + " BASELINE=baseline SNAPSHOT=snapshot"), Pair(1, HasSubstr("winner-changed")));
}

TEST_F(Packaging, TheActionInstallsOnlyAnArchiveWithTheRightChecksum) {
    writeFile(folder / "catscan-1.2-macos-arm64/bin/catscan", "the program");
    fs::permissions(writeFile(folder / "bin/gh", fmt::format("#!/bin/sh\ncp {}/release/* .", forShell(folder.path()))),
                    fs::perms::owner_all);
    const std::string archive = "catscan-1.2-macos-arm64.tar.gz";
    shell(fmt::format("cd {0} && mkdir release && tar -czf release/{1} catscan-1.2-macos-arm64 && cd release && "
                      "shasum -a 256 {1} >SHA256SUMS",
                      forShell(folder.path()), archive));
    const std::string runner =
        "RUNNER_OS=macOS RUNNER_ARCH=ARM64 RUNNER_TEMP=$PWD REPOSITORY=a/b GITHUB_PATH=$PWD/path";
    ASSERT_EQ(run(runner, "action/install.sh").code, 0);
    const std::string path = readFile(folder / "path");
    EXPECT_EQ(readFile(path.substr(0, path.size() - 1) + "/catscan"), "the program");

    writeFile(folder / "release/SHA256SUMS", std::string(64, '0') + "  " + archive + '\n');
    EXPECT_NE(run(runner, "action/install.sh").code, 0);
    EXPECT_EQ(readFile(folder / "path"), path);
}

TEST_F(Packaging, TheFormulaNamesEachArchiveInTheGivenRepository) {
    std::string sums;
    for (const char* target : {"linux-arm64", "linux-x86_64", "macos-arm64"})
        sums += fmt::format("sum-of-{0}  catscan-1.2-{0}.tar.gz\n", target);
    writeFile(folder / "sums", sums);
    EXPECT_THAT(run("", "homebrew/formula.sh", "a/b sums").output, HasSubstr("no archive for macos-x86_64"));
    writeFile(folder / "sums", sums + "last  catscan-1.2-macos-x86_64.tar.gz\n");
    EXPECT_THAT(run("", "homebrew/formula.sh", "a/b sums").output,
                HasSubstr("on_macos do\n    on_arm do\n"
                          "      url \"https://github.com/a/b/releases/download/v1.2/catscan-1.2-macos-arm64.tar.gz\"\n"
                          "      sha256 \"sum-of-macos-arm64\""));
}

} // namespace
} // namespace catscan::test
