#include "cli/output_file.h"
#include "support/fixture.h"

#include <catscan/inputs.h>

#include <llvm/ADT/StringExtras.h>

namespace catscan::test {
namespace {

class Output : public Fixture {
protected:
    static CommandResult program(const std::string& arguments, const std::string& before = "") {
        return tryShell(fmt::format("{} {} {}", before, forShell(CATSCAN_PROGRAM), arguments));
    }

    /// An image whose names hold escapes, line breaks, bytes that are not UTF-8, markup and formulas.
    std::string hostileImage() {
        Patch patch(
            app("hostile", {"@interface CCCCCCCCCC : NSObject @end @implementation CCCCCCCCCC @end" +
                            category("CCCCCCCCCC", "AAAAAAAAAAAA", "- (void)ssssssssssss SAY + (void)load SAY") +
                            category("CCCCCCCCCC", "BBBBBBBBBBBB", "- (void)ssssssssssss SAY")}));
        for (const auto& [from, to] :
             {std::pair("CCCCCCCCCC", "::error::x"), std::pair("AAAAAAAAAAAA", "=cmd|'/c',\"x"),
              std::pair("BBBBBBBBBBBB", "\xFF\xC2\x9B\xE2\x80\xAE##[a]\t"),
              std::pair("ssssssssssss", "+\x1b[2J\r\nEVIL!")})
            patch.bytes = replaced(patch.bytes, from, to);
        return patch.save();
    }

    std::string largeImage() {
        std::string source;
        for (int number = 0; number < 1500; ++number)
            source +=
                fmt::format("@interface C{0} : NSObject @end @implementation C{0} - (void)test {{}} @end", number) +
                category(fmt::format("C{}", number), "A", "- (void)test {}");
        return app("large", {source});
    }

