// Opens the report in headless Chromium, with drive.js acting as the reader.
#include "support/fixture.h"

#include <unistd.h>

namespace catscan::test {
namespace {

/// Empty if there is none. A snap will not do, since it has a /tmp of its own.
Path findBrowser() {
    for (const char* name :
         {"google-chrome", "chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"})
        if (const CommandResult found = tryShell("command -v " + forShell(name));
            found.code == 0 && !found.output.starts_with("/snap/"))
            return found.output.substr(0, found.output.find('\n'));
    return {};
}

class Browser : public Fixture {
protected:
    void SetUp() override {
        if (findBrowser().empty())
            GTEST_SKIP() << "there is no Chromium or Chrome";
    }

    /// What a scenario of drive.js observed.
    Doc observe(const Words& inputs, const std::string& scenario, unsigned width = 1280) {
        Words words = inputs;
        words.insert(words.end(), {"-o", folder / "report.html"});
        words.insert(words.begin(), "report");
        EXPECT_EQ(cli(words).code, 0);
        const std::string driver = fmt::format("<script>{}\nrunScenario('{}');</script></body>",
                                               readFile(Path(CATSCAN_SOURCE_DIR) / "tests/report/drive.js"), scenario);
        writeFile(folder / "driven.html", replaced(readFile(folder / "report.html"), "</body>", driver));
        // A frame can be narrower than a window.
        const Path page =
            writeFile(folder / "frame.html",
                      fmt::format("<script>onmessage = (event) => "
                                  "document.head.prepend(document.createComment(`observed ${{event.data}}`));</script>"
                                  "<iframe src=driven.html width={} height=700></iframe>",
                                  width));
        const std::string dom = shell(
            fmt::format("{} --headless --disable-gpu --disable-quic "
                        "--no-first-run --disable-background-networking --disable-component-update --disable-sync "
                        "{} --user-data-dir={} "
                        "--virtual-time-budget=20000 --dump-dom {} 2>/dev/null",
                        forShell(findBrowser()), geteuid() == 0 ? "--no-sandbox" : "", forShell(folder / "profile"),
                        forShell(page)));
        const std::size_t start = dom.find("<!--observed ");
        return start == std::string::npos ? Doc("the scenario did not finish")
                                          : Doc::parse(dom.substr(start + 13, dom.find("-->", start) - start - 13));
    }

