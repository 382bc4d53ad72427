#include "support/fixture.h"

#include <plist/plist.h>

#include <sys/stat.h>

namespace catscan::test {
namespace {

std::string plist(std::string_view members) {
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?><plist version="1.0"><dict>{}</dict></plist>)",
                       members);
}

std::string naming(std::string_view executable) {
    return plist(fmt::format("<key>CFBundleExecutable</key><string>{}</string>", executable));
}

std::string binaryPlist(const std::string& xml) {
    plist_t root = nullptr;
    char* bytes = nullptr;
    std::uint32_t size = 0;
    plist_from_xml(xml.data(), static_cast<std::uint32_t>(xml.size()), &root);
    plist_to_bin(root, &bytes, &size);
    std::string binary(bytes, size);
    std::free(bytes);
    plist_free(root);
    return binary;
}

class Containers : public Fixture {
protected:
    Path code(const std::string& name) { return tools.object(name, category("NSString", name)); }

    /// An iOS app with a framework in a framework, an unused one, an extension, tests, and Xcode's debug dylib.
    Path makeApp(const Path& bundle) {
        const Path inner =
            tools.dylib(bundle / "Frameworks/Kit.framework/Frameworks/Inner.framework/Inner", {code("Inner")});
        const Path kit = tools.dylib(bundle / "Frameworks/Kit.framework/Kit",
                                     {code("Kit"), inner, "-rpath", "@loader_path/Frameworks"});
        tools.dylib(bundle / "Frameworks/Unused.framework/Unused", {code("Unused")});
        tools.executable(bundle / "Main", {tools.dylib(bundle / "Main.debug.dylib", {code("Debug"), kit})});
        tools.executable(bundle / "PlugIns/Share.appex/Share",
                         {code("Share"), kit, "-rpath", "@executable_path/../../Frameworks"});
        tools.link(bundle / "PlugIns/Tests.xctest/Tests", "-bundle", {code("Tests")});
        writeFile(bundle / "Info.plist", binaryPlist(naming("Main")));
        writeFile(bundle / "PlugIns/Share.appex/Info.plist", naming("Share"));
        writeFile(bundle / "readme", "not code");
        return bundle;
    }

    /// For each process, its name and the categories on NSString in search order.
    static Words processes(Words words, int code = 0) {
        words.insert(words.begin(), "order");
        Words rows;
        const Doc result = ask(words, code);
        for (const Doc& process : result.at("processes"))
            rows.push_back(
                fmt::format("{}: {}", process.at("name").get<std::string>(),
                            process.at("classes").empty()
                                ? ""
                                : joined(columns(process.at("classes").at(0).at("instance"), {"category"}), " ")));
        return rows;
    }

    Path zip(const Path& parent, const std::string& flags, const std::string& name, const std::string& contents) {
        shell(fmt::format("cd {} && zip -qr {} {} {}", forShell(parent), flags, forShell(folder / name), contents));
        return folder / name;
    }

    const Words kWholeApp{"Main: Tests Debug Kit Inner", "Share: Share Kit Inner"};
};

TEST_F(Containers, AnAppAndItsExtensionAreSeparateProcesses) {
    const Path app = makeApp(folder / "My App.app");
    EXPECT_EQ(processes({app}), kWholeApp);
    EXPECT_EQ(askProcess({"order", app}).at("never_loaded"), Doc::array({"Unused"}));
    EXPECT_THAT(findings({app}), Contains("never-loaded-image note - -").Times(1));
    EXPECT_THAT(columns(ask({"categories", app}).at("images"), {"name"}),
                UnorderedElementsAre("Main", "Main.debug.dylib", "Kit", "Inner", "Unused", "Share", "Tests"));
    EXPECT_THAT(ask({"categories", app / "Main"}).at("images"), SizeIs(1)) << "the tables never follow links";
}

