#include "support/fixture.h"

namespace catscan::test {
namespace {

using Rules = Fixture;

constexpr const char* kLoad = "+ (void)load SAY";

TEST_F(Rules, AConflictNamesEverySideMergedOrNot) {
    const Words sources{category("NSArray", "SDK"), category("NSArray", "Mine")};
    const Doc finding = ask({"check", app("apart", sources)}, 1).at("findings").at(0);
    EXPECT_THAT(columns(Doc::array({finding}),
                        {"rule", "severity", "class", "selector", "side", "image", "archs", "winner/category"}),
                ElementsAre(R"(category-conflict warning NSArray test instance App ["arm64"] Mine)"));
    EXPECT_THAT(finding.at("message").get<std::string>(),
                AllOf(HasSubstr("-[NSArray(Mine) test] in App wins"), HasSubstr("-[NSArray(SDK) test]"),
                      HasSubstr("category list")));
    const std::string merged = app("merged", sources, {.mergeCategories = true});
    EXPECT_THAT(columns(ask({"check", merged}, 1).at("findings"), {"rule", "winner/category"}),
                ElementsAre("category-conflict SDK"));
    EXPECT_THAT(columns(ask({"check", stripped(merged, folder / "a/b/App")}, 1).at("findings"),
                        {"rule", "winner/category", "winner/origin"}),
                ElementsAre("category-conflict - unknown"));
}

TEST_F(Rules, DifferentTypesMakeAnError) {
    const auto severity = [&](const char* other) {
        return findings({app("types", {category("NSArray", "A", "- (id)map:(char *)x { return 0; }"),
                                       category("NSArray", "B", other)})});
    };
    EXPECT_THAT(severity("- (void)map:(char *)x {}"), ElementsAre("category-conflict error NSArray map:"));
    EXPECT_THAT(severity("- (id)map:(double)x { return 0; }"), ElementsAre("category-conflict error NSArray map:"));
    EXPECT_THAT(severity("- (NSString *)map:(const char *)x { return 0; }"),
                ElementsAre("category-conflict warning NSArray map:"));
}

TEST_F(Rules, ReplacingTheClassesOwnMethod) {
    const std::string members = "- (void)test SAY + (void)initialize SAY + (void)fetchRequest SAY + (void)load SAY";
    for (const bool merged : {false, true})
        EXPECT_THAT(
            findings(
                {app("own", {classFoo(members), category("Foo", "A", merged ? replaced(members, kLoad, "") : members)},
                     {.mergeCategories = merged})}),
            ElementsAre("replaces-own-method warning Foo test", "replaces-own-method warning Foo initialize",
                        "replaces-own-method note Foo fetchRequest"));
}

TEST_F(Rules, SeveralLoadsAreNeverAConflict) {
    EXPECT_EQ(ask({"check", app("loads", {classFoo(kLoad), category("Foo", "A", kLoad), category("Foo", "B", kLoad)})})
                  .at("findings"),
              Doc::array());
}

TEST_F(Rules, ACategoryLinkedTwiceIsOneFinding) {
    const std::string header = category("NSView", "Shorthand", "- (void)left SAY - (void)right SAY + (void)top SAY");
    for (const bool merged : {false, true}) {
        const Doc found =
            ask({"check", app("twice", {header, header, header}, {.mergeCategories = merged})}, 1).at("findings");
        EXPECT_THAT(
            columns(found, {"rule", "category", "summary"}),
            ElementsAre("linked-twice Shorthand NSView(Shorthand) is present 3 times, with the same 3 methods"));
    }
    EXPECT_THAT(findings({app("rival", {header, header, category("NSView", "Other", "- (void)left SAY")})}),
                ElementsAre("category-conflict warning NSView left", "linked-twice warning NSView -"));
    EXPECT_THAT(findings({app("namesake", {header, category("NSView", "Shorthand", "- (void)left SAY")})}),
                ElementsAre("category-conflict warning NSView left"));
}

TEST_F(Rules, TwoAreOffUntilEnabled) {
    const std::string image =
        app("off",
            {classFoo("- (void)test SAY") + "@interface Sub : Foo @end @implementation Sub @end" + category("Sub", "A"),
             category("NSString", "B",
                      "- (void)plain SAY - (void)abc_safe SAY - (void)setAbc_safe:(id)x SAY + (void)load SAY")});
    EXPECT_THAT(findings({image}), IsEmpty());
    EXPECT_THAT(findings({image, "--enable", "hides-inherited-method"}),
                ElementsAre("hides-inherited-method warning Sub test"));
    EXPECT_THAT(findings({image, "--enable", "unprefixed-selector"}),
                ElementsAre("unprefixed-selector warning NSString plain"));
}

TEST_F(Rules, AWinnerThatDependsOnTheOS) {
    const auto build = [&](const char* name, const char* version) {
        return buildCase(name, folder / name / version, {.arch = "x86_64", .version = version}).native();
    };
    EXPECT_THAT(findings({build("dependency_linked_first", "10.14")}), Contains("os-dependent-winner error Foo test"));
    EXPECT_THAT(findings({build("dependency_linked_first", "12.0")}), Not(Contains(StartsWith("os-"))));
    EXPECT_THAT(findings({build("siblings_ab", "10.14")}), Not(Contains(StartsWith("os-"))));

    const Toolchain old = in("old", {.platform = "ios", .version = "12.0"});
    const Path tall = old.dylib("sdk/libTall.dylib", {}, "/usr/lib/libTall.dylib");
    const Path a = old.dylib("libA.dylib", {old.object("a", category("NSString", "A"))});
    EXPECT_THAT(findings({old.executable(
                    "App", {a, old.dylib("libB.dylib", {old.object("b", category("NSString", "B")), tall})})}),
                Contains("os-dependent-winner note NSString test"));
}

TEST_F(Rules, DuplicateClassesAreGroupedByImages) {
    const Path shared = tools.object(
        "shared",
        R"(__attribute__((objc_runtime_name("_TtC3Kit4View"))) @interface View : NSObject @end @implementation View @end )" +
            classFoo());
    const std::string image = tools.executable("App", {shared, tools.dylib("libKit.dylib", {shared})});
    EXPECT_THAT(findings({image}), ElementsAre("duplicate-class warning Foo -", "duplicate-class warning Root -",
                                               "duplicate-class warning _TtC3Kit4View -"));
    EXPECT_THAT(cli({"check", image}).out,
                AllOf(HasSubstr("each defines the same 3 classes"), HasSubstr("Foo, Root, Kit.View")));
}

TEST_F(Rules, LoadOnASwiftClass) {
    Patch patch(app("swift", {classFoo(), category("Foo", "Setup", kLoad), category("Foo", "Lazy")}));
    EXPECT_THAT(findings({patch.save()}), IsEmpty());
    const std::size_t data = patch.symbol("_OBJC_CLASS_$_Foo") + 32;
    const std::string image = patch.set(data, patch.get<std::uint64_t>(data) | 2).save();
    EXPECT_THAT(findings({image}), ElementsAre("load-on-swift-class error Foo load"));
    EXPECT_THAT(findings({image, "--os", "macos10.14"}), IsEmpty());
}

TEST_F(Rules, ADroppedCategoryIsNotAMergedOne) {
    for (const bool merged : {false, true}) {
        const Toolchain chain = in(merged ? "merged" : "apart", {.mergeCategories = merged});
        const Path library = chain.archive(
            "libKit.a",
            {chain.object("foo", classFoo("- (void)test SAY") + category("Foo", "Inside", "- (void)inside SAY")),
             chain.object("a", category("Foo", "A")), chain.object("b", category("NSString", "B", "- (void)b SAY")),
             chain.object("c", category("NSString", "C", "- (void)c SAY"))});
        const Path user = chain.object("user", "@interface Sub : Foo @end @implementation Sub @end");
        const auto dropped = [&](const Path& image) {
            return columns(ask({"check", image, "--linked-from", library, "--disable",
                                "replaces-own-method,category-conflict", "--fail-on", "never"})
                               .at("findings"),
                           {"rule", "category", "image"});
        };
        for (const Path& image :
             {chain.executable("Lost", {user, library}), stripped(chain.folder() / "Lost", folder / "a/b/Lost")})
            EXPECT_THAT(dropped(image),
                        ElementsAre("dropped-category A libKit.a(a.o)", "dropped-category B libKit.a(b.o)",
                                    "dropped-category C libKit.a(c.o)"))
                << image;
        for (const Path& image : {chain.executable("Whole", {user, "-ObjC", library}),
                                  stripped(chain.folder() / "Whole", folder / "a/b/Whole")})
            EXPECT_THAT(dropped(image), IsEmpty()) << image;
    }
}

TEST_F(Rules, ANamesakeDoesNotStandInForADroppedCategory) {
    const Path library = tools.archive(
        "libKit.a", {tools.object("kit", category("NSString", "Utils", "- (void)md5 SAY - (void)sha1 SAY"))});
    EXPECT_THAT(findings({app("own", {category("NSString", "Utils", "- (void)md5 SAY")}), "--linked-from", library}),
                ElementsAre("dropped-category error NSString -"));
}

TEST_F(Rules, ALibraryThatIsNotFoundMayHaveTheMethod) {
    const std::string image =
        app("lacking", {classFoo(), "@interface Foo (A) @property (readonly) int x; @end" + category("Foo", "A")}, {},
            {tools.dylib("far/away/libKit.dylib", {})});
    EXPECT_THAT(findings({image}), IsEmpty());
    EXPECT_FALSE(answer({image}, "-[Foo x]").at("certain"));
}

TEST_F(Rules, PoliciesThatBreakTheirDeclarations) {
    std::string interface = "@interface Foo (Stored)\n";
    std::string members;
    for (const auto& [attributes, type, name, policy] :
         std::vector<std::array<std::string, 4>>{{"weak", "id", "Dangling", "ASSIGN"},
                                                 {"weak", "id", "Boxed", "RETAIN_NONATOMIC"},
                                                 {"strong", "id", "Unowned", "ASSIGN"},
                                                 {"copy", "id", "Shared", "RETAIN"},
                                                 {"assign", "id", "Unsafe", "ASSIGN"},
                                                 {"atomic, strong", "id", "Racy", "RETAIN_NONATOMIC"},
                                                 {"assign", "long", "Scalar", "COPY"}}) {
        interface +=
            fmt::format("@property ({}, setter=set{}:, getter=get{}) {} the{};\n", attributes, name, name, type, name);
        members +=
            fmt::format("- (void)set{0}:({1})value {{ objc_setAssociatedObject(self, _cmd, (id)value, {2}); }} - "
                        "({1})get{0} {{ return 0; }}\n",
                        name, type, policy);
    }
    for (const bool merged : {false, true}) {
        const std::string image = app("stored", {classFoo(), interface + "@end\n" + category("Foo", "Stored", members)},
                                      {.mergeCategories = merged, .compilerFlags = "-fobjc-weak -Os"});
        EXPECT_THAT(findings({image}), ElementsAre("weak-property-assigned error Foo setDangling:",
                                                   "association-policy-mismatch warning Foo setUnowned:",
                                                   "association-policy-mismatch note Foo setShared:"));
        EXPECT_THAT(cli({merged ? "classes" : "categories", image}).out, HasSubstr("associates with ASSIGN"));
    }
}

TEST_F(Rules, AMissingAccessorOnlyWhenCertain) {
    const std::string declarations = R"(
        @protocol Base @optional @property int inherited; @end
        @protocol Adopted <Base> @optional @property int adopted; @end
        @interface CLASS (A) <Adopted>
        @property int half;
        @property int promised;
        @property (readonly) int fromSuperclass;
        @property (readonly) int fromOther;
        @end
        @implementation CLASS (A) @dynamic promised; - (int)half { return 0; } @end
        @implementation CLASS (B) - (int)fromOther { return 0; } @end)";
    const std::string classes = classFoo("- (int)fromSuperclass { return 0; }") + "@implementation Sub @end";
    const std::string sub = "@interface Sub : Foo @end\n";
    for (const bool merged : {false, true})
        EXPECT_THAT(findings({app("known", {sub + classes, sub + replaced(declarations, "CLASS", "Sub")},
                                  {.mergeCategories = merged})}),
                    ElementsAre("missing-accessor warning Sub setHalf:"));
    EXPECT_THAT(findings({app("unknown", {replaced(declarations, "CLASS", "NSString")})}),
                ElementsAre("missing-accessor note NSString fromSuperclass", "missing-accessor note NSString setHalf:"))
        << "Apple may have them in private";
}

TEST_F(Rules, TheExitCodeFollowsFailOnAndTheFilters) {
    const Path kit = tools.dylib("libKit.dylib", {tools.object("kit", category("NSString", "Kit"))});
    const std::string image = tools.executable("App", {tools.object("app", category("NSString", "App")), kit});
    const auto code = [&](Words words) {
        words.insert(words.begin(), {"check", image});
        return cli(words).code;
    };
    EXPECT_EQ(code({}), 1);
    EXPECT_EQ(code({"--fail-on", "error"}), 0);
    EXPECT_EQ(code({"--disable", "category-conflict"}), 0);
    EXPECT_EQ(code({"--image", "libKit*"}), 1);
    EXPECT_EQ(code({"--image", "Other"}), 0);
    EXPECT_EQ(code({"--class", "NSA*"}), 0);
    EXPECT_THAT(cli({"check", image, "--image", "Other"}).err, HasSubstr("matches no image"));
    EXPECT_EQ(code({"--selector", "-test"}), 1);
    EXPECT_EQ(code({"--selector", "+test"}), 0);
    EXPECT_EQ(code({"--disable", "no-such-rule"}), 2);
    fs::resize_file(kit, 50);
    EXPECT_EQ(code({"--fail-on", "never"}), 2);
}

} // namespace
} // namespace catscan::test
