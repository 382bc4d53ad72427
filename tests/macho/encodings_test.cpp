#include "support/fixture.h"

#include <llvm/BinaryFormat/MachO.h>

namespace catscan::test {
namespace {

using Encodings = Fixture;

std::string encoding(const char* name) {
    return testdata("encodings/bin") / name;
}

TEST_F(Encodings, EachGivesTheSameWinners) {
    std::size_t count = 0;
    for (const char* group : {"encodings/bin", "encodings/patched"})
        for (const auto& file : fs::directory_iterator(testdata(group))) {
            if (file.path().filename() == "i386-legacy")
                continue;
            const Doc answers = askProcess({"why", file.path(), "-[Local clash]", "+[Local classClash]",
                                            "-[NSObject clash]", "+[NSObject classClash]"})
                                    .at("answers");
            EXPECT_THAT(columns(answers, {"winner/class", "winner/category"}),
                        ElementsAre("Local B", "Local B", "NSObject B", "NSObject B"))
                << file.path();
            EXPECT_EQ(answers.at(0).at("winner").at("imp"), addressOf(file.path(), "-[Local(B) clash]")) << file.path();
            const Doc local = ask({"classes", file.path()}).at("images").at(0).at("classes");
            EXPECT_THAT(columns(local, {"name", "superclass", "superclass_image", "instance_methods/0/selector"}),
                        ElementsAre(file.path().filename() == "dylib-use" ? "Local NSObject libuse.dylib own"
                                                                          : "Local NSObject libobjc.A.dylib own"))
                << file.path();
            ++count;
        }
    EXPECT_EQ(count, 19);
}

TEST_F(Encodings, Catlist2IsReadFromIOS13) {
    EXPECT_EQ(winner({encoding("arm64-catlist2"), "--os", "ios13"}, "-[Stub clash]"), "arm64-catlist2 B");
    EXPECT_EQ(winner({encoding("arm64-catlist2"), "--os", "ios12"}, "-[Stub clash]"), "- -");
}

TEST_F(Encodings, InitOffsets) {
    EXPECT_THAT(columns(askProcess({"load-order", encoding("arm64-init-offsets")}).at("calls"), {"kind", "symbol"}),
                ElementsAre("initializer initializer"));
}

/// A fat file of two thin ones, with 32-bit or 64-bit headers.
std::string fatFile(const Words& slices, bool wide) {
    std::string header;
    std::string body;
    const auto add = [&](std::uint64_t number, int size) {
        while (size-- > 0)
            header += static_cast<char>(number >> (8 * size));
    };
    add(wide ? llvm::MachO::FAT_MAGIC_64 : llvm::MachO::FAT_MAGIC, 4);
    add(slices.size(), 4);
    for (const std::string& slice : slices) {
        const Patch thin(slice);
        add(thin.get<std::uint32_t>(4), 4);
        add(thin.get<std::uint32_t>(8), 4);
        add(4096 + body.size(), wide ? 8 : 4);
        add(thin.bytes.size(), wide ? 8 : 4);
        add(0, wide ? 8 : 4);
        body += thin.bytes;
    }
    header.resize(4096);
    return header + body;
}

TEST_F(Encodings, FatFiles) {
    for (const bool wide : {false, true}) {
        const std::string fat =
            writeFile(folder / "fat", fatFile({encoding("armv7"), encoding("arm64-addend32")}, wide));
        const auto archs = [&](const Words& words) {
            return columns(ask(words).at("images"), {"arch", "categories/3/name"});
        };
        EXPECT_THAT(archs({"categories", fat}), ElementsAre("arm64 B"));
        EXPECT_THAT(archs({"categories", fat, "-arch", "armv7"}), ElementsAre("armv7 B"));
        EXPECT_THAT(archs({"categories", fat, "--arch", "all"}), ElementsAre("arm64 B", "armv7 B"));
        EXPECT_THAT(columns(ask({"order", fat, "--arch", "all"}).at("processes"), {"arch", "os"}),
                    ElementsAre("arm64 ios26", "armv7 ios10"));
        EXPECT_THAT(columns(ask({"check", fat}, 1).at("findings"), {"archs"}),
                    AllOf(SizeIs(4), Each(R"(["arm64","armv7"])")));
        EXPECT_THAT(refusal({"order", fat, "--arch", "x86_64"}), HasSubstr("has no x86_64 slice, only arm64, armv7"));
    }
}

TEST_F(Encodings, ATruncatedSliceDoesNotHideTheOthers) {
    std::string bytes = fatFile({encoding("armv7"), encoding("arm64-addend32")}, false);
    bytes.resize(bytes.size() - 100);
    const Doc result = ask({"categories", writeFile(folder / "fat", bytes), "--arch", "all"}, 2);
    EXPECT_THAT(columns(result.at("images"), {"arch"}), ElementsAre("armv7"));
    EXPECT_THAT(columns(result.at("problems"), {"arch", "structure"}), ElementsAre("arm64 fat_arch"));
}

TEST_F(Encodings, OtherFormatsAreRefusedByName) {
    const auto refusalOf = [&](const char* name, std::string_view bytes) {
        return refusal({"categories", writeFile(folder / name, bytes)});
    };
    EXPECT_THAT(refusal({"order", encoding("i386-legacy")}),
                AllOf(HasSubstr("i386-legacy"), HasSubstr("legacy i386 __OBJC")));
    EXPECT_THAT(refusalOf("cache", "dyld_v1  arm64e and so on"), HasSubstr("cache: dyld_cache_header"));
    EXPECT_THAT(refusalOf("elf", "\177ELF and so on"), HasSubstr("ELF"));
    EXPECT_THAT(refusalOf("pe", "MZ and so on"), HasSubstr("PE"));
    EXPECT_THAT(refusalOf("empty", ""), HasSubstr("is empty"));
    EXPECT_THAT(refusalOf("text", "hello"), HasSubstr("not a Mach-O file"));
    EXPECT_THAT(refusal({"categories", tools.folder() / "obj/libobjc.tbd"}), HasSubstr(".tbd stub"));
    EXPECT_THAT(refusal({"categories", folder / "absent"}), HasSubstr("No such file"));

    Patch cut(encoding("arm64-addend32"));
    EXPECT_THAT(refusalOf("cut", cut.set(24, cut.get<std::uint32_t>(24) | llvm::MachO::MH_DYLIB_IN_CACHE).bytes),
                HasSubstr("cut out of a dyld shared cache"));
    Patch kernel(encoding("arm64e-format12"));
    kernel.bytes[65599 - 1] = kernel.bytes[65623 - 1] = 8; // Both segments' pointer_format.
    EXPECT_THAT(refusalOf("kernel", kernel.bytes), HasSubstr("chained pointer format 8"));
}

TEST_F(Encodings, AnEncryptedImageShowsWhatRemains) {
    for (const bool relative : {false, true}) {
        Patch patch(
            app("store",
                {classFoo("- (void)test SAY"), category("NSString", "Secret", "- (void)hidden SAY\n+ (void)load SAY")},
                {.platform = "ios", .version = "15.0", .chained = relative, .relativeMethods = relative}));
        const std::size_t command = patch.command(llvm::MachO::LC_ENCRYPTION_INFO_64);
        const auto range = patch.get<llvm::MachO::encryption_info_command>(command);
        patch.bytes.replace(range.cryptoff, range.cryptsize, range.cryptsize, 'Z');
        const std::string image = patch.set(command + 16, 1U).save();

        EXPECT_THAT(refusal({"check", image}), HasSubstr("is encrypted"));
        const Doc secret = ask({"categories", image}, 2).at("images").at(0).at("categories").at(0);
        EXPECT_THAT(columns(Doc::array({secret}), {"class", "name", "non_lazy", "complete"}),
                    ElementsAre("NSString - true false"));
        EXPECT_EQ(secret.at("instance_methods").is_null(), relative) << "unknown must not be shown as none";
        EXPECT_THAT(columns(askProcess({"load-order", image}, 2).at("calls"), {"class"}), ElementsAre("NSString"));
        EXPECT_FALSE(answer({image}, "-[Foo test]", 2).at("certain"));
        for (const char* table : {"categories", "classes", "order", "load-order", "check"})
            EXPECT_THAT(cli({table, image}).out, Not(HasSubstr("ZZ")));
    }
}

} // namespace
} // namespace catscan::test