TEST_F(Containers, ALoneExtensionNeedsItsHost) {
    const Path app = makeApp(folder / "A.app");
    EXPECT_THAT(processes({app / "PlugIns/Share.appex"}), ElementsAre("Share: Share Kit Inner"));
    fs::copy(app / "PlugIns/Share.appex", folder / "Share.appex", fs::copy_options::recursive);
    EXPECT_THAT(processes({folder / "Share.appex"}), ElementsAre("Share: Share"));
    EXPECT_THAT(processes({folder / "Share.appex", "--search-path", app}), ElementsAre("Share: Share Kit Inner"));
}

TEST_F(Containers, ZipsAndArchivesGiveTheFoldersAnswers) {
    const Path app = makeApp(folder / "ipa/Payload/Café App.app");
    writeFile(folder / "ipa/__MACOSX/Payload/._Main", readFile(app / "Main"));
    tools.dylib(folder / "ipa/SwiftSupport/libswiftCore.dylib", {code("Swift")});
    EXPECT_EQ(processes({zip(folder / "ipa", "", "a.ipa", ".")}), kWholeApp);
    EXPECT_EQ(processes({zip(folder / "ipa", "-fz", "zip64.IPA", ".")}), kWholeApp);
    EXPECT_EQ(processes({zip(folder / "ipa", "-0 -D", "stored.ipa", ".")}), kWholeApp);
    EXPECT_EQ(processes({zip(app.parent_path(), "", "A.app.zip", ".")}), kWholeApp);
    EXPECT_EQ(processes({zip(app, "", "inside.zip", ".")}), kWholeApp);
    EXPECT_EQ(processes({zip(folder.path(), "", "nested.zip", "a.ipa")}), kWholeApp);
    EXPECT_EQ(
        processes({writeFile(folder / "windows.ipa", replaced(readFile(folder / "a.ipa"), "Payload/", "Payload\\"))}),
        kWholeApp);

    const Path archive = folder / "A.xcarchive";
    makeApp(archive / "Products/Applications/A.app");
    tools.dylib(archive / "SwiftSupport/libswiftCore.dylib", {code("Swift")});
    makeApp(archive / "Submissions/1/A.app");
    EXPECT_EQ(processes({archive}), kWholeApp);
    EXPECT_EQ(processes({zip(archive, "", "archive.zip", ".")}), kWholeApp);
}

TEST_F(Containers, AZipsFolderEntryNeedsNoClosingSlash) {
    makeApp(folder / "ipa/Payload/A.app");
    writeFile(folder / "ipa/Payload/A.app/Frameworkz", "");
    for (const char* members : {"Payload Payload/A.app/Frameworkz", "Payload/A.app/Frameworkz Payload"}) {
        const std::string bytes = readFile(zip(folder / "ipa", "-D", "a.ipa", members));
        EXPECT_EQ(processes({writeFile(folder / "b.ipa", replaced(bytes, "Frameworkz", "Frameworks"))}), kWholeApp);
        fs::remove(folder / "a.ipa");
    }
}

TEST_F(Containers, WhatLiesBesideAPayloadIsReadUnlessItIsForTheAppStore) {
    tools.executable(folder / "top/Payload/A.app/A", {code("A")});
    tools.executable(folder / "top/B.app/B", {code("B")});
    tools.dylib(folder / "top/SwiftSupport/libswiftCore.dylib", {code("Swift")});
    for (const Path& input : {folder / "top", zip(folder / "top", "", "a.zip", ".")})
        EXPECT_THAT(processes({input}), ElementsAre("B: B", "A: A")) << input;
}

TEST_F(Containers, TwoDifferentZipMembersOfOneNameAreRefused) {
    const Path app = makeApp(folder / "ipa/Payload/A.app");
    const auto withSecondMain = [&](const Path& contents) {
        writeFile(app / "Twin", readFile(contents));
        const std::string bytes = readFile(zip(folder / "ipa", "-FS", "a.ipa", "."));
        return writeFile(folder / "b.ipa", replaced(bytes, "A.app/Twin", "A.app/Main"));
    };
    EXPECT_EQ(processes({withSecondMain(app / "Main")}), kWholeApp);
    const std::string ambiguous = withSecondMain(app / "Main.debug.dylib");
    EXPECT_THAT(refusal({"order", ambiguous}), HasSubstr("A.app/Main: the zip has two different members"));
    EXPECT_THAT(processes({ambiguous}, 2), Contains("Share: Share Kit Inner"));
}

