#include "support/fixture.h"

namespace catscan::test {
namespace {

class Origins : public Fixture, public WithParamInterface<bool> {
protected:
    void SetUp() override {
        if (GetParam() && appleLinker().empty())
            GTEST_SKIP() << "LD64 is not set";
    }

    /// Two categories merged into Foo, and two on NSString merged with each other. B is in a static library.
    Path link(const Path& name, const std::string& padding = "") {
        const Toolchain chain =
            in(name, {.mergeCategories = true, .useAppleLinker = GetParam(), .compilerFlags = "-g"});
        const auto both = [](const char* letter) {
            return category("Foo", letter, fmt::format("- (void)test SAY\n- (void)only{} SAY", letter)) +
                   category("NSString", letter);
        };
        return chain.executable("App", {chain.object("foo", padding + classFoo("- (void)test SAY")),
                                        chain.object("a", both("A")), "-force_load",
                                        chain.archive("libSDK.a", {chain.object("b", both("B"))}), "-map",
                                        chain.folder() / "App.map"});
    }

    static Words origins(Words words, const Words& keys = {"selector", "wins", "category"}) {
        words.insert(words.begin(), "order");
        Words rows;
        const Doc process = askProcess(words);
        for (const Doc& cls : process.at("classes"))
            for (const Doc& list : cls.at("instance"))
                std::ranges::copy(columns(list.at("methods"), keys), std::back_inserter(rows));
        return rows;
    }
};

TEST_P(Origins, AStrippedImageGetsThemBackFromItsMapAndItsDsym) {
    const Path app = link("full");
    const Path dsym = folder / "symbols/Renamed.dSYM";
    shell(fmt::format("{} {} -o {}", llvmTool("dsymutil"), forShell(app), forShell(dsym)));
    const Path bare = stripped(app, folder / "release/a/App");
    const Path map = folder / "full/App.map";

    // ld64 puts the last category first, and lld the first.
    const Words expected = GetParam() ? Words{"test true B",  "test false A", "test true B", "onlyB true B",
                                              "test false A", "onlyA true A", "test false -"}
                                      : Words{"test true A",  "test false B", "test true A", "onlyA true A",
                                              "test false B", "onlyB true B", "test false -"};
    EXPECT_EQ(origins({app}), expected);
    EXPECT_EQ(origins({bare, "--link-map", map}), expected);
    EXPECT_EQ(origins({bare, "--dsym", dsym}), expected);
    EXPECT_THAT(origins({app}, {"origin"}), Each("symbol"));
    EXPECT_THAT(origins({bare, "--link-map", map}, {"origin"}), Each("link-map"));
    EXPECT_THAT(origins({bare}, {"category", "origin"}), Each("- unknown"));
    EXPECT_EQ(origins({bare}, {"selector", "wins"}), origins({app}, {"selector", "wins"}));
    EXPECT_EQ(answer({bare}, "-[Foo test]").at("rivals").at(0).at("reason"), "linker-merge");

    EXPECT_EQ(answer({bare, "--link-map", map}, "-[Foo onlyB]").at("winner").at("object"), "libSDK.a(b.o)");
    EXPECT_EQ(origins({bare, "--link-map",
                       writeFile(folder / "windows.map", "\xEF\xBB\xBF" + replaced(readFile(map), "\n", "\r\n"))}),
              expected);
    EXPECT_THAT(cli({"why", bare, "--dsym", dsym, "-[Foo onlyB]"}).out, HasSubstr("b.m:3"));
    EXPECT_THAT(cli({"check", bare, "--dsym", dsym, "--format", "xcode"}).out,
                ContainsRegex("/obj/[ab].m:2: warning: "));
    EXPECT_THAT(cli({"why", folder / "full/obj/b.o", "-[Foo onlyB]"}).out, HasSubstr("b.m:3"));
    EXPECT_THAT(refusal({"order", dsym}), HasSubstr("is a dSYM"));
    EXPECT_THAT(refusal({"order", dsym / "Contents/Resources/DWARF/App"}), HasSubstr("is a dSYM"));

    fs::copy(dsym, bare.native() + ".dSYM", fs::copy_options::recursive);
    EXPECT_EQ(origins({bare}), expected) << "a dSYM beside the input";
    EXPECT_THAT(cli({"order", bare, "-o", bare.native() + ".dSYM/Contents/Resources/DWARF/App"}).err,
                HasSubstr("will not overwrite"));
    const Path archive = folder / "A.xcarchive";
    stripped(app, archive / "Products/Applications/App.app/App");
    fs::create_directories(archive / "dSYMs");
    fs::rename(dsym, archive / "dSYMs/App.app.dSYM");
    EXPECT_EQ(origins({archive}), expected);
}

TEST_P(Origins, AMapOrDsymOfAnotherBuildIsNotBelieved) {
    const Path bare =
        stripped(link("new", "void padding(void) { puts(\"\"); puts(\"\"); }\n"), folder / "release/a/App");
    shell(fmt::format("{} {}", llvmTool("dsymutil"), forShell(link("old"))));
    const Words stale{bare, "--link-map", folder / "old/App.map", "--dsym", folder / "old/App.dSYM"};
    EXPECT_THAT(origins(stale, {"origin"}), Each("unknown"));
    Words command = stale;
    command.insert(command.begin(), "order");
    EXPECT_THAT(cli(command).err, AllOf(HasSubstr("link map is stale"), HasSubstr("UUID matches no image")));
    EXPECT_THAT(refusal({"order", bare, "--link-map", bare}), HasSubstr("is not a link map"));
}

INSTANTIATE_TEST_SUITE_P(Linkers, Origins, Bool(), [](const auto& test) { return test.param ? "ld64" : "lld"; });

using Folding = Fixture;

TEST_F(Folding, FoldedMethodsKeepTheirOwnCategoryOrNone) {
    const Words sources{classFoo(), category("Foo", "A", "- (int)one { return 1; } - (int)same { return 1; }"),
                        category("Foo", "B", "- (int)two { return 1; } - (int)same { return 1; }")};
    const auto methodsOf = [](const std::string& image) {
        EXPECT_EQ(addressOf(image, "-[Foo(A) one]"), addressOf(image, "-[Foo(B) two]"));
        Words rows;
        const Doc cls = askProcess({"order", image}).at("classes").at(0);
        for (const Doc& list : cls.at("instance"))
            std::ranges::copy(columns(list.at("methods"), {"selector", "category", "origin"}),
                              std::back_inserter(rows));
        return rows;
    };
    EXPECT_THAT(methodsOf(app("merged", sources, {.mergeCategories = true}, {"--icf=all"})),
                ElementsAre("one A symbol", "same - unknown", "two B symbol", "same - unknown"));
    EXPECT_THAT(methodsOf(app("apart", sources, {}, {"--icf=all"})),
                ElementsAre("two B list", "same B list", "one A list", "same A list"));
}

} // namespace
} // namespace catscan::test
