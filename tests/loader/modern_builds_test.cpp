// What current Xcode builds, and dyld loads.
#include "support/fixture.h"

namespace catscan::test {
namespace {

class ModernBuilds : public Fixture {
protected:
    [[nodiscard]] Path loading(const std::string& name) const {
        return tools.object(name, category("NSString", name, "+ (void)load SAY"));
    }
    static Words loads(const Path& input) {
        return columns(askProcess({"load-order", input}).at("calls"), {"category"});
    }
};

TEST_F(ModernBuilds, TheRpathsAreThoseOfTheRecursion) {
    const Path c = tools.dylib("A/Inner/libC.dylib", {loading("C")});
    const Path b = tools.dylib("libB.dylib", {tools.object("b", ""), c});
    const Path a = tools.dylib("libA.dylib", {tools.object("a", ""), "-rpath", "@loader_path/A/Inner", b});
    EXPECT_THAT(loads(tools.executable("App", {a, b})), ElementsAre("C"));
}

TEST_F(ModernBuilds, LoaderPathNamesAreExpandedBeforeTheyAreMatched) {
    std::vector<Path> kits;
    for (const std::string name : {"A", "B"})
        kits.push_back(
            tools.dylib(Path(name + ".framework") / name,
                        {tools.object("kit", ""), tools.dylib(Path(name + ".framework") / "libUtil.dylib",
                                                              {loading(name)}, "@loader_path/libUtil.dylib")}));
    EXPECT_THAT(loads(tools.executable("App", kits)), ElementsAre("A", "B"));
}

TEST_F(ModernBuilds, TheSystemsSwiftComesBeforeAnEmbeddedCopy) {
    const Path copy = tools.dylib("Swift/libswift_Concurrency.dylib", {loading("Old")});
    EXPECT_THAT(loads(tools.executable("App", {copy, "-rpath", "@executable_path/Swift"})), ElementsAre("Old"));
    EXPECT_THAT(loads(tools.link("Swifty", "-execute -rpath /usr/lib/swift -rpath @executable_path/Swift",
                                 {tools.object("main", "MAIN"), copy})),
                IsEmpty());
}

TEST_F(ModernBuilds, ASwiftThunkNamesItsModule) {
    std::vector<Path> objects;
    for (const std::string module : {"OldKeys", "NewKeys"}) {
        objects.push_back(tools.object(module, category("NSView", module)));
        shell(fmt::format("{0} --redefine-sym '-[NSView({1}) test]=_$sSo6NSViewC7{1}E4testyyFTo' {2}",
                          llvmTool("llvm-objcopy"), module, forShell(objects.back())));
    }
    const Doc found = answer({in("merged", {.mergeCategories = true}).executable("App", objects)}, "-[NSView test]");
    EXPECT_THAT(columns(Doc::array({found.at("winner")}), {"category", "origin"}),
                ElementsAre(EndsWith("Keys symbol")));
}

TEST_F(ModernBuilds, AnyDataSegmentIsRead) {
    const Path library = tools.dylib("libA.dylib", {loading("A"), "-rename_section", "__DATA_CONST", "__objc_catlist",
                                                    "__DATA_RO", "__objc_catlist"});
    EXPECT_THAT(columns(ask({"categories", library}).at("images").at(0).at("categories"), {"name"}), ElementsAre("A"));
}

TEST_F(ModernBuilds, TwoSpellingsOfAnObjectPointerAreOneType) {
    EXPECT_THAT(findings({app("a", {"struct Table { Class isa; };" +
                                        category("NSView", "A", "- (struct Table *)test { return 0; }"),
                                    category("NSView", "B", "- (id)test { return self; }")})}),
                ElementsAre("category-conflict warning NSView test"));
}

} // namespace
} // namespace catscan::test