TEST_F(Containers, AMacAppWithAVersionedFramework) {
    const Path app = folder / "mac/Mac.app";
    const Path framework = app / "Contents/Frameworks/Cafe\xCC\x81.framework"; // As a Mac's disk spells the accent.
    const Path kit = tools.dylib(framework / "Versions/A/Kit", {code("Kit")}, "@rpath/CAF\xC3\x89.framework/Kit");
    fs::create_symlink("A", framework / "Versions/Current");
    fs::create_symlink("Versions/Current/Kit", framework / "Kit");
    writeFile(framework / "Versions/A/Resources/Info.plist", naming("Kit"));
    tools.executable(app / "Contents/MacOS/Main", {code("Main"), kit, "-rpath", "@executable_path/../Frameworks"});
    writeFile(app / "Contents/Info.plist", "\xEF\xBB\xBF" + naming("Main"));
    for (const Path& input :
         {app, zip(folder / "mac", "-y", "links.zip", "."), zip(folder / "mac", "", "copies.zip", ".")}) {
        EXPECT_THAT(processes({input}), ElementsAre("Main: Main Kit")) << input;
        EXPECT_THAT(findings({input}), ElementsAre("category-conflict warning NSString test")) << input;
        EXPECT_THAT(ask({"categories", input}).at("images"), SizeIs(2)) << input;
    }
    EXPECT_THAT(processes({framework}), ElementsAre("Kit: Kit"));
}

TEST_F(Containers, AnXCFrameworkGivesTheDeviceSliceByDefault) {
    const Path bundle = folder / "Kit.xcframework";
    const Toolchain simulator = in("simulator", {.arch = "x86_64", .platform = "ios-simulator"});
    const Toolchain device = in("device", {.platform = "ios"});
    simulator.archive(bundle / "a-simulator/libKit.a", {simulator.object("s", category("NSString", "Simulator"))});
    device.dylib(bundle / "ios-arm64/Kit.framework/Kit", {device.object("d", category("NSString", "Device"))});
    const auto entry = [](const char* identifier, const char* path, const char* arch, const char* variant) {
        return fmt::format(
            "<dict><key>LibraryIdentifier</key><string>{}</string><key>LibraryPath</key><string>{}</"
            "string><key>SupportedPlatform</key>"
            "<string>ios</string><key>SupportedArchitectures</key><array><string>{}</string></array>{}</dict>",
            identifier, path, arch, variant);
    };
    writeFile(bundle / "Info.plist",
              plist(fmt::format("<key>AvailableLibraries</key><array>{}{}</array>",
                                entry("a-simulator", "libKit.a", "x86_64",
                                      "<key>SupportedPlatformVariant</key><string>simulator</string>"),
                                entry("ios-arm64", "Kit.framework", "arm64", ""))));
    EXPECT_THAT(processes({bundle}), ElementsAre("Kit: Device"));
    EXPECT_THAT(processes({zip(folder.path(), "", "Kit.xcframework.zip", "Kit.xcframework")}),
                ElementsAre("Kit: Device"));
    EXPECT_THAT(processes({bundle, "--platform", "ios-simulator"}), ElementsAre("libKit.a: Simulator"));
    EXPECT_THAT(processes({bundle, "--arch", "x86_64"}), ElementsAre("libKit.a: Simulator"));
    EXPECT_THAT(refusal({"order", bundle, "--platform", "tvos"}),
                HasSubstr("it has ios-simulator (x86_64), ios (arm64)"));
}

