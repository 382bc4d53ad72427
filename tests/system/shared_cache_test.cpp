#include "support/caches.h"
#include "support/fixture.h"

#include <catscan/catscan.h>

#include <set>

namespace catscan::test {
namespace {

/// A class's stored lists in expected.json, and their names in catscan's output.
const std::array<std::pair<const char*, std::string>, 2> kListNames{{{"instance", "instance"}, {"meta", "class"}}};

std::string leafOf(const Doc& path) {
    return Path(path.get<std::string>()).filename();
}

std::uint64_t numberIn(const Doc& hex) {
    return std::stoull(hex.get<std::string>(), nullptr, 16);
}

/// "IMAGE CATEGORY"
std::string ownerOf(const Doc& list) {
    return leafOf(list.at("image")) + ' ' + columns(Doc::array({list}), {"category"}).front();
}

/// "IMAGE CATEGORY: SELECTORS"
std::string describe(const Doc& list) {
    Words selectors = columns(list.at("methods"), {"selector"});
    std::ranges::sort(selectors);
    return ownerOf(list) + ": " + joined(selectors);
}

class EveryCache : public Fixture, public WithParamInterface<const char*> {
protected:
    void expectStoredOrder(const std::string& system, const Doc& cls) const {
        const Doc got = askProcess({"order", cache.app, "--system", system, "--class", cls.at("name")}).at("classes");
        ASSERT_THAT(got, SizeIs(1));
        std::set<std::string> attachedAtRunTime;
        for (const Doc& category : cls.at("attachedAtRunTime"))
            if (isLoaded(category))
                attachedAtRunTime.insert(ownerOf(category));
        std::set<std::string> inFront;
        for (const auto& [stored, side] : kListNames) {
            Words expected;
            for (const Doc& list : cls.at(stored))
                if (isLoaded(list) && !list.at("methods").empty())
                    expected.push_back(describe(list));
            Words behind;
            for (const Doc& list : got[0].at(side)) {
                if (behind.empty() && attachedAtRunTime.contains(ownerOf(list)))
                    inFront.insert(ownerOf(list));
                else if (!behind.empty() || list.at("image") != "App")
                    behind.push_back(describe(list));
            }
            EXPECT_EQ(behind, expected) << cls.at("name") << ' ' << side << " with " << system;
        }
        EXPECT_EQ(inFront, attachedAtRunTime) << cls.at("name");
    }

    [[nodiscard]] bool isLoaded(const Doc& item) const {
        return where(cache.expected.at("images"), "path", item.at("image")).at("loadedByApp");
    }

    const TestCache cache{GetParam(), folder.path()};
};

TEST_P(EveryCache, ListsEachClassWithItsOwnMethods) {
    const Doc images = ask({"classes", cache.main}).at("images");
    std::size_t count = 0;
    for (const Doc& image : images)
        count += image.at("classes").size();
    EXPECT_EQ(count, cache.expected.at("classes").size());
    for (const Doc& cls : cache.expected.at("classes")) {
        const Doc got = where(where(images, "name", leafOf(cls.at("image"))).at("classes"), "name", cls.at("name"));
        EXPECT_EQ(got.at("superclass"), cls.at("superclass"));
        for (const auto& [stored, side] : kListNames) {
            Doc own = cls.at(stored).empty() ? Doc::array() : cls.at(stored).back().at("methods");
            for (Doc& method : own)
                method["imp"] = numberIn(method.at("imp"));
            EXPECT_EQ(columns(got.at(side + "_methods"), {"selector", "types", "imp"}),
                      columns(own, {"selector", "types", "imp"}));
        }
    }
}

TEST_P(EveryCache, ListsEachCategoryOnce) {
    Words expected;
    for (const Doc& category : cache.expected.at("categories"))
        expected.push_back(leafOf(category.at("image")) + ' ' + category.at("name").get<std::string>());
    Words got;
    const Doc images = ask({"categories", cache.main}).at("images");
    for (const Doc& image : images)
        for (const std::string& name : columns(image.at("categories"), {"name"}))
            got.push_back(leafOf(image.at("name")) + ' ' + name);
    EXPECT_EQ(got, expected);
}

TEST_P(EveryCache, ReplaysTheStoredOrderItselfAndThroughAnIndex) {
    const std::string index = folder / "os.index";
    ask({"index", cache.main, "-o", index});
    for (const std::string& system : {cache.main, index})
        for (const Doc& cls : cache.expected.at("classes"))
            if (isLoaded(cls))
                expectStoredOrder(system, cls);
    for (const Words& command : {Words{"order", "--all-classes"}, Words{"load-order"}, Words{"check"}}) {
        Words words = command;
        words.insert(words.end(), {cache.app, "--format", "json", "--system", cache.main});
        const Result direct = cli(words);
        words.back() = index;
        EXPECT_EQ(cli(words).out, direct.out);
        EXPECT_EQ(direct.err, "");
    }
}

INSTANTIATE_TEST_SUITE_P(SharedCache, EveryCache,
                         Values("ios14-arm64e", "ios15-arm64", "macos12-arm64e-split", "ios16-arm64e", "ios17-arm64e",
                                "ios18-arm64e", "ios26-arm64e", "ios26-arm64", "macos26-x86_64",
                                "ios26-simulator-arm64", "watchos26-arm64_32", "macos26-arm64e-far",
                                "ios26-arm64e-typeoffsets"),
                         [](const auto& test) {
                             std::string name = test.param;
                             std::ranges::replace(name, '-', '_');
                             return name;
                         });

class SharedCache : public Fixture {
protected:
    [[nodiscard]] TestCache unpack(const std::string& name) const { return {name, folder.path()}; }

