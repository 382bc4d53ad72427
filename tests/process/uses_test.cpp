#include "support/fixture.h"

namespace catscan::test {
namespace {

class Uses : public Fixture {
protected:
    [[nodiscard]] Path library() const {
        return tools.archive("libShine.a",
                             {tools.object("shine", category("NSView", "Shine", "- (void)setShines:(int)on SAY"))});
    }
    [[nodiscard]] Path caller() const {
        return tools.object("caller", "void show(NSButton *button) { [button setShines:1]; }");
    }
    Words findingsOf(const std::string& source) const { return findings({app("a", {source})}); }
    static Words senders(const Words& words, const Words& keys) {
        return columns(askProcess(words).at("selectors").at(0).at("sent_by"), keys);
    }
};

TEST_F(Uses, ADroppedCategoryIsFoundFromTheAppAlone) {
    EXPECT_THAT(findings({tools.executable("Broken", {caller(), library()})}),
                ElementsAre("unimplemented-selector warning - setShines:"));
    EXPECT_THAT(findings({tools.executable("Fixed", {caller(), "-ObjC", library()})}), IsEmpty());
}

TEST_F(Uses, WhyTakesACrashLineOrLogAndOffersNearMisses) {
    const std::string line = "reason: '-[NSButton setShines:]: unrecognized selector sent to instance 0x1'";
    const std::string fixed = tools.executable("Fixed", {caller(), "-ObjC", library()});
    const std::string broken = tools.executable("Broken", {caller(), library()});
    EXPECT_EQ(winner({fixed}, line), "Fixed Shine");
    EXPECT_THAT(cli({"why", fixed, writeFile(folder / "a.crash", "Process: App\r\n" + line + "\r\n")}).out,
                HasSubstr("NSView(Shine)"));
    EXPECT_THAT(cli({"why", broken, line, "--linked-from", library()}).out,
                AllOf(HasSubstr("libShine.a"), HasSubstr("show")));
    for (const char* message : {"-[NSView setShines]", "+[NSView setShines:]"})
        EXPECT_THAT(cli({"why", fixed, message}).out, HasSubstr("-[NSView(Shine) setShines:]"));
}

TEST_F(Uses, SendsThatAreAnsweredOrGuardedAreNoFinding) {
    EXPECT_THAT(
        findingsOf(R"(@interface Row : NSObject @property id rowTitle; @end @implementation Row @dynamic rowTitle; @end
        void finish(id delegate, NSView *view, Row *row) {
            if ([delegate respondsToSelector:@selector(kitDidFinish)]) [delegate kitDidFinish];
            [view layoutSubtreeIfNeeded]; row.rowTitle = 0; })"),
        IsEmpty());
}

TEST_F(Uses, OnlyASendThatMustFailIsAWarning) {
    EXPECT_THAT(findingsOf(R"(@protocol Unadopted - (void)toDelegate; @end
        @interface Panel : NSObject { id<Unadopted> delegate; NSView *view; } @end
        @implementation Panel - (void)go { [delegate toDelegate]; [view toView]; [view _private]; } @end)"),
                UnorderedElementsAre("unimplemented-selector note - toDelegate",
                                     "unimplemented-selector warning - toView",
                                     "unimplemented-selector note - _private"));
}

TEST_F(Uses, ASendThatTheClassMayResolveOrForwardIsANote) {
    const auto findingsWith = [&](const char* method) {
        return findingsOf(fmt::format(R"(@interface Lazy : NSObject @end @interface Lazy (Later) - (void)madeLater; @end
            @implementation Lazy - (void)go {{ [self madeLater]; }} {} @end)",
                                      method));
    };
    EXPECT_THAT(findingsWith(""), ElementsAre("unimplemented-selector warning - madeLater"));
    for (const char* method :
         {"+ (char)resolveInstanceMethod:(SEL)name { return 1; }", "- (void)forwardInvocation:(id)call {}"})
        EXPECT_THAT(findingsWith(method), ElementsAre("unimplemented-selector note - madeLater")) << method;
}

TEST_F(Uses, ASenderIsNamedWithOrWithoutSymbols) {
    const Path kit = tools.archive(
        "libKit.a",
        {tools.object(
            "panel",
            R"(@interface Panel : NSObject @end @implementation Panel - (void)fit:(id)view { [view _setSpan:0]; } @end)")});
    const Path image = tools.executable("App", {"-ObjC", kit, "-map", folder / "map"});
    EXPECT_THAT(senders({"uses", image, "_setSpan:", "--link-map", folder / "map"}, {"object"}),
                ElementsAre(EndsWith("libKit.a(panel.o)")));
    EXPECT_THAT(senders({"uses", stripped(image, folder / "a/b/App"), "_setSp*"}, {"function"}),
                ElementsAre("-[Panel fit:]"));
}

TEST_F(Uses, AListFromALetterAndStringsAreFound) {
    const std::string image =
        app("a", {R"(SEL one(void) { return @selector(_one); } const char *two(void) { return "_two:"; })"});
    const Doc selectors = askProcess({"uses", image, "_one, _two:"}).at("selectors");
    EXPECT_THAT(columns(selectors, {"selector", "sent_by/0/function", "sent_by/0/as_string"}),
                ElementsAre("_one one false", "_two: two true"));
}

TEST_F(Uses, WhatOnlyLooksLikeAReferenceIsNone) {
    // In `other`, x8 no longer holds the page of the selector reference.
    const Path object = tools.compile(writeFile(folder / "a.s", R"(
_named: adrp x8, reference@PAGE
    ldr x0, [x8, reference@PAGEOFF]
    ret
_other: mov x8, x0
    ldr x0, [x8, reference@PAGEOFF]
    ret
    .section __TEXT,__objc_methname,cstring_literals
name: .asciz "wanted"
    .section __DATA,__objc_selrefs,literal_pointers,no_dead_strip
    .p2align 3
reference: .quad name
)"),
                                      "a.o");
    EXPECT_THAT(senders({"uses", tools.executable("App", {object}), "wanted"}, {"function"}), ElementsAre("named"));
}

TEST_F(Uses, ConflictsThatHurtComeFirst) {
    const auto pair = [](const char* name) {
        return category("NSString", name, R"(- (void)idle { puts("same"); } - (void)used SAY)");
    };
    const Path kit =
        tools.dylib("libKit.dylib", {tools.object("kit", pair("Kit") + "void work(id text) { [text used]; }")});
    EXPECT_THAT(
        columns(ask({"check", tools.executable("App", {tools.object("mine", pair("Mine")), kit})}, 1).at("findings"),
                {"selector", "hurts", "same_code"}),
        ElementsAre(R"(used ["libKit.dylib"] false)", "idle [] true"));
}

} // namespace
} // namespace catscan::test
