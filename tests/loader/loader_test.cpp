#include "support/fixture.h"

#include <llvm/BinaryFormat/MachO.h>

namespace catscan::test {
namespace {

class Loader : public Fixture {
protected:
    /// libNAME.dylib, with a category NSString(NAME) that has -test and +load.
    Path library(const std::string& name, std::vector<Path> links = {}, const std::string& installName = {},
                 const Path& place = {}) {
        links.insert(links.begin(), code(name));
        return tools.dylib(place / ("lib" + name + ".dylib"), links, installName);
    }
    Path code(const std::string& name) {
        return tools.object(name, category("NSString", name, "- (void)test SAY\n+ (void)load SAY"));
    }
    std::string main(std::vector<Path> links) {
        links.insert(links.begin(), code("App"));
        return tools.executable("App", links);
    }

    static std::string priority(Words words) {
        words.insert(words.begin(), "order");
        return joined(columns(where(askProcess(words).at("classes"), "name", "NSString").at("instance"), {"category"}),
                      " ");
    }
    static std::string loads(Words words) {
        words.insert(words.begin(), "load-order");
        return joined(columns(askProcess(words).at("calls"), {"category"}), " ");
    }
    static void expectOrders(const std::string& app, const Words& byLoader, const std::string& loadOrder) {
        const Words releases{"ios12", "ios13", "ios15"};
        for (std::size_t index = 0; index < releases.size(); ++index) {
            EXPECT_EQ(askProcess({"order", app, "--os", releases[index]}).at("dyld"), fmt::format("dyld{}", index + 2));
            EXPECT_EQ(priority({app, "--os", releases[index]}), byLoader[index]) << releases[index];
            EXPECT_EQ(loads({app, "--os", releases[index]}), loadOrder) << releases[index];
        }
    }
    static Words reasons(const Words& words) {
        return columns(answer(words, "-[NSString test]").at("rivals"), {"category", "reason"});
    }
};

TEST_F(Loader, Siblings) {
    expectOrders(main({library("A"), library("B")}), {"App A B", "App A B", "App A B"}, "A B App");
}

TEST_F(Loader, ASiblingThatIsAlsoADependency) {
    const Path a = library("A");
    expectOrders(main({a, library("B", {a})}), {"App B A", "App A B", "App A B"}, "A B App");
}

TEST_F(Loader, UnevenBranches) {
    expectOrders(main({library("A", {library("C", {library("D")})}), library("B", {library("E")})}),
                 {"App A B C D E", "App A B C E D", "App A B C D E"}, "D C A E B App");
}

TEST_F(Loader, EachPlatformMapsToItsGeneration) {
    const std::string app = main({});
    for (const auto& [os, expected] : {std::pair("ios12", "750.1 dyld2"), std::pair("macos10.14", "750.1 dyld2"),
                                       std::pair("macos10.14.4", "756.2 dyld2"), std::pair("macOS11", "818.2 dyld2"),
                                       std::pair("tvos14", "818.2 dyld3"), std::pair("watchos6", "779.1 dyld3"),
                                       std::pair("maccatalyst14", "818.2 dyld2"), std::pair("visionos1", "906 dyld4"),
                                       std::pair("ios26", "951.1 dyld4")})
        EXPECT_THAT(columns(ask({"order", app, "--os", os}).at("processes"), {"objc4", "dyld"}), ElementsAre(expected))
            << os;
    EXPECT_THAT(cli({"order", app, "--os", "macos11"}).err, HasSubstr("warning: App: needs macOS 13 or later"));
    for (const char* wrong : {"ios", "ios20", "android9"})
        EXPECT_THAT(refusal({"order", app, "--os", wrong}), HasSubstr("is not a release"));
    EXPECT_EQ(askProcess({"order", this->app("simulator", {}, {.arch = "x86_64", .platform = "ios-simulator"}), "--os",
                          "ios13"})
                  .at("dyld"),
              "dyld2");
}

TEST_F(Loader, WhyGivesEachRivalsReason) {
    const Path a = library("A", {library("C")});
    const Path b = library("B");
    EXPECT_THAT(reasons({tools.executable("Bare", {a, b})}), ElementsAre("B link-order", "C image-priority"));
    const std::string app = main({code("Later"), a});
    EXPECT_THAT(reasons({app}), ElementsAre("App category-order", "A image-priority", "C image-priority"));
    EXPECT_THAT(reasons({app, "--dlopen", b}), Each(EndsWith("dlopen")));
    EXPECT_EQ(winner({app, "--dlopen", "libB.dylib"}, "-[NSString test]"), "libB.dylib B");
}

TEST_F(Loader, Dyld2IsUncertainWhereUnreadHeightsDecide) {
    const Path base = tools.dylib("libBase.dylib", {tools.object("base", classFoo())});
    const Path tall = in("sdk").dylib("libTall.dylib", {}, "/usr/lib/libTall.dylib");
    const Path a = tools.dylib("libA.dylib", {tools.object("a", category("Foo", "A")), base});
    const Path b = tools.dylib("libB.dylib", {tools.object("b", category("Foo", "B")), base, tall});
    const std::string app = tools.executable("App", {a, b});
    EXPECT_FALSE(answer({app, "--os", "macos11"}, "-[Foo test]").at("certain"));
    EXPECT_TRUE(answer({app, "--os", "macos12"}, "-[Foo test]").at("certain"));
    EXPECT_TRUE(answer({tools.executable("Other", {b, a}), "--os", "macos11"}, "-[Foo test]").at("certain"));
}

TEST_F(Loader, PathsAreFollowedInAnyLetterCase) {
    const Path inner = library("Inner", {}, "@loader_path/../deep/LIBINNER.dylib", "deep");
    const Path viaRpath = library("Viarpath", {}, "@rpath/libViarpath.dylib", "private");
    const Path outer = library("Outer", {inner, viaRpath, "-rpath", "@loader_path/../private"},
                               "@executable_path/Lib/libOuter.dylib", "lib");
    EXPECT_EQ(priority({main({outer})}), "App Outer Inner Viarpath");
}

TEST_F(Loader, ALibraryThatIsNotFoundIsListedAndCanBeSupplied) {
    const Path elsewhere = folder / "elsewhere/Host.app";
    const std::string app = main({library("A", {}, {}, elsewhere / "Frameworks")});
    const Doc result = ask({"order", app});
    EXPECT_THAT(columns(result.at("problems"), {"kind", "message"}),
                ElementsAre(AllOf(StartsWith("not-found"), HasSubstr("@rpath/libA.dylib"))));
    EXPECT_EQ(priority({app}), "App");
    EXPECT_EQ(priority({app, "--search-path", elsewhere}), "App A");
    EXPECT_EQ(priority({app, elsewhere / "Frameworks/libA.dylib"}), "App A");
}

TEST_F(Loader, AWeakLibraryIsMissingOnlyIfNoSystemPathIsLeft) {
    const Path gone = in("gone").dylib("libGone.dylib", {tools.object("gone", classFoo())});
    const Path extension = tools.object("extension", category("Foo", "A"));
    EXPECT_THAT(askProcess({"order", tools.executable("Missing", {extension, "-weak_library", gone})}).at("classes"),
                IsEmpty());
    EXPECT_THAT(columns(askProcess({"order", tools.executable("Unknown", {extension, "-weak_library", gone, "-rpath",
                                                                          "/usr/local/lib"})})
                            .at("classes"),
                        {"name", "external"}),
                ElementsAre("Foo true"));
}

TEST_F(Loader, LibrariesNamedTogetherAreAPrediction) {
    const std::string a = library("A");
    const std::string b = library("B");
    EXPECT_EQ(priority({a, b}), "A B");
    EXPECT_EQ(priority({b, a}), "B A");
    EXPECT_TRUE(askProcess({"order", a, b}).at("prediction"));
    EXPECT_EQ(priority({a, code("Object"), tools.archive("libS.a", {code("First"), code("Second")})}),
              "Second First Object A");
}

TEST_F(Loader, ADelayedLibraryWaitsUntilItIsOpened) {
    // The longer install name makes room for dylib_use_command's word of flags.
    const Path twin = library("A", {}, "XXXX@rpath/libA.dylib", "twin");
    const std::string real = library("A");
    Patch patch(main({twin}));
    const std::size_t command = patch.command(llvm::MachO::LC_LOAD_DYLIB, "XXXX");
    const std::string app = patch.set(command + 8, 28U).set(command + 12, 0x1A741800U).set(command + 24, 8U).save();
    EXPECT_EQ(priority({app}), "App");
    EXPECT_EQ(askProcess({"order", app}).at("delayed"), Doc::array({"libA.dylib"}));
    EXPECT_EQ(priority({app, "--dlopen", real}), "A App");
    EXPECT_EQ(loads({app, "--dlopen", real}), "App A");
    EXPECT_EQ(priority({app, "--os", "macos13"}), "App A");
}

TEST_F(Loader, ACycleOfReexportsEnds) {
    const Path a = library("A", {library("B", {tools.dylib("libA.dylib", {tools.object("foo", classFoo())})})});
    const Path owner = tools.dylib("twin/libA.dylib", {tools.folder() / "obj/foo.o"});
    Patch(a).retag("@rpath/libB.dylib", llvm::MachO::LC_REEXPORT_DYLIB).save();
    Patch(tools.folder() / "libB.dylib").retag("@rpath/libA.dylib", llvm::MachO::LC_REEXPORT_DYLIB).save();
    EXPECT_THAT(cli({"order", tools.executable("App", {tools.object("extension", category("Foo", "A")), owner})}).err,
                HasSubstr("imports Foo from libA.dylib, which does not export it"));
}

TEST_F(Loader, OneUnreadableLibraryDoesNotHideTheOthers) {
    const Path a = library("A");
    const std::string app = main({a, library("B")});
    fs::resize_file(a, 100);
    const Doc result = ask({"order", app}, 2);
    EXPECT_THAT(columns(result.at("processes").at(0).at("classes").at(0).at("instance"), {"category"}),
                ElementsAre("App", "B"));
    EXPECT_THAT(columns(result.at("problems"), {"file"}), ElementsAre(a));
}

} // namespace
} // namespace catscan::test