    const std::string image = app("plain", {classFoo("- (void)test SAY"), category("Foo", "A"),
                                            category("NSString", "B", "- (id)make { return 0; }")});
};

TEST_F(Output, NamesStayTextInEveryFormat) {
    const std::string hostile = hostileImage();
    for (const Words& command :
         {Words{"categories"}, Words{"classes"}, Words{"order"}, Words{"load-order"}, Words{"check"}, Words{"overview"},
          Words{"why", "--selector", "*"}, Words{"diff", image}})
        for (const std::string format : {"text", "json", "csv", "xcode", "sarif"}) {
            Words words = command;
            words.insert(words.end(), {hostile, "--format", format});
            const Result result = cli(words);
            if (result.err.find("has no format") != std::string::npos)
                continue;
            SCOPED_TRACE(joined(words, " "));
            EXPECT_LT(result.code, 2);
            EXPECT_THAT(result.out, Not(AnyOf(HasSubstr("\x1b"), HasSubstr("\r"), HasSubstr("\nEVIL"),
                                              HasSubstr("\xFF"), HasSubstr("\xC2\x9B"))));
            if (format == "json" || format == "sarif")
                EXPECT_TRUE(Doc::accept(result.out));
            else
                EXPECT_THAT(result.out,
                            Not(AnyOf(ContainsRegex("\n *::error"), HasSubstr("##["), HasSubstr("\xE2\x80\xAE"))));
        }
    const std::string snapshot = writeFile(folder / "snapshot", cli({"snapshot", hostile}).out);
    EXPECT_THAT(ask({"diff", snapshot, hostile}).at("changes"), IsEmpty());
    EXPECT_EQ(cli({"check", hostile, "--write-baseline", folder / "baseline"}).code, 0);
    EXPECT_EQ(cli({"check", hostile, "--baseline", folder / "baseline"}).code, 0);
}

TEST_F(Output, NoNameBecomesACommandOfABuildLog) {
    const std::string named = readFile(
        app("named", {"@interface NSString (A) @property int pppppppppppppp; @end" + category("NSString", "A")}));
    for (const auto& [name, shown] :
         {std::pair("  ::error::xxx", "  \\x3a:error::xxx"), std::pair("x##teamcity[x]", "x\\x23#teamcity[x]")})
        EXPECT_THAT(cli({"categories", writeFile(folder / "App", replaced(named, "pppppppppppppp", name))}).out,
                    HasSubstr(shown));
}

TEST_F(Output, NoCsvCellIsAFormula) {
    const std::string hostile = hostileImage();
    for (const char* command : {"categories", "classes", "order"})
        for (const std::string& input : {hostile, image})
            EXPECT_THAT(cli({command, input, "--format", "csv"}).out, Not(ContainsRegex("(^|[\n,])\"?[-=+@]")));
    EXPECT_THAT(cli({"categories", hostile, "--format", "csv"}).out, HasSubstr(R"("'=cmd|'/c',""x")"));
    EXPECT_EQ(cli({"order", image, "--format", "csv", "--class", "Foo"}).out,
              "process,arch,os,class,class_image,side,list,image,list_category,selector,wins,category,origin\n"
              "App,arm64,macos26,Foo,App,instance,1,App,A,test,true,A,list\n"
              "App,arm64,macos26,Foo,App,instance,2,App,,test,false,,list\n");
}

TEST_F(Output, FiltersHideButDoNotChangeTheReplay) {
    const Path kit = tools.dylib(
        "libKit.dylib", {tools.object("kit", category("NSString", "Kit", "- (void)test SAY - (void)other SAY"))});
    const std::string both = tools.executable("App", {tools.object("app", category("NSString", "App")), kit});
    const Doc lists =
        askProcess({"order", both, "--image", "libKit*", "--selector", "te?t"}).at("classes").at(0).at("instance");
    ASSERT_THAT(lists, SizeIs(1));
    EXPECT_THAT(columns(lists.at(0).at("methods"), {"selector", "wins"}), ElementsAre("test false"));
    EXPECT_THAT(columns(ask({"categories", image, "--selector", "make"}).at("images").at(0).at("categories"), {"name"}),
                ElementsAre("B"));
}

TEST_F(Output, SarifFingerprintsSurviveARebuild) {
    const auto resultOf = [](const std::string& input) {
        return Doc::parse(cli({"check", input, "--format", "sarif"}).out).at("runs").at(0).at("results").at(0);
    };
    const Doc first = resultOf(image);
    EXPECT_EQ(first.at("ruleId"), "replaces-own-method");
    EXPECT_EQ(
        first.at("partialFingerprints"),
        resultOf(app("again", {classFoo("- (void)more SAY - (void)test SAY"), category("Foo", "A")}, {.chained = true}))
            .at("partialFingerprints"));
}

TEST_F(Output, AnInputIsNeverOverwritten) {
    const Path kit = tools.dylib("libKit.dylib", {});
    const std::string user = tools.executable("App", {kit});
    fs::create_symlink(user, folder / "link");
    for (const Path& target : {Path(user), kit, folder / "link"}) {
        const std::string before = readFile(target);
        EXPECT_THAT(cli({"order", user, "-o", target}).err, HasSubstr("will not overwrite"));
        EXPECT_EQ(cli({"check", user, "--write-baseline", target}).code, 2);
        EXPECT_EQ(readFile(target), before);
    }
}

TEST_F(Output, AFailureLeavesTheOldFileWhole) {
    const Path old = writeFile(folder / "out/old.txt", "old");
    const CommandResult full = program(fmt::format("classes {} -o {}", forShell(image), forShell(old)), "ulimit -f 0;");
    EXPECT_EQ(full.code, 2);
    EXPECT_THAT(full.output, HasSubstr("old.txt: cannot be written"));
    const std::string junk = writeFile(folder / "junk", "junk");
    EXPECT_EQ(cli({"classes", junk, "-o", old}).code, 2);
    EXPECT_EQ(cli({"snapshot", image, junk, "-o", old}).code, 2);
    EXPECT_EQ(readFile(old), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(old.parent_path()), {}), 1) << "no temporary file is left";
    EXPECT_EQ(program(fmt::format("classes {} 1</dev/null", forShell(image))).code, 2);
    program(fmt::format("classes {} -o /dev/stderr 2>>{}", forShell(image), forShell(old)));
    EXPECT_THAT(readFile(old), StartsWith("oldApp"));
    EXPECT_EQ(cli({"classes", image, "-o", old}).code, 0);
    EXPECT_EQ(readFile(old), cli({"classes", image}).out);
}

TEST_F(Output, AnInterruptedWriteLeavesNothingBehind) {
    const Path old = writeFile(folder / "out/old.txt", "old");
    OutputFile file(old);
    file.write("new");
    const auto fileCount = [&] { return std::distance(fs::directory_iterator(old.parent_path()), {}); };
    EXPECT_EQ(fileCount(), 2);
    OutputFile::removeUnfinished();
    EXPECT_EQ(fileCount(), 1);
    EXPECT_EQ(readFile(old), "old");
}

TEST_F(Output, AnInputThatShrinksMeanwhileIsAnError) {
    const Path large = largeImage();
    // The full pipe holds catscan back until the file is empty.
    EXPECT_THAT(tryShell(fmt::format("(CATSCAN_THREADS=1 {0} classes {1} --format json; echo exit $? >&2) | "
                                     "(head -c 1; : >{1}; cat) >/dev/null",
                                     forShell(CATSCAN_PROGRAM), forShell(large)))
                    .output,
                AllOf(HasSubstr(large.native() + ": was cut short while it was being read"), HasSubstr("exit 2")));
}

TEST_F(Output, AnInputThatShrinksWithoutASignalIsAProblem) {
    const Path large = largeImage();
    const auto size = fs::file_size(large);
    fs::resize_file(large, size + 1);
    Inputs inputs({large});
    ASSERT_EQ(inputs.images().size(), 1U);
    EXPECT_THAT(inputs.problems(), IsEmpty());
    fs::resize_file(large, size);
    EXPECT_THAT(inputs.problems(), ElementsAre(Field(&Problem::cause, HasSubstr("was cut short"))));
    fs::rename(writeFile(folder / "shorter", "another file"), large);
    EXPECT_THAT(inputs.problems(), IsEmpty());
}

TEST_F(Output, ManyThreadsAndAClosedPipe) {
    const std::string large = forShell(largeImage());
    for (const char* command : {"classes", "order --format json", "check", "snapshot"})
        EXPECT_TRUE(program(fmt::format("{} {}", command, large), "CATSCAN_THREADS=1").output ==
                    program(fmt::format("{} {}", command, large), "CATSCAN_THREADS=7").output)
            << command;
    EXPECT_EQ(program(fmt::format("classes {} | head -c 3", large)).output, "App");
}

TEST_F(Output, ColourIsForTerminalsOnly) {
    const auto order = [&](const char* environment) {
        return onTerminal(fmt::format("env {} {} order {}", environment, forShell(CATSCAN_PROGRAM), forShell(image)));
    };
    EXPECT_THAT(order("-u NO_COLOR TERM=xterm"), HasSubstr("\x1b[32mwins"));
    EXPECT_THAT(order("NO_COLOR=1 TERM=xterm"), AllOf(HasSubstr("wins"), Not(HasSubstr("\x1b[32m"))));
    EXPECT_THAT(cli({"order", image}).out, Not(HasSubstr("\x1b")));
}

TEST_F(Output, SlowWorkShowsProgressOnATerminalOnly) {
    // A baseline that arrives late through a pipe stands in for a huge app.
    const std::string slow = fmt::format("(sleep 3; echo x) | {} check {} --baseline /dev/stdin",
                                         forShell(CATSCAN_PROGRAM), forShell(image));
    EXPECT_THAT(onTerminal(slow), HasSubstr(" s  scanning"));
    EXPECT_THAT(tryShell(slow).output, AllOf(HasSubstr("not a readable baseline"), Not(HasSubstr("scanning"))));
}

TEST_F(Output, UsageErrorsSayWhatToDo) {
    for (const auto& [words, advice] :
         {std::pair(Words{}, "--help"), std::pair(Words{"why", image}, "needs a message"),
          std::pair(Words{"why", image, "-[Foo]"}, "is not a message"),
          std::pair(Words{"oder", image}, "neither a command nor a file"),
          std::pair(Words{"why", image, "-[Foo x]", "--format", "csv"}, "it has text, json"),
          std::pair(Words{"order", image, "--arch", "arm"}, "is not an architecture"),
          std::pair(Words{"report", image}, "-o FILE")}) {
        const Result result = cli(words);
        EXPECT_EQ(result.code, 2);
        EXPECT_THAT(result.err, HasSubstr(advice));
    }
    EXPECT_THAT(cli({"--help"}).out, HasSubstr("Examples:"));
    EXPECT_THAT(cli({"why", "--help"}).out, AllOf(HasSubstr("Examples:"), HasSubstr("--dlopen")));
    EXPECT_THAT(cli({image}).out, AllOf(HasSubstr("1 warning"), HasSubstr("catscan why")));
}

} // namespace
} // namespace catscan::test
