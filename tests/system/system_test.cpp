#include "support/fixture.h"

#include <catscan/catscan.h>

namespace catscan::test {
namespace {

class System : public Fixture {
protected:
    void SetUp() override {
        const Toolchain os = in("os");
        const auto library = [&](const Path& path, const std::string& installName, const std::string& source,
                                 const std::vector<Path>& links) {
            std::vector<Path> inputs{os.object(path.filename(), source)};
            inputs.insert(inputs.end(), links.begin(), links.end());
            return os.link(root / path, "-dylib -install_name " + installName, inputs, false);
        };
        library(
            "usr/lib/libobjc.A.dylib", "/usr/lib/libobjc.A.dylib",
            "@implementation NSObject - (void)description SAY - (void)secret SAY + (Class)class { return self; } @end",
            {});
        const Path framework = "System/Library/Frameworks/Foundation.framework";
        library(framework / "Versions/C/Foundation", "/" + (framework / "Foundation").native(),
                "@implementation NSString - (void)length SAY + (void)load SAY @end @implementation NSView @end "
                "@interface Private : NSObject @end @implementation Private @end" +
                    category("NSString", "Apple", "- (void)trim SAY"),
                {});
        fs::create_symlink("C", root / framework / "Versions/Current");
        fs::create_symlink("/" / framework / "Versions/Current/Foundation", root / framework / "Foundation");
        EXPECT_THAT(cli({"index", root, "-o", index}).out, HasSubstr("2 images, 4 classes and 1 category"));
    }

    const Path root = folder / "RuntimeRoot";
    const std::string index = folder / "os.index";
    const std::string source =
        category("NSString", "Mine",
                 "- (void)length SAY - (void)trim SAY - (void)secret SAY - (void)my_own SAY + (void)load SAY") +
        "@interface Private : NSObject @end @implementation Private - (void)description SAY @end";
};

TEST_F(System, ReplacedMethodsAreFoundWithTheFolderAndWithItsIndex) {
    const std::string image = app("a", {source});
    EXPECT_THAT(findings({image}), ElementsAre("replaces-system-method error NSString length")) << "it is public";
    for (const std::string& system : {root.native(), index})
        for (const std::string& input : {image, (folder / "a/obj/source0.o").native()})
            EXPECT_THAT(findings({input, "--system", system}),
                        ElementsAre("replaces-system-method error NSString length",
                                    "replaces-system-method error NSString secret",
                                    "replaces-system-method error NSString trim", "duplicate-class warning Private -"));
}

TEST_F(System, TheIndexGivesTheSameAnswersAsTheFolder) {
    const std::string image = app("a", {source});
    for (const Words& command : {Words{"order", "--all-classes"}, Words{"load-order"}, Words{"check"},
                                 Words{"snapshot"}, Words{"why", "+[NSView secret]", "-[NSString trim]"}})
        for (const char* os : {"macos11", "macos13", "macos26"}) {
            Words words = command;
            words.insert(words.end(), {image, "--os", os, "--format", "json", "--system", root});
            const Result fromFolder = cli(words);
            words.back() = index;
            EXPECT_EQ(cli(words).out, fromFolder.out);
            EXPECT_LT(fromFolder.code, 2);
        }
}

TEST_F(System, DiffSeesASystemMethodReplacedOrHidden) {
    const std::string newer = app("new", {category("NSString", "Mine", "- (void)length SAY - (void)secret SAY")});
    EXPECT_THAT(columns(ask({"diff", app("old", {}), newer, "--system", index}, 1).at("changes"), {"kind", "selector"}),
                ElementsAre("winner-changed length", "winner-changed secret", "category-added -"));
}

TEST_F(System, WhyBecomesCertain) {
    const std::string image = app("a", {source});
    EXPECT_FALSE(answer({image}, "-[NSString my_own]").at("certain"));
    EXPECT_TRUE(answer({image, "--system", index}, "-[NSString my_own]").at("certain"));
    EXPECT_EQ(winner({image, "--system", index}, "+[NSView description]"), "libobjc.A.dylib -");
    EXPECT_TRUE(answer({image, "--system", index}, "-[NSString absent]", 1).at("certain"));
}

TEST_F(System, ItsCategoriesCanBeatAFrameworksUntilTheCacheAttachesThem) {
    const Path kit =
        tools.dylib("libKit.dylib", {tools.object("kit", category("NSString", "Kit", "- (void)trim SAY"))});
    const std::string image = tools.executable("App", {"-lFoundation", kit});
    EXPECT_EQ(winner({image, "--system", index, "--os", "macos13"}, "-[NSString trim]"), "Foundation Apple");
    EXPECT_EQ(winner({image, "--system", index, "--os", "macos14"}, "-[NSString trim]"), "libKit.dylib Kit");
    EXPECT_THAT(findings({image, "--system", index}), Contains("os-dependent-winner error NSString trim"));
}

TEST_F(System, ADamagedOrNewerIndexIsRefused) {
    const std::string image = app("a", {source});
    Patch patch(index);
    EXPECT_THAT(refusal({"check", image, "--system", writeFile(folder / "cut", patch.bytes.substr(0, 200))}),
                HasSubstr("cut: the system index is damaged"));
    EXPECT_THAT(refusal({"check", image, "--system", patch.set(16, 4U).save()}), HasSubstr("version 4"));
    EXPECT_THAT(refusal({"check", image, "--system", image}),
                HasSubstr("not a folder, a dyld shared cache or a system index"));
}

TEST_F(System, DamageInASystemImageNamesTheFileThatWasRead) {
    const std::string image = app("a", {source});
    const Path foundation = root / "System/Library/Frameworks/Foundation.framework/Versions/C/Foundation";
    Patch patch(foundation);
    // Its isa then leads nowhere.
    writeFile(foundation, patch.set(patch.symbol("_OBJC_CLASS_$_NSString"), std::uint64_t{0xFFFFFF0}).bytes);
    EXPECT_THAT(refusal({"check", image, "--system", root}), HasSubstr(foundation.native()));
    EXPECT_THAT(refusal({"index", root, "-o", folder / "new.index"}), HasSubstr(foundation.native()));
    EXPECT_THAT(refusal({"check", image, "--system", folder / "new.index"}),
                AllOf(HasSubstr("new.index: when it was indexed, /System/"), Not(HasSubstr(root.native()))));
}

TEST_F(System, NoChangedByteOfAnIndexChangesAnAnswer) {
    const Words command{"check", app("a", {source}), "--format", "json", "--system", index};
    const std::string expected = cli(command).out;
    const std::string whole = readFile(index);
    for (std::size_t at = 0; at < whole.size(); at += 7) {
        std::string bytes = whole;
        bytes[at] ^= 1;
        writeFile(index, bytes);
        const Result result = cli(command);
        if (result.out != expected) {
            ASSERT_EQ(result.code, 2) << at;
            ASSERT_THAT(result.err, HasSubstr(index)) << at;
        }
    }
}

TEST_F(System, ResultsKeepTheirFilesAlive) {
    const std::string image = app("a", {source});
    const CheckResult result = [&] {
        Inputs inputs({image}, {.system = index});
        return check(inputs);
    }();
    ASSERT_THAT(result.findings, SizeIs(4));
    EXPECT_THAT(result.findings.front().message(),
                HasSubstr("-[NSString(Mine) length] in App wins; it beats -[NSString length] in Foundation"));
}

} // namespace
} // namespace catscan::test
