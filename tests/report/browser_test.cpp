// Opens the report in headless Chromium, with drive.js acting as the reader.
#include "support/fixture.h"

#include <unistd.h>

namespace catscan::test {
namespace {

class Browser : public Fixture {
protected:
    /// What a scenario of drive.js observed.
    Doc observe(const Words& inputs, const std::string& scenario) {
        Words words = inputs;
        words.insert(words.end(), {"-o", folder / "report.html"});
        words.insert(words.begin(), "report");
        EXPECT_EQ(cli(words).code, 0);
        const std::string driver = fmt::format("<script>{}\nrunScenario('{}');</script></body>",
                                               readFile(Path(CATSCAN_SOURCE_DIR) / "tests/report/drive.js"), scenario);
        const Path page =
            writeFile(folder / "driven.html", replaced(readFile(folder / "report.html"), "</body>", driver));
        const std::string dom = shell(
            fmt::format("$(command -v chromium || command -v chromium-browser || command -v google-chrome) "
                        "--headless --disable-gpu --disable-quic "
                        "--no-first-run --disable-background-networking --disable-component-update --disable-sync "
                        "{} --user-data-dir={} "
                        "--dump-dom {} 2>/dev/null",
                        geteuid() == 0 ? "--no-sandbox" : "", forShell(folder / "profile"), forShell(page)));
        const std::size_t start = dom.find("<!--observed ");
        return start == std::string::npos ? Doc(dom)
                                          : Doc::parse(dom.substr(start + 13, dom.find("-->", start) - start - 13));
    }
};

TEST_F(Browser, SearchLinksKeysAndThemesWork) {
    shell(fmt::format("{} {}", forShell(testdata("demo/build.sh")), forShell(folder.path())));
    const Doc seen = observe({folder / "Demo.app"}, "tour");
    ASSERT_TRUE(seen.is_object()) << seen;
    EXPECT_EQ(seen.at("sections"), Doc::array({"findings", "classes", "images", "loads"}));
    EXPECT_EQ(seen.at("findings"), 3);
    EXPECT_EQ(seen.at("stack"), Doc::array({"NSString(Trim)", "NSString(Utils)"}));
    EXPECT_THAT(seen.at("images").get<Words>(),
                ElementsAre(HasSubstr("Demobeats Kit on 1 selector"), HasSubstr("Kitbeats Extras"),
                            HasSubstr("Extrasloses 1 to Kit")));
    EXPECT_EQ(seen.at("loads"), Doc::array({"+[Greeter load]", "+[Greeter(Polite) load]", "+[Greeter(Loud) load]"}));
    EXPECT_EQ(seen.at("focusAfterSlash"), "search");
    EXPECT_EQ(seen.at("found"), Doc::array({"NSString"}));
    EXPECT_EQ(seen.at("classesAfterEscape"), 2);
    EXPECT_EQ(seen.at("focusAfterJJ"), "category-conflict-2");
    EXPECT_EQ(seen.at("markedByLink"), Doc::array({"-trimmed", "-trimmed"}));
    EXPECT_EQ(seen.at("markedFinding"), "category-conflict-1");
    EXPECT_NE(seen.at("backgrounds").at(0), seen.at("backgrounds").at(1));
    EXPECT_EQ(seen.at("requests"), 0);
}

TEST_F(Browser, SwizzlersAreMarked) {
    EXPECT_EQ(observe({testdata("code/arm64e-Os")}, "swizzlers"), 6);
}

TEST_F(Browser, NamesStayText) {
    const std::string markup = "</script><img src=x onerror=hacked=1><!--";
    const std::string placeholder(markup.size(), 'Z');
    Patch patch(app("hostile", {category("NSString", placeholder), category("NSString", "B")}));
    patch.bytes = replaced(patch.bytes, placeholder, markup);
    EXPECT_EQ(observe({patch.save()}, "markup"), Doc({{"images", 0}, {"shown", true}}));
}

TEST_F(Browser, TwentyThousandClassesAreDrawnAPageAtATime) {
    std::string source;
    for (int number = 0; number < 20'000; ++number)
        source += fmt::format("@interface C{0} : NSObject @end @implementation C{0} @end\n", number);
    const Doc seen = observe({tools.object("many", source), "--all-classes"}, "large");
    ASSERT_TRUE(seen.is_object()) << seen;
    EXPECT_LT(seen.at("elements"), 2000);
    EXPECT_EQ(seen.at("found"), Doc::array({"C19999"}));
    EXPECT_EQ(seen.at("linked"), "C12345");
}

} // namespace
} // namespace catscan::test