    Path demo() {
        shell(fmt::format("{} {}", forShell(testdata("demo/build.sh")), forShell(folder.path())));
        return folder / "Demo.app";
    }
    static std::string plainClasses(int count) {
        std::string source;
        for (int number = 0; number < count; ++number)
            source += fmt::format("@interface C{0} : NSObject @end @implementation C{0} @end\n", number);
        return source;
    }
};

TEST_F(Browser, SectionsSearchAndThemesWork) {
    const Doc seen = observe({demo()}, "tour");
    ASSERT_TRUE(seen.is_object()) << seen;
    EXPECT_THAT(seen.at("release").get<std::string>(), HasSubstr("as on iOS 26"));
    EXPECT_EQ(seen.at("findings"), 3);
    EXPECT_EQ(seen.at("stack"), Doc::array({"NSString(Trim)", "NSString(Utils)"}));
    EXPECT_THAT(seen.at("images").get<Words>(),
                ElementsAre(HasSubstr("Demobeats Kit on 1 selector"), HasSubstr("Kitbeats Extras"),
                            HasSubstr("Extrasloses 1 to Kit")));
    EXPECT_EQ(seen.at("loads"), Doc::array({"+[Greeter load]", "+[Greeter(Polite) load]", "+[Greeter(Loud) load]"}));
    EXPECT_EQ(seen.at("focusAfterSlash"), "search");
    EXPECT_EQ(seen.at("found"), Doc::array({"NSString"}));
    EXPECT_EQ(seen.at("classesAfterEscape"), 2);
    EXPECT_EQ(seen.at("collision"), Doc::array({"-trimmed", "-trimmed"}));
    EXPECT_NE(seen.at("backgrounds").at(0), seen.at("backgrounds").at(1));
    EXPECT_EQ(seen.at("requests"), 0);
}

TEST_F(Browser, WinnerAndLoserHaveTheirOwnAddressesAndBackReturns) {
    EXPECT_EQ(observe({demo()}, "linksAndBack"),
              Doc::array({"NSString(Utils) -trimmed", "NSString(Trim) -trimmed", "NSString(Utils) -trimmed"}));
}

TEST_F(Browser, KeysGoOnFromWhereTheReaderIs) {
    EXPECT_THAT(observe({demo()}, "keys").get<Words>(),
                ElementsAre("NSString(Trim) -trimmed", EndsWith("instance 2"), "NSString(Trim) -trimmed"));
}

TEST_F(Browser, AFindingsAddressIsItsNames) {
    EXPECT_THAT(observe({demo()}, "findingLinks").get<Words>(),
                ElementsAre("#finding=category-conflict+NSString+-trimmed", StartsWith("-[NSString trimmed] is"),
                            HasSubstr("This report has no category-conflict NSString -gone")));
}

TEST_F(Browser, AMessageOrACategoryCanBeSearchedFor) {
    EXPECT_EQ(observe({demo()}, "search"),
              Doc::parse(R"json([["NSString(Trim)", "NSString(Utils)"], ["NSString(Utils)"]])json"));
}

TEST_F(Browser, APhoneShowsAllOfIt) {
    const std::string name(120, 'W');
    const Doc seen = observe(
        {app("a", {category("NSString", name, "- (void)test SAY + (void)load SAY"), category("NSString", "B")})},
        "phone", 390);
    EXPECT_EQ(
        seen,
        Doc({{"finding", "-[NSString test] is implemented by 2 categories"}, {"isTooWide", false}, {"width", 390}}));
}

TEST_F(Browser, AnEntryIsReachedHoweverFarDown) {
    std::string source;
    for (int number = 0; number < 400; ++number)
        source += category("NSString", fmt::format("C{}", number),
                           number % 399 == 0 ? "- (void)test SAY" : fmt::format("- (void)only{}x {{}}", number));
    EXPECT_EQ(observe({app("a", {source})}, "deepEntry"), Doc::array({"NSString(C0) -test", "-only7x"}));
}

TEST_F(Browser, AClassWithNoCategoryIsLinkedAndFound) {
    EXPECT_EQ(observe({app("a", {"@interface Plain : NSObject @end @implementation Plain + (void)load SAY @end"})},
                      "plainClass"),
              Doc::array({"Plain", "Plain"}));
}

TEST_F(Browser, BackReturnsToAListAsItWasUnfolded) {
    EXPECT_EQ(observe({app("a", {plainClasses(300)}), "--all-classes"}, "showMoreAndBack"),
              Doc({{"afterMore", "class C50 App"}, {"afterJ", "class C51 App"}, {"isAsLeft", true}}));
}

TEST_F(Browser, AFindingLeadsToItsOwnProcess) {
    const Path a = tools.object("a", category("NSString", "A"));
    tools.executable("A.app/A", {a});
    tools.executable("A.app/PlugIns/Share.appex/Share", {a, tools.object("b", category("NSString", "B"))});
    EXPECT_THAT(observe({tools.folder() / "A.app"}, "otherProcess").get<Words>(),
                ElementsAre(StartsWith("Share;"), "Share", "NSString(B) -test"));
}

TEST_F(Browser, ADuplicateClassLeadsToItsOwnImage) {
    const Path twice = tools.object("twice", plainClasses(1));
    EXPECT_THAT(observe({tools.executable("App", {twice, tools.dylib("libKit.dylib", {twice})})}, "duplicateClass")
                    .get<Words>(),
                Each(HasSubstr("in libKit.dylib")));
}

TEST_F(Browser, AFilterIsNamed) {
    EXPECT_THAT(observe({demo(), "--selector", "md5"}, "filtered").get<Words>(),
                AllOf(SizeIs(2), Each(HasSubstr("--selector md5"))));
}

TEST_F(Browser, ChainsOverridesAndSendersAreShown) {
    const std::string image = app("a", {category("NSView", "A",
                                                 "+ (void)load { SWAP(self, layout, a_layout) } - (void)a_layout { "
                                                 "[self a_layout]; } - (void)display {} - (void)test {}"),
                                        category("NSView", "B") + "void work(id view) { [view test]; }"});
    EXPECT_EQ(observe({image}, "swizzles"), Doc({{"chain", Doc::array({"-[NSView(A) a_layout]", "-[NSView layout]"})},
                                                 {"shown", Doc::array({"-a_layout"})},
                                                 {"overrides", Doc::array({"-[NSView display]"})}}));
    EXPECT_EQ(observe({image}, "senders"), Doc::array({"sent by work in App"}));
}

TEST_F(Browser, NamesStayText) {
    const std::string markup = "</script><img src=x onerror=hacked=1><!--";
    const std::string placeholder(markup.size(), 'Z');
    Patch patch(app("hostile", {category("NSString", placeholder), category("NSString", "B")}));
    patch.bytes = replaced(patch.bytes, placeholder, markup);
    EXPECT_EQ(observe({patch.save()}, "markup"), Doc({{"images", 0}, {"shown", true}}));
}

TEST_F(Browser, TwentyThousandClassesAreDrawnAPageAtATime) {
    const Doc seen = observe({tools.object("many", plainClasses(20'000)), "--all-classes"}, "large");
    ASSERT_TRUE(seen.is_object()) << seen;
    EXPECT_LT(seen.at("elements"), 2000);
    EXPECT_EQ(seen.at("found"), Doc::array({"C19999"}));
    EXPECT_EQ(seen.at("linked"), "C12345");
}

} // namespace
} // namespace catscan::test
