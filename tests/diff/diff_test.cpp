#include "support/fixture.h"

namespace catscan::test {
namespace {

class Diffs : public Fixture {
protected:
    /// Also checks that a snapshot can stand in for either side.
    Words changes(const std::string& before, const std::string& after, int code) {
        const Doc direct = ask({"diff", before, after}, code);
        const std::string snapshot = folder / "snapshot.json";
        for (const std::string& side : {before, after}) {
            EXPECT_EQ(cli({"snapshot", side, "-o", snapshot}).code, 0);
            EXPECT_EQ(ask({"diff", side == before ? snapshot : before, side == before ? after : snapshot}, code)
                          .at("changes"),
                      direct.at("changes"));
        }
        return columns(direct.at("changes"), {"kind", "class", "category", "selector"});
    }
    Words changes(const Words& before, const Words& after, int code) {
        return changes(app("before", before), app("after", after), code);
    }

    static std::string loading(const char* name) { return category("NSString", name, "+ (void)load SAY"); }
    const std::string a = category("NSString", "A");
};

TEST_F(Diffs, SwappedCategoriesChangeTheWinner) {
    EXPECT_THAT(changes(buildCase("two_categories", folder / "a", {}),
                        buildCase("two_categories_swapped", folder / "b", {}), 1),
                ElementsAre("winner-changed Foo A test", StartsWith("load-moved Foo")));
}

TEST_F(Diffs, AnotherFixupFormatIsNoChange) {
    EXPECT_THAT(changes(buildCase("diamond", folder / "a", {}),
                        buildCase("diamond", folder / "b", {.chained = true, .relativeMethods = true}), 0),
                IsEmpty());
}

TEST_F(Diffs, MergingAndStrippingAreNoChange) {
    const Words sources{classFoo("- (void)test SAY"), category("Foo", "A", "- (void)test SAY - (void)more SAY"), a,
                        category("NSString", "B", "- (void)other SAY")};
    const std::string apart = app("apart", sources);
    const std::string merged = app("merged", sources, {.mergeCategories = true});
    const std::string bare = stripped(merged, folder / "a/b/Renamed");
    EXPECT_THAT(changes(apart, merged, 0), IsEmpty());
    EXPECT_THAT(ask({"diff", apart, merged}).at("notes"), IsEmpty());
    EXPECT_THAT(changes(apart, bare, 0), IsEmpty());
    EXPECT_THAT(changes(bare, merged, 0), IsEmpty());
    for (const std::string& old : {apart, bare})
        EXPECT_THAT(ask({"diff", old, bare}).at("notes"), IsEmpty()) << "the winner is known by its code";
}

TEST_F(Diffs, MergingThatChangesTheWinnerIsAChange) {
    const Words sources{a, category("NSString", "B")};
    EXPECT_THAT(changes(app("apart", sources), app("merged", sources, {.mergeCategories = true}), 1),
                ElementsAre("winner-changed NSString A test"));
}

TEST_F(Diffs, AMergedCategoryThatIsLostShowsWithoutSymbols) {
    const auto release = [&](const char* name, const Words& sources) {
        return stripped(app(name, sources, {.mergeCategories = true}), folder / name / "a/b/App").native();
    };
    const std::string old = release("old", {classFoo(), category("Foo", "A")});
    EXPECT_THAT(changes(old, release("new", {classFoo(), "SEL wanted(void) { return @selector(test); }"}), 1),
                ElementsAre("method-removed Foo - test"));
    EXPECT_THAT(changes(old, release("unused", {classFoo()}), 0), IsEmpty()) << "nothing sends it any more";
}

TEST_F(Diffs, AdditionsThatContestNothingPass) {
    EXPECT_THAT(changes({a},
                        {category("NSString", "A", "- (void)test SAY - (void)more SAY"), category("NSArray", "B"),
                         classFoo("- (void)own SAY")},
                        0),
                ElementsAre("category-added NSArray B -", "method-added NSString A more"));
    EXPECT_THAT(changes({a}, {category("NSString", "Loser"), a}, 1), ElementsAre("category-added NSString Loser -"));
    EXPECT_THAT(changes({a}, {a, loading("L")}, 1),
                ElementsAre("load-added NSString L load", "category-added NSString L -"));
}

TEST_F(Diffs, HidingAnInheritedMethodChangesTheWinner) {
    const std::string classes = classFoo("- (void)test SAY") + "@interface Sub : Foo @end @implementation Sub @end";
    EXPECT_THAT(changes(Words{classes}, Words{classes + category("Sub", "A")}, 1),
                ElementsAre("winner-changed Sub A test", "category-added Sub A -"));
}

TEST_F(Diffs, HidingIsSeenThroughTheRootAndWithoutSymbols) {
    const std::string classes = classFoo() + category("Root", "R");
    EXPECT_THAT(changes(Words{classes}, Words{classes + category("Foo", "A", "+ (void)test SAY")}, 1),
                Contains("winner-changed Foo A test"));
    const std::string bare =
        stripped(app("merged", {classes, category("Foo", "A")}, {.mergeCategories = true}), folder / "a/b/App");
    EXPECT_THAT(cli({"diff", app("old", {classes}), bare}).out,
                HasSubstr("-[Foo test] now runs Foo in App, not Root(R) in App"));
}

TEST_F(Diffs, NamesakesAreToldApartByTheirTypes) {
    const std::string other = category("NSString", "A", "- (int)test { return 0; }");
    EXPECT_THAT(changes(Words{a, other}, Words{other, a}, 1), ElementsAre("winner-changed NSString A test"));
}

TEST_F(Diffs, EachSideHasItsOwnLinkMap) {
    const auto release = [&](const char* name, const Words& sources) {
        return stripped(app(name, sources, {.mergeCategories = true}, {"-map", folder / name / "map"}),
                        folder / name / "a/b/App")
            .native();
    };
    const std::string b = category("NSString", "B");
    const Words both{"diff",       release("old", {a, b}), release("new", {b, a}), "--link-map", folder / "old/map",
                     "--link-map", folder / "new/map"};
    const Doc result = ask(both, 1);
    EXPECT_THAT(columns(result.at("changes"), {"kind", "category"}), ElementsAre("winner-changed B"));
    EXPECT_THAT(result.at("warnings"), IsEmpty());
    EXPECT_THAT(columns(ask({both.begin(), both.end() - 2}, 1).at("changes"), {"kind"}), ElementsAre("winner-changed"));
}

TEST_F(Diffs, RemovalsFail) {
    EXPECT_THAT(
        changes(
            {category("NSString", "A", "- (void)test SAY - (void)more SAY + (void)load SAY"), category("NSArray", "B")},
            {a}, 1),
        ElementsAre("category-removed NSArray B -", "method-removed NSString A more", "load-removed NSString A load"));
}

TEST_F(Diffs, TheFewestMovesExplainANewLoadOrder) {
    EXPECT_THAT(changes({loading("A"), loading("B"), loading("C"), loading("D")},
                        {loading("B"), loading("C"), loading("D"), loading("A")}, 1),
                ElementsAre("load-moved NSString A load"));
}

TEST_F(Diffs, ImagesThatSwapHarmlesslyPass) {
    const Path one = tools.dylib("libOne.dylib", {tools.object("one", a)});
    const Path two = tools.dylib("libTwo.dylib", {tools.object("two", category("NSArray", "B"))});
    EXPECT_THAT(changes(tools.executable("Old", {one, two}), tools.executable("New", {two, one}), 0),
                ElementsAre("image-order-changed - - -"));
}

TEST_F(Diffs, InheritanceIsFollowedAtAnyDepth) {
    std::string chain = "@interface C0 : NSObject @end @implementation C0 - (void)test SAY @end\n";
    for (int depth = 1; depth <= 257; ++depth)
        chain += fmt::format("@interface C{0} : C{1} @end @implementation C{0} @end\n", depth, depth - 1);
    const Doc result =
        ask({"diff", app("old", {chain}), app("new", {chain + category("C256", "A") + category("C257", "A")})}, 1);
    EXPECT_THAT(columns(result.at("changes"), {"kind", "class"}),
                IsSupersetOf({"winner-changed C256", "winner-changed C257"}));
}

TEST_F(Diffs, WhatCannotBeComparedIsRefused) {
    const std::string image = app("arm", {a});
    EXPECT_THAT(refusal({"diff", image, app("intel", {a}, {.arch = "x86_64"})}),
                HasSubstr("no architecture in common"));
    const std::string text = cli({"snapshot", image}).out;
    EXPECT_THAT(text, AllOf(Not(HasSubstr(folder.path().native())), Not(HasSubstr("imp"))));
    const auto refusalOf = [&](const std::string& contents) {
        return refusal({"diff", writeFile(folder / "stored.json", contents), image});
    };
    EXPECT_THAT(refusalOf(replaced(text, R"("version":2)", R"("version":9)")),
                HasSubstr("stored.json: is a snapshot of version 9"));
    EXPECT_THAT(refusalOf(text.substr(0, text.size() / 2)), HasSubstr("stored.json: is not a readable snapshot"));
    EXPECT_THAT(
        refusalOf(replaced(text, R"("providers")", R"("provider")")),
        HasSubstr(
            "stored.json: the snapshot is damaged: processes[0].parts[0].classes[0].methods[0] has no \"providers\""));
    EXPECT_THAT(refusalOf(replaced(text, R"("os":null)", R"("os":"ios")")), HasSubstr("os is not a release"));
    EXPECT_THAT(refusalOf(replaced(text, "NSString", std::string(20'000, 'x'))),
                HasSubstr("parts[0].class is over the limit of 16 KiB"));
    EXPECT_THAT(refusalOf(replaced(text, R"("complete":true)", R"("complete":false)")),
                HasSubstr("could not be read in full"));
}

} // namespace
} // namespace catscan::test