TEST_F(Containers, ATarballAndTheStandardInputGiveTheFoldersAnswers) {
    makeApp(folder / "A.app");
    const Path tarball = folder / "A.tar.gz";
    shell(fmt::format("tar -czf {} -C {} A.app", forShell(tarball), forShell(folder.path())));
    EXPECT_EQ(processes({tarball}), kWholeApp);
    shell(fmt::format("cat {} | {} load-order - > {}", forShell(tarball), CATSCAN_PROGRAM, forShell(folder / "piped")));
    EXPECT_EQ(readFile(folder / "piped"), cli({"load-order", tarball}).out);
    const std::string whole = readFile(tarball);
    EXPECT_THAT(refusal({"check", writeFile(tarball, whole.substr(0, whole.size() / 2))}),
                HasSubstr("A.tar.gz: is not a readable .tar.gz"));
}

TEST_F(Containers, InAFolderTheLibrariesThatNothingLoadsAreReadTogether) {
    const Path products = folder / "Products";
    tools.executable(products / "Tool", {tools.dylib(products / "libUsed.dylib", {code("Used")})});
    tools.dylib(products / "Top.framework/Top",
                {code("Top"), tools.dylib(products / "Base.framework/Base", {code("Base")})});
    writeFile(products / "notes.txt", "text");
    writeFile(products / "linux.so", "\177ELF");
    mkfifo((products / "pipe").c_str(), 0600);
    fs::create_symlink("loop", products / "loop");
    fs::create_symlink(".", products / "self");
    EXPECT_THAT(processes({products}), ElementsAre("Base + Top: Base Top", "Tool: Used"));
    tools.dylib(folder / "libraries/libOnly.dylib", {code("Only")});
    EXPECT_THAT(processes({folder / "libraries", "--dlopen", tools.dylib("libPlug.dylib", {code("Plug")})}),
                ElementsAre("libOnly.dylib: Plug Only"));
    writeFile(products / "libLost.dylib", "version 1");
    EXPECT_THAT(cli({"order", products}).err, HasSubstr("libLost.dylib: is not a Mach-O file"));
    writeFile(products / "Lost.ipa", "version 1");
    EXPECT_THAT(refusal({"order", products}), HasSubstr("Lost.ipa: is not a zip"));
    fs::create_directory(folder / "empty");
    EXPECT_THAT(refusal({"check", folder / "empty"}), HasSubstr("holds no Mach-O code"));
}

TEST_F(Containers, ADamagedImageDoesNotHideTheOthers) {
    const Path app = makeApp(folder / "A.app");
    writeFile(app / "Main", "xy");
    EXPECT_THAT(processes({app}, 2), IsSupersetOf({"Share: Share Kit Inner", "Unused: Unused"}));
    fs::remove(app / "Main");
    EXPECT_THAT(refusal({"order", app}), HasSubstr("its executable, Main, is missing"));
}