    /// A plug-in for the single-file cache that links one of its frameworks.
    [[nodiscard]] std::string pluginLinking(const std::string& framework) const {
        const Toolchain mac = in("plugin", {.arch = "x86_64"});
        const Path stub = mac.dylib("stub", {mac.object("stub", "")},
                                    fmt::format("/System/Library/Frameworks/{0}.framework/Versions/A/{0}", framework));
        return mac.dylib("libPlugin.dylib", {mac.object("plugin", ""), stub});
    }

    /// The first relative_list_list_t with this many entries.
    static std::size_t listOfListsWith(const Patch& patch, std::uint32_t count) {
        const std::array header{8U, count};
        return patch.bytes.find(std::string_view(reinterpret_cast<const char*>(header.data()), sizeof header));
    }

    const std::string systemClash = "-[NSString systemClash]";
};

TEST_F(SharedCache, TheStoredOrderIsCertain) {
    const TestCache cache = unpack("ios26-arm64e");
    const Words words{cache.app, "--system", cache.main};
    EXPECT_EQ(winner(words, systemClash), "MapKit MapKit");
    EXPECT_TRUE(answer(words, systemClash).at("certain"));
    EXPECT_THAT(answer(words, systemClash).dump(), HasSubstr("which stores the winner's list first"));
    // Contacts has one too, but is not loaded.
    EXPECT_THAT(answer(words, "-[NSString _cn_trimmed]").dump(), Not(HasSubstr("Contacts")));
}

TEST_F(SharedCache, BeforeIOS17TheLoadOrderDecides) {
    const TestCache cache = unpack("ios16-arm64e");
    EXPECT_EQ(winner({cache.app, "--system", cache.main}, systemClash), "WebKit WebKit");
    EXPECT_TRUE(answer({cache.app, "--system", cache.main}, systemClash).at("certain"));
    EXPECT_THAT(cli({"order", cache.app, "--system", cache.main}).out, HasSubstr("iOS 16"));
    EXPECT_THAT(cli({"order", cache.app, "--system", cache.main, "--os", "ios26"}).err,
                HasSubstr("with the shared cache of iOS 16"));
}

TEST_F(SharedCache, TheOrderIsReadAndNotDerived) {
    const TestCache cache = unpack("macos26-x86_64");
    const Doc lists = where(cache.expected.at("classes"), "name", "NSString").at("instance");
    ASSERT_THAT(columns(lists, {"category"}), ElementsAre("Contacts", "MapKit", "WebKit", "UIStringDrawing", "-"));
    // Swap MapKit's entry and WebKit's. Above its low 16 bits, each counts from its own address.
    Patch patch(cache.main);
    const std::size_t mapKit = listOfListsWith(patch, 5) + 16;
    const auto [first, second] = patch.get<std::array<std::int64_t, 2>>(mapKit);
    patch.set(mapKit, std::array{second + (8 << 16), first - (8 << 16)}).save();
    ask({"index", cache.main, "-o", folder / "os.index"});
    for (const Path& system : {Path(cache.main), folder / "os.index"})
        EXPECT_EQ(winner({cache.app, "--system", system}, systemClash), "WebKit WebKit");
}

TEST_F(SharedCache, ALibraryOpenedLaterGoesInFrontOfTheApp) {
    const TestCache cache = unpack("macos26-x86_64");
    const std::string message = "-[NSString _cn_trimmed]";
    EXPECT_EQ(winner({cache.app, "--system", cache.main}, message), "App App");
    EXPECT_EQ(winner({cache.app, "--system", cache.main, "--dlopen", pluginLinking("Contacts")}, message),
              "Contacts Contacts");
}

TEST_F(SharedCache, AnArm64AppRunsOnArm64e) {
    const std::string app = unpack("ios26-arm64").app;
    const std::string system = unpack("ios26-arm64e").main;
    ask({"index", system, "--arch", "arm64", "-o", folder / "os.index"});
    for (const Path& path : {Path(system), folder / "os.index"})
        EXPECT_THAT(findings({app, "--system", path}), Contains("replaces-system-method error NSString length"));
}

TEST_F(SharedCache, AnAliasLeadsToItsLibrary) {
    const TestCache cache = unpack("macos26-x86_64");
    // The test tools link Foundation by the path of its symlink.
    const std::string image = app("a", {category("NSString", "Mine", "- (void)length SAY")}, {.arch = "x86_64"});
    ask({"index", cache.main, "-o", folder / "os.index"});
    for (const Path& system : {Path(cache.main), folder / "os.index"})
        EXPECT_THAT(findings({image, "--system", system}), ElementsAre("replaces-system-method error NSString length"));
}

TEST_F(SharedCache, ItIsFoundInAnyFolderThatHoldsIt) {
    const TestCache cache = unpack("ios26-simulator-arm64");
    const Path runtimeRoot = folder / "iOS.simruntime/Contents/Resources/RuntimeRoot";
    writeFile(runtimeRoot / "System/Library/Caches/com.apple.dyld" / Path(cache.main).filename(), readFile(cache.main));
    // A stray library must not stand in for the system.
    const std::string legacy = readFile(cache.folder / "root/System/Library/Frameworks/Legacy.framework/Legacy");
    writeFile(runtimeRoot / "System/Library/Stray.bundle/Stray", legacy);
    for (const Path& system : {cache.folder, runtimeRoot, folder / "iOS.simruntime"}) {
        EXPECT_EQ(winner({cache.app, "--system", system}, systemClash), "MapKit MapKit");
        ask({"index", system, "-o", folder / "os.index"});
        EXPECT_EQ(winner({cache.app, "--system", folder / "os.index"}, systemClash), "MapKit MapKit");
    }
}

TEST_F(SharedCache, EachProcessTakesTheCacheOfItsArchitecture) {
    const TestCache intel = unpack("macos26-x86_64");
    const TestCache arm = unpack("macos12-arm64e-split");
    fs::copy(intel.main, arm.folder);
    ask({"index", arm.folder, "-o", folder / "os.index"});
    for (const Path& system : {arm.folder, folder / "os.index"}) {
        EXPECT_EQ(winner({intel.app, "--system", system}, systemClash), "MapKit MapKit");
        EXPECT_EQ(winner({arm.app, "--system", system}, systemClash), "WebKit WebKit");
    }
}

TEST_F(SharedCache, ImageChoosesOneLibraryAndProtocolsAreRead) {
    const TestCache cache = unpack("ios26-arm64e");
    const Doc images = ask({"categories", cache.main, "--image", "UIKitCore"}).at("images");
    ASSERT_THAT(columns(images, {"name"}), ElementsAre("UIKitCore"));
    EXPECT_THAT(columns(images[0].at("categories"), {"class", "class_image"}),
                ElementsAre("NSString Foundation", "NSBare Foundation", "NSArray CoreFoundation"));
    const Result header = cli({"classes", cache.main, "--image", "UIKitCore", "--format", "objc"});
    EXPECT_THAT(header.out, HasSubstr("@interface UIView : UIResponder"));
    EXPECT_EQ(header.code, 0);
    Inputs inputs({cache.main});
    Words protocols;
    for (const ImagePtr& image : inputs.images())
        for (const Protocol& protocol : image->details()->protocolDefinitions())
            for (const Method& method : image->details()->protocolMethods(protocol, Side::Class, false).entries)
                protocols.push_back(fmt::format("{} +{}", protocol.name, method.selector));
    EXPECT_THAT(protocols, Contains("UIAppearance +appearance"));
    EXPECT_THAT(inputs.problems(), IsEmpty());
}

TEST_F(SharedCache, DiffShowsWhatAppleNowAlsoHas) {
    const TestCache now = unpack("ios26-simulator-arm64");
    std::string bytes = readFile(now.main);
    for (const char* selector : {"lastPathComponent", "nextResponder", "valueForKey:"})
        for (std::size_t at = 0; (at = bytes.find(selector, at)) != std::string::npos;)
            bytes[at] = 'X';
    const std::string old = writeFile(folder / "old", bytes);
    const Doc changes = ask({"diff", now.app, now.app, "--system", old, "--system", now.main}, 1).at("changes");
    EXPECT_THAT(columns(changes, {"kind", "class", "selector"}),
                ElementsAre("method-added NSObject valueForKey:", "method-added NSString lastPathComponent",
                            "method-added UIView nextResponder"));
    EXPECT_THAT(ask({"diff", now.app, now.app, "--system", old, "--system", old}).at("changes"), IsEmpty());
}

TEST_F(SharedCache, AMissingOrMismatchedSubCacheIsNamed) {
    const TestCache cache = unpack("ios26-arm64e");
    const std::string part = cache.main + ".03.dylddata";
    const auto expectRefusal = [&](const std::string& cause) {
        for (const Words& words : {Words{"classes", cache.main}, Words{"check", cache.app, "--system", cache.folder},
                                   Words{"index", cache.main, "-o", folder / "os.index"}}) {
            const Result result = cli(words);
            EXPECT_EQ(result.code, 2);
            EXPECT_THAT(result.err, AllOf(HasSubstr(part), HasSubstr(cause)));
        }
    };
    fs::resize_file(part, 20000);
    expectRefusal("truncated");
    fs::copy(unpack("ios18-arm64e").main + ".03.dylddata", part, fs::copy_options::overwrite_existing);
    expectRefusal("the UUID differs");
    fs::remove(part);
    expectRefusal("is missing");
}

TEST_F(SharedCache, APartIsNotTakenForTheWhole) {
    for (const char* name : {"ios15-arm64", "macos12-arm64e-split", "ios26-arm64e"}) {
        const TestCache cache = unpack(name);
        for (const std::string& file : columns(cache.expected.at("files"), {"name"}))
            if (const std::string part = cache.folder / file; part != cache.main) {
                EXPECT_THAT(refusal({"classes", part}), HasSubstr(part + ": is a part of a dyld shared cache"));
            }
    }
}

TEST_F(SharedCache, AnUnknownSlideVersionIsRefused) {
    const TestCache cache = unpack("macos26-x86_64");
    Patch patch(cache.main);
    const std::size_t dataMapping = patch.get<std::uint32_t>(0x138) + 56;
    const auto slideInfo = patch.get<std::uint64_t>(dataMapping + 24);
    ASSERT_EQ(patch.get<std::uint32_t>(slideInfo), 2);
    EXPECT_THAT(refusal({"classes", patch.set(slideInfo, 6U).save()}),
                HasSubstr(cache.main + ": has slide info of version 6"));
}

TEST_F(SharedCache, AnUnknownListFlagIsRefused) {
    const TestCache cache = unpack("macos26-x86_64");
    Patch patch(cache.main);
    for (std::size_t at = 0; at + 4 <= patch.bytes.size(); at += 4)
        if (patch.get<std::uint32_t>(at) == 0xC000000F)
            patch.set(at, 0xD000000F);
    patch.save();
    for (const Words& words : {Words{"classes", cache.main}, Words{"check", cache.app, "--system", cache.main}})
        EXPECT_THAT(refusal(words), AllOf(HasSubstr(cache.main), HasSubstr("has the flag 0x10000000")));
}

TEST_F(SharedCache, ALongerHeaderIsAccepted) {
    const TestCache cache = unpack("macos26-x86_64");
    Patch patch(cache.main);
    // The header's size is where the table of plain mappings starts, which catscan does not use.
    patch.set(0x10, patch.get<std::uint32_t>(0x10) + 16).save();
    EXPECT_EQ(winner({cache.app, "--system", cache.main}, systemClash), "MapKit MapKit");
    EXPECT_THAT(refusal({"classes", patch.set(0x10, 0x138U).save()}), HasSubstr("from before iOS 14"));
}

TEST_F(SharedCache, ASystemWithNoneOfTheAppsLibrariesFails) {
    const std::string app = unpack("ios26-arm64").app;
    fs::create_directory(folder / "empty");
    for (const Path& system : {Path(unpack("macos26-x86_64").main), folder / "empty"})
        EXPECT_THAT(refusal({"check", app, "--system", system}),
                    HasSubstr(system.native() + ": has none of the libraries that App links"));
}

TEST_F(SharedCache, ItIsNotAProgramAndItsExtractedLibrariesAreRefused) {
    const TestCache cache = unpack("ios26-arm64e");
    EXPECT_THAT(refusal({"check", cache.main}), HasSubstr("give it with --system"));
    EXPECT_THAT(refusal({"check", cache.app, "--system", cache.folder / "extracted"}), HasSubstr("cut out of"));
}

TEST_F(SharedCache, IndexesOfVersions2And3Open) {
    EXPECT_THAT(findings({testdata("fuzz/companion"), "--system", testdata("stored/system-2.index")}),
                Contains("replaces-system-method error NSObject clash"));
    EXPECT_EQ(winner({unpack("ios26-arm64").app, "--system", testdata("stored/system-3.index")}, systemClash),
              "MapKit MapKit");
}

} // namespace
} // namespace catscan::test
