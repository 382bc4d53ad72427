#include "support/fixture.h"

namespace catscan::test {
namespace {

class Baselines : public Fixture {
protected:
    void accept(const std::string& image) { ASSERT_EQ(cli({"check", image, "--write-baseline", path}).code, 0); }
    Result gate(const std::string& image) { return cli({"check", image, "--baseline", path}); }

    const std::string path = folder / "baseline.json";
    const std::string a = category("NSString", "A");
    const std::string b = category("NSString", "B");
};

TEST_F(Baselines, AnAcceptedConflictFiresAgainWhenItsWinnerFlips) {
    const Path first = buildCase("two_categories", folder / "first", {});
    const Path swapped = buildCase("two_categories_swapped", folder / "swapped", {});
    accept(first);
    EXPECT_EQ(gate(first).code, 0);
    EXPECT_EQ(gate(stripped(first, folder / "a/b/Renamed")).code, 0);
    EXPECT_EQ(gate(swapped).code, 1);
    EXPECT_THAT(gate(swapped).out, HasSubstr("the baseline accepted Foo(B)"));
    EXPECT_EQ(gate(stripped(swapped, folder / "a/b/Renamed")).code, 1);
    EXPECT_THAT(readFile(path), AllOf(Not(HasSubstr(folder.path().native())), Not(HasSubstr("0x"))));
}

TEST_F(Baselines, StrippingAMergedBuildFiresNothing) {
    const std::string twice = category("NSArray", "Twice", "- (void)one SAY - (void)two SAY");
    const std::string full = app("merged", {classFoo("- (void)test SAY"), category("Foo", "A"), a, b, twice, twice},
                                 {.mergeCategories = true});
    const std::string bare = stripped(full, folder / "a/b/App");
    for (const auto& [written, checked] : {std::pair(full, bare), std::pair(bare, full)}) {
        fs::remove(path);
        accept(written);
        const Result result = gate(checked);
        EXPECT_EQ(result.code, 0) << result.out;
        EXPECT_THAT(result.err, IsEmpty()) << "the winners are known by their code";
    }
}

TEST_F(Baselines, OnlyNewFindingsFailAndStaleOnesAreReported) {
    accept(app("old", {a, b}));
    const std::string newer = app("new", {category("NSArray", "A"), category("NSArray", "B")});
    const Doc result = ask({"check", newer, "--baseline", path}, 1);
    EXPECT_THAT(columns(result.at("findings"), {"class"}), ElementsAre("NSArray"));
    EXPECT_EQ(result.at("stale"), Doc::array({"category-conflict -[NSString test]"}));
    EXPECT_THAT(ask({"check", newer, "--baseline", path, "--class", "NSArray"}, 1).at("stale"), IsEmpty());
    EXPECT_EQ(gate(app("worse", {category("NSString", "A", "- (int)test { return 0; }"), b})).code, 1)
        << "it became an error";
}

TEST_F(Baselines, AnotherRivalIsNewEvenWithoutSymbols) {
    const std::string foo = classFoo("- (void)test SAY");
    for (const bool merged : {false, true}) {
        fs::remove(path);
        const std::string old = app("old", {foo, category("Foo", "A")}, {.mergeCategories = merged});
        accept(old);
        EXPECT_EQ(
            gate(stripped(app("new", {foo, category("Foo", "B"), category("Foo", "A")}, {.mergeCategories = merged}),
                          folder / "a/b/App"))
                .code,
            1);
        accept(stripped(old, folder / "a/b/App"));
        EXPECT_THAT(readFile(path), AllOf(HasSubstr(R"("category":"A")"), Not(HasSubstr("unknown"))))
            << "a rewrite keeps the known winner";
    }
}

TEST_F(Baselines, EachProcessAndSliceKeepsItsOwnWinner) {
    const auto product = [&](const Words& extension) {
        fs::create_directories(folder / "A.app/E.appex");
        fs::copy(app("main", {a, b}), folder / "A.app/A", fs::copy_options::overwrite_existing);
        fs::copy(app("extension", extension), folder / "A.app/E.appex/E", fs::copy_options::overwrite_existing);
        return (folder / "A.app").native();
    };
    accept(product({b, a}));
    EXPECT_EQ(gate(product({b, a})).code, 0);
    EXPECT_EQ(gate(product({a, b})).code, 1);

    const std::string fat = folder / "Fat";
    const std::string intel = app("intel", {b, a}, {.arch = "x86_64"});
    shell(fmt::format("{} -create {} {} -output {}", llvmTool("llvm-lipo"), forShell(app("arm", {a, b})),
                      forShell(intel), forShell(fat)));
    accept(fat);
    const std::string text = readFile(path);
    EXPECT_EQ(gate(fat).code, 0);
    EXPECT_EQ(gate(app("flipped", {b, a})).code, 1);
    EXPECT_EQ(cli({"check", fat, "--arch", "arm64", "--write-baseline", path}).code, 0);
    EXPECT_EQ(readFile(path), text);
}

TEST_F(Baselines, ReasonsSurviveARewrite) {
    accept(app("old", {a, b}));
    writeFile(path, replaced(readFile(path), R"("reason":"")", R"("reason":"café is \"fine\"")"));
    const std::string newer = app("new", {b, a, category("NSArray", "A"), category("NSArray", "B")});
    EXPECT_EQ(cli({"check", newer, "--write-baseline", path, "--class", "NSArray"}).code, 0);
    accept(newer);
    EXPECT_THAT(columns(Doc::parse(readFile(path)).at("accepted"), {"class", "winner/category", "reason"}),
                ElementsAre("NSArray B ", "NSString A café is \"fine\""));
}

TEST_F(Baselines, AFileSavedAnotherWayIsRead) {
    const std::string image = app("old", {a, b});
    accept(image);
    const std::string text = readFile(path);
    std::string wide = "\xFF\xFE";
    for (const char letter : text)
        (wide += letter) += '\0';
    for (const std::string& saved : {"\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"), wide, Doc::parse(text).dump()}) {
        writeFile(path, saved);
        EXPECT_EQ(gate(image).code, 0);
    }
}

TEST_F(Baselines, ADamagedOrNewerFileIsRefusedAndLeftAlone) {
    const std::string image = app("old", {a, b});
    accept(image);
    const std::string text = readFile(path);
    for (const auto& [damaged, cause] :
         {std::pair(replaced(text, R"("version":2)", R"("version":3)"), "version 3, newer"),
          std::pair(text.substr(0, 80), "at line 6"),
          std::pair(replaced(text, "\"reason\"", "\"resaon\""), "accepted[0] has \"resaon\""),
          std::pair(replaced(text, "\"-test\"", "7"), "accepted[0].method must be a string"),
          std::pair(replaced(text, "\"reason\"", "\"over\":[],\"reason\""), "accepted[0] has \"over\" twice"),
          std::pair(replaced(text, R"("version":2)", R"("version":1.5)"), "version must be a whole number"),
          std::pair(text + '\0', "NUL bytes"), std::pair(std::string(1'000'000, '['), "unexpected end of input"),
          std::pair(std::string("[]"), "is not a catscan baseline")}) {
        writeFile(path, damaged);
        EXPECT_THAT(refusal({"check", image, "--baseline", path}), AllOf(HasSubstr(path), HasSubstr(cause)));
        EXPECT_EQ(cli({"check", image, "--write-baseline", path}).code, 2);
        EXPECT_EQ(readFile(path), damaged);
    }
    writeFile(path, text);
    EXPECT_EQ(cli({"check", writeFile(folder / "junk", "junk"), "--write-baseline", path}).code, 2);
    EXPECT_EQ(readFile(path), text);
}

TEST_F(Baselines, StoredFilesOfEveryVersionOpen) {
    const std::string image = testdata("fuzz/companion");
    for (const char* baseline : {"stored/baseline-1.json", "stored/baseline-2.json"})
        EXPECT_EQ(ask({"check", image, "--baseline", testdata(baseline)}).at("accepted"), 4);
    for (const char* snapshot : {"stored/snapshot-1.json", "stored/snapshot-2.json"})
        EXPECT_THAT(ask({"diff", testdata(snapshot), image}).at("changes"), IsEmpty());
    for (const char* index : {"stored/system-2.index"})
        EXPECT_THAT(findings({image, "--system", testdata(index)}),
                    Contains("replaces-system-method error NSObject clash"));
}

} // namespace
} // namespace catscan::test
