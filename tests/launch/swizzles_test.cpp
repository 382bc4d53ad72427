#include "launch/swizzles_fixture.h"

namespace catscan::test {
namespace {

TEST_F(Swizzles, TwoSdksChainInLaunchOrder) {
    const std::string image = twoSdks("load");
    EXPECT_THAT(findings({image}), ElementsAre("swizzle-conflict note NSView layout"));
    EXPECT_THAT(columns(answer({image}, "-[NSView layout]").at("after_launch").at("chain"), {"selector"}),
                ElementsAre("Watch_layout", "Track_layout", "layout"));
}

TEST_F(Swizzles, TheNotesOnTheSameSdksAreSaidOnce) {
    const auto library = [&](const char* name) {
        const std::string onDisplay =
            fmt::format(R"(@implementation NSView (More{0}) - (void){0}_display {{ [self {0}_display]; }}
            + (void)load {{ SWAP([NSView class], display, {0}_display) }} @end)",
                        name);
        return tools.dylib(fmt::format("lib{}.dylib", name), {tools.object(name, sdk(name) + "\n" + onDisplay)});
    };
    EXPECT_THAT(cli({"check", tools.executable("App", {library("Track"), library("Watch")})}).out,
                HasSubstr("is hooked by 2 SDKs, and 1 more like it from libTrack.dylib, libWatch.dylib"));
}

TEST_F(Swizzles, HooksThatWaitToBeStartedAreFound) {
    EXPECT_THAT(hooks(twoSdks("start")), ElementsAre("NSView layout later false", "NSView layout later false"));
}

TEST_F(Swizzles, ALaterHookOnSelfIsOnTheClassThatIsSentIt) {
    const auto hooksWith = [&](const std::string& caller) {
        return hooks(app(
            "a",
            {category("NSView", "A", R"(+ (void)a_track { class_replaceMethod(self, @selector(layout), puts, ""); })") +
             "@interface Home : NSView @end @implementation Home @end " + caller}));
    };
    EXPECT_THAT(hooksWith(""), ElementsAre("NSView layout later false"));
    EXPECT_THAT(hooksWith("void start(void) { [Home a_track]; }"), ElementsAre("Home layout later false"));
    EXPECT_THAT(hooksWith("void start(void) { [NSView a_track]; }"), ElementsAre("NSView layout later false"));
    EXPECT_THAT(hooksWith("void start(void) { [NSView a_track]; } void stop(void) { [Home a_track]; }"),
                UnorderedElementsAre("NSView layout later false", "Home layout later false"));
    EXPECT_THAT(hooksWith(category("Home", "B", "+ (void)load { [self a_track]; }")),
                ElementsAre("Home layout launch false"));
    EXPECT_THAT(hooksWith("id some; void start(void) { [some a_track]; }"), Contains("NSView layout later false"));
    EXPECT_THAT(hooksWith(category("UIView", "B", "+ (void)a_track SAY + (void)load { [self a_track]; }")),
                ElementsAre("NSView layout later false"));
}

TEST_F(Swizzles, WhyMentionsAHookOnAnUnknownSelector) {
    const std::string image = app("a", {"char *getenv(const char *);" + category("NSView", "A", R"(
        + (void)load { class_replaceMethod(self, sel_registerName(getenv("X")), puts, ""); })")});
    EXPECT_THAT(cli({"why", image, "-[NSView layout]"}).out, HasSubstr("hooks -[NSView ?], which may be this"));
}

TEST_F(Swizzles, AHookThatInstallsAnotherOnADelegateIsFound) {
    // Nothing sends a_setDelegate: but itself, and +start only names it.
    const std::string image = app("a", {"Class object_getClass(id);" + category("NSView", "A", R"(
        + (void)start { SWAP([NSView class], setDelegate:, a_setDelegate:) }
        - (void)a_didFinish SAY
        - (void)a_setDelegate:(id)delegate { SWAP(object_getClass(delegate), didFinish, a_didFinish) [self a_setDelegate:delegate]; })")});
    EXPECT_THAT(hooks(image),
                UnorderedElementsAre(StartsWith("NSView setDelegate: later"), StartsWith("- didFinish later")));
}

TEST_F(Swizzles, ALongLoadReachesTheHooksAfterItsLogging) {
    // Followed every time, the logging would take millions of steps.
    std::string logging = "void log0(void) { if (getenv(\"a\")) puts(\"a\"); }";
    for (int level = 1; level <= 8; ++level)
        logging +=
            fmt::format("void log{0}(void) {{ log{1}(); log{1}(); log{1}(); log{1}(); log{1}(); }}", level, level - 1);
    const std::string source =
        "char *getenv(const char *);" + logging +
        "void hook(SEL name) { log8(); method_setImplementation(class_getInstanceMethod([NSView class], name), log0); "
        "}" +
        category(
            "NSView", "A",
            R"(+ (void)load { ((void (*)(void))getenv("b"))(); log8(); hook(@selector(layout)); hook(@selector(display)); })");
    const std::string image = app("a", {source});
    EXPECT_THAT(hooks(image), ElementsAre("NSView display launch false", "NSView layout launch false"));
    EXPECT_THAT(cli({"swizzles", image}).out, HasSubstr("+[NSView(A) load] could not be followed"));
}

TEST_F(Swizzles, ASkippedFunctionLeavesNoStaleVariable) {
    const std::string helpers = R"(static SEL wanted; static int mode;
        static void work(int turns) { volatile int total = 0; for (int i = 0; i < turns; ++i) total += i; }
        static void choose(int on) { work(20); wanted = on ? @selector(layout) : @selector(display); }
        static void setMode(int on) { for (volatile int i = 0; i < 20; ++i) mode = on; })";
    const std::string loseTrack = R"(((void (*)(void))getenv("a"))(); work(500);)";
    const auto hooksAfter = [&](const char* name, const std::string& body) {
        return hooks(app(name, {"char *getenv(const char *);" + helpers +
                                category("NSView", "A", "+ (void)load {" + loseTrack + body + "}")}));
    };
    EXPECT_THAT(hooksAfter("a", R"(choose(0); choose(1); class_replaceMethod([NSView class], wanted, work, "");)"),
                ElementsAre("NSView layout launch false"));
    EXPECT_THAT(
        hooksAfter(
            "b",
            R"(setMode(0); setMode(1); if (mode) class_replaceMethod([NSView class], @selector(layout), work, "");)"),
        ElementsAre("NSView layout launch true"));
}

TEST_F(Swizzles, AHelperWithOneOfApplesSelectorsIsSearchedOrSaidNotToBe) {
    const auto output = [&](int senders) {
        std::string source = R"(@interface Helper : NSObject @end @implementation Helper
            + (void)setTarget:(SEL)name { class_replaceMethod([NSView class], name, puts, ""); } @end
            void start(void) { [Helper setTarget:@selector(layout)]; })";
        for (int number = 0; number < senders; ++number)
            source += fmt::format("void other{}(id object) {{ [object setTarget:0]; }}\n", number);
        return cli({"swizzles", app(std::to_string(senders), {source})}).out;
    };
    EXPECT_THAT(output(40), AllOf(HasSubstr("-[NSView layout]"), Not(HasSubstr("ran out"))));
    EXPECT_THAT(output(200), HasSubstr("the search for hooks that are installed after launch ran out of steps"));
}

TEST_F(Swizzles, AClassThatOnlyCodeImportsIsKnownByItsName) {
    // Apple's table lacks the class, so only the import shows that it is there.
    const std::string source =
        R"(Class objc_getClass(const char *); @interface Private : NSObject @end
        void use(void) { [Private class]; })" +
        category("NSView", "A",
                 R"(+ (void)load { class_addMethod(objc_getClass("Private"), @selector(draw), use, ""); })");
    EXPECT_THAT(hooks(app("a", {source}, {}, {"-undefined", "dynamic_lookup"})),
                ElementsAre("Private draw launch false"));
}

TEST_F(Swizzles, AnAtomicGuardIsNotDecidedFromItsNeighbour) {
    const std::string source = "static struct { _Atomic int count; int other; } guard = {0, 7};" +
                               category("NSView", "A",
                                        "+ (void)load { if (__c11_atomic_fetch_add(&guard.count, 1, 5) == 0) "
                                        "SWAP([NSView class], layout, a_layout) } - (void)a_layout SAY");
    EXPECT_THAT(hooks(app("a", {source}, {.compilerFlags = "-O1 -mcpu=apple-a12"})),
                ElementsAre("NSView layout launch true"));
}

TEST_F(Swizzles, ALoopThatChangesNothingIsLeftAtOnce) {
    const std::string wait = R"(for (int on = 1; on;) if (getenv("a")) break;)";
    EXPECT_THAT(hooksOfLoad("for (int i = 0; i < 200; ++i) {" + wait + "} SWAP([NSView class], layout, a_layout)"),
                ElementsAre("NSView layout launch false"));
}

TEST_F(Swizzles, ThreadsThatStartToDecodeTogetherAgreeWithOne) {
    // The disassembler sets itself up once in a process, so each try needs a new one.
    const std::string command =
        fmt::format("{} swizzles {}", forShell(CATSCAN_PROGRAM),
                    forShell(buildCase("c_helper", folder / "a", {.arch = "x86_64"}, "swizzling")));
    const std::string expected = shell("CATSCAN_THREADS=1 " + command);
    ASSERT_THAT(expected, HasSubstr("3 at launch"));
    for (int run = 0; run < 100; ++run)
        ASSERT_EQ(shell("CATSCAN_THREADS=2 " + command), expected);
}

TEST_F(Swizzles, ASoundSwizzleIsNoFinding) {
    EXPECT_THAT(findings({app("a", {sdk("Track")})}), IsEmpty());
}

TEST_F(Swizzles, SuperLoadUndoesAnExchange) {
    EXPECT_THAT(findings({buildCase("super_load", folder / "a", {.compilerFlags = "-fobjc-arc"}, "swizzling")}),
                ElementsAre("swizzle-undone error View draw"));
}

TEST_F(Swizzles, ExchangingAnInheritedMethodBreaksTheSuperclass) {
    EXPECT_THAT(
        findings(
            {app("a", {classFoo("- (void)draw SAY") + "@interface Sub : Foo @end @implementation Sub @end" +
                       category("Sub", "A",
                                "+ (void)load { SWAP(self, draw, my_draw) } - (void)my_draw { [self my_draw]; }")})}),
        ElementsAre("swizzle-breaks-message error Foo draw"));
}

TEST_F(Swizzles, AddingAndThenReplacingKeepsApplesMethod) {
    const std::string image = app("a", {"void *method_getImplementation(Method);" + category("NSButton", "A", R"(
        - (void)a_description { [self a_description]; }
        + (void)load {
            Method old = class_getInstanceMethod(self, @selector(description));
            Method new = class_getInstanceMethod(self, @selector(a_description));
            if (class_addMethod(self, @selector(description), method_getImplementation(new), ""))
                class_replaceMethod(self, @selector(a_description), method_getImplementation(old), "");
            else
                method_exchangeImplementations(old, new);
        })")});
    EXPECT_THAT(findings({image}), IsEmpty());
    EXPECT_THAT(columns(answer({image}, "-[NSButton description]").at("after_launch").at("chain"), {"selector"}),
                ElementsAre("a_description", "description"));
}

TEST_F(Swizzles, ATestThatCannotBeDecidedMakesAHookConditional) {
    EXPECT_THAT(hooksOfLoad(R"(if (getenv("X")) SWAP(self, layout, a_layout))"),
                ElementsAre("NSView layout launch true"));
    EXPECT_THAT(hooksOfLoad("static volatile int done; if (!done++) SWAP(self, layout, a_layout)"),
                ElementsAre("NSView layout launch false"));
}

TEST_F(Swizzles, LoopsAndTablesAreRun) {
    EXPECT_THAT(
        hooksOfLoad(
            R"(for (const char *const *name = names; *name; ++name) class_replaceMethod(self, sel_registerName(*name), other, "");)",
            R"(const char *const names[] = {"display", "layout", 0};)"),
        ElementsAre("NSView display launch false", "NSView layout launch false"));
}

TEST_F(Swizzles, ALoopThatNeverEndsIsUnknown) {
    const std::string image = app(
        "a", {category("NSView", "A", R"(+ (void)load { for (volatile int n = 0;; ++n) {} })"), sdk("Track", "start")});
    EXPECT_THAT(columns(askProcess({"load-order", image}).at("calls"), {"swizzles"}), ElementsAre("-"));
}

TEST_F(Swizzles, TheCoverageRuntimeIsKnownNotToSwizzle) {
    const std::string image = app("a", {R"(char *getenv(const char *);
        __attribute__((constructor)) static void start(void) __asm__("__GLOBAL__sub_I_InstrProfilingRuntime.cpp");
        static void start(void) { ((void (*)(void))getenv("X"))(); })",
                                        sdk("Track", "start")});
    EXPECT_THAT(columns(askProcess({"load-order", image}).at("calls"), {"swizzles"}), ElementsAre("false"));
}

TEST_F(Swizzles, ACallThroughAnUnknownPointerIsUnknown) {
    const std::string image =
        app("a", {"char *getenv(const char *);" +
                      category("NSView", "A", R"(+ (void)load { ((void (*)(void))getenv("X"))(); })"),
                  sdk("Track")});
    EXPECT_THAT(columns(askProcess({"load-order", image}).at("calls"), {"class", "swizzles"}),
                ElementsAre("Track true", "NSView -"));
    EXPECT_FALSE(answer({image}, "-[NSView layout]").at("after_launch").at("certain"));
}

TEST_F(Swizzles, DiffFailsOnAHookThatComesOrGoes) {
    const std::string without = app("without", {sdk("Track", "start")});
    const std::string plain = app("plain", {replaced(sdk("Track"), "SWAP([NSView class], layout, Track_layout)", "")});
    const std::string with = app("with", {sdk("Track")});
    EXPECT_THAT(columns(ask({"diff", plain, with}, 1).at("changes"), {"kind", "selector"}),
                ElementsAre("swizzle-added layout"));
    EXPECT_THAT(columns(ask({"diff", without, plain}, 1).at("changes"), {"kind"}), Contains("swizzle-removed"));
}

TEST_F(Swizzles, APolicyIsFoundInOutlinedCode) {
    std::string source =
        "@interface NSView (A) @property (nonatomic, weak) id a, b, c; @end @implementation NSView (A) ";
    for (const char name : {'A', 'B', 'C'})
        source += fmt::format(
            "static char key{0}; - (void)set{0}:(id)v {{ objc_setAssociatedObject(self, &key{0}, v, ASSIGN); }}", name);
    EXPECT_THAT(findings({app("a", {source + "@end"}, {.compilerFlags = "-Oz -fobjc-weak"})}),
                Contains(StartsWith("weak-property-assigned")).Times(3));
}

} // namespace
} // namespace catscan::test