TEST_F(Containers, APlistThatWouldExplodeIsPassedOver) {
    tools.executable(folder / "A.app/A", {code("Main")});
    // Forty arrays that each hold the next one twice.
    std::string doubling = "bplist00";
    std::string offsets;
    for (char next = 1; next <= 41; ++next) {
        offsets += static_cast<char>(doubling.size());
        doubling += next <= 40 ? std::string{'\xA2', next, next} : "\x09";
    }
    std::string trailer(32, '\0');
    trailer[6] = trailer[7] = 1;
    trailer[15] = 41;
    trailer[31] = static_cast<char>(doubling.size());
    std::string deep;
    for (int level = 0; level < 100'000; ++level)
        deep += "<array>";
    for (const std::string& contents : {doubling + offsets + trailer, plist("<key>a</key>" + deep)}) {
        writeFile(folder / "A.app/Info.plist", contents);
        EXPECT_THAT(processes({folder / "A.app"}), ElementsAre("A: Main"));
        EXPECT_THAT(cli({folder / "A.app"}).err, HasSubstr("Info.plist: is over the limits"));
    }
}

TEST_F(Containers, NothingInABundleLeadsOutsideIt) {
    const Path secret = tools.dylib(folder / "outside/libSecret.dylib", {code("Secret")});
    const Path app = folder / "in/A.app";
    std::vector<Path> links{code("Main"), "-rpath", secret.parent_path(), "-rpath", "@loader_path/../../outside"};
    for (const std::string& name :
         {secret.native(), std::string("@rpath/libSecret.dylib"),
          std::string("@executable_path/../../outside/libSecret.dylib"),
          std::string("@executable_path/link/libSecret.dylib"), std::string("../../outside/libSecret.dylib")})
        links.push_back(tools.dylib(fmt::format("twin{}.dylib", links.size()), {}, name));
    tools.executable(app / "A", links);
    fs::create_symlink(secret.parent_path(), app / "link");
    writeFile(app / "B.framework/Info.plist", naming("../../../outside/libSecret.dylib"));
    for (const Path& input : {app, zip(folder / "in", "-y", "a.zip", ".")})
        EXPECT_THAT(processes({input}, 2), ElementsAre("A: Main")) << input;
    fs::remove_all(app / "B.framework");
    EXPECT_THAT(processes({app, "--search-path", secret.parent_path()}), ElementsAre("A: Main Secret"));
}

TEST_F(Containers, DamagedAndDeeplyNestedZipsAreRefused) {
    tools.executable(folder / "zips/Tool", {code("Tool")});
    std::string bytes = readFile(zip(folder / "zips", "", "0.zip", "Tool"));
    EXPECT_THAT(refusal({"order", writeFile(folder / "cut.zip", bytes.substr(0, bytes.size() / 2))}),
                HasSubstr("cut.zip: the zip has no readable directory"));
    bytes[bytes.size() / 2] ^= 1;
    EXPECT_THAT(refusal({"order", writeFile(folder / "flipped.zip", bytes)}),
                HasSubstr("flipped.zip/Tool: the zip member"));
    EXPECT_THAT(refusal({"order", zip(folder / "zips", "-P secret", "locked.zip", "Tool")}), HasSubstr("password"));
    for (int depth = 1; depth <= 8; ++depth)
        zip(folder.path(), "", fmt::format("{}.zip", depth), fmt::format("{}.zip", depth - 1));
    EXPECT_THAT(processes({folder / "7.zip"}), ElementsAre("Tool: Tool"));
    EXPECT_THAT(refusal({"order", folder / "8.zip"}), HasSubstr("limit of 8"));

    // Each holds seven of the one before.
    for (int depth = 1; depth <= 3; ++depth) {
        for (int copy = 0; copy < 7; ++copy)
            writeFile(folder / fmt::format("wide/{}.zip", copy),
                      readFile(folder / (depth == 1 ? "0.zip" : fmt::format("wide{}.zip", depth - 1))));
        zip(folder / "wide", "", fmt::format("wide{}.zip", depth), ".");
    }
    EXPECT_THAT(processes({folder / "wide2.zip"}), SizeIs(49));
    EXPECT_THAT(refusal({"order", folder / "wide3.zip"}), HasSubstr("limit of 256 zips"));
}

TEST_F(Containers, ArchiveMembersAreLinkedInOrder) {
    const Path library = tools.archive(
        "libKit.a", {tools.object("a", category("Foo", "A", "- (void)test SAY + (void)load SAY")),
                     tools.object("foo", classFoo("+ (void)load SAY")), tools.object("b", category("Foo", "B"))});
    EXPECT_EQ(winner({library}, "-[Foo test]"), "libKit.a(b.o) B");
    EXPECT_THAT(columns(askProcess({"order", library}).at("classes"), {"name", "image", "external"}),
                ElementsAre("Foo libKit.a(foo.o) false"));
    EXPECT_THAT(columns(askProcess({"load-order", library}).at("calls"), {"image"}),
                ElementsAre("libKit.a(foo.o)", "libKit.a(a.o)"));

    const Path mixed =
        tools.archive("libMixed.a", {tools.object("lto", category("NSString", "Lto"), "-flto"), code("Plain")});
    EXPECT_THAT(refusal({"order", mixed}), HasSubstr("libMixed.a(lto.o) (arm64): is LLVM bitcode"));
    EXPECT_THAT(processes({mixed}, 2), ElementsAre("libMixed.a: Plain"));
    EXPECT_THAT(refusal({"order", tools.archive("libNested.a", {code("Plain"), library})}),
                HasSubstr("libNested.a(libKit.a) (arm64): is not a thin object file"));
}

TEST_F(Containers, AnArchiveCutBetweenTwoMembersIsReported) {
    const std::string whole = readFile(tools.archive("libKit.a", {code("Plain"), tools.object("foo", classFoo(""))}));
    const Path cut = writeFile(folder / "libCut.a", whole.substr(0, whole.rfind("#1/")));
    EXPECT_THAT(refusal({"order", cut}), AllOf(HasSubstr("libCut.a"), HasSubstr("the archive is truncated")));
    EXPECT_THAT(processes({cut}, 2), ElementsAre("libCut.a: Plain"));
}

TEST_F(Containers, EveryArchiveFormatGivesTheSameMembers) {
    const std::string members =
        fmt::format("{} {}", forShell(tools.object("foo", classFoo("+ (void)load SAY"))),
                    forShell(tools.object("a name of over 16 bytes", category("Foo", "A", "+ (void)load SAY"))));
    const Path library = folder / "libKit.a";
    for (const char* format : {"darwin", "bsd", "gnu", "coff"})
        for (const auto& [environment, flags] : {std::pair{"", "qcs"}, {"", "qcS"}, {"SYM64_THRESHOLD=0", "qcs"}}) {
            fs::remove(library);
            shell(fmt::format("{} {} --format={} {} {} {}", environment, llvmTool("llvm-ar"), format, flags,
                              forShell(library), members));
            EXPECT_THAT(columns(askProcess({"load-order", library}).at("calls"), {"image"}),
                        ElementsAre("libKit.a(foo.o)", "libKit.a(a name of over 16 bytes.o)"))
                << format << ' ' << environment << ' ' << flags;
        }
}

TEST_F(Containers, AnAIXArchiveInAFolderIsPassedOver) {
    const Path library = tools.archive("libs/libKit.a", {code("Plain")});
    const Path foreign = library.parent_path() / "libAIX.a";
    shell(fmt::format("{} --format=bigarchive qcS {} {}", llvmTool("llvm-ar"), forShell(foreign),
                      forShell(writeFile(folder / "member", "text"))));
    EXPECT_THAT(processes({library.parent_path()}), ElementsAre("libKit.a: Plain"));
    EXPECT_THAT(refusal({"order", foreign}), HasSubstr("libAIX.a: is an AIX archive"));
}

TEST_F(Containers, AnArchiveCutAnywhereIsReported) {
    const std::string whole = readFile(tools.archive("libKit.a", {tools.object("foo", classFoo(""))}));
    for (std::size_t size = 0; size < whole.size(); size += size < 400 ? 1 : 97)
        EXPECT_THAT(refusal({"order", writeFile(folder / "libCut.a", whole.substr(0, size))}), HasSubstr("libCut.a"))
            << size;
}

TEST_F(Containers, TheOutputOfLdRIsRead) {
    const std::string merged = testdata("encodings/relocatable.o");
    EXPECT_THAT(columns(askProcess({"why", merged, "-[Local clash]", "+[NSObject classClash]"}).at("answers"),
                        {"winner/category", "winner/imp"}),
                ElementsAre(fmt::format("B {}", addressOf(merged, "-[Local(B) clash]")),
                            fmt::format("B {}", addressOf(merged, "+[NSObject(B) classClash]"))));
}

} // namespace
} // namespace catscan::test
