// Small files that stand for a great deal of work. Each must be answered, or refused by the name of a limit.
#include "support/fixture.h"

#include <llvm/BinaryFormat/MachO.h>

namespace catscan::test {
namespace {

constexpr std::uint32_t kCommandBytes = 64;
constexpr const char* kOverBudget = "is over the limit of 128 steps for each byte of the file";

/// Writes the structures in assembly, since no compiler would.
class Limits : public Fixture {
protected:
    std::string object(const std::string& assembly) {
        const std::string name = std::to_string(++count_);
        return tools.compile(writeFile(folder / (name + ".s"), R"(
    .section __DATA,__objc_imageinfo,regular,no_dead_strip
    .long 0, 64
    .cstring
name: .asciz "name"
    .data
    .p2align 3
)" + assembly),
                             name + ".o");
    }
    std::string library(const std::string& assembly) {
        return tools.link("lib.dylib", "-dylib -undefined dynamic_lookup -install_name @rpath/lib.dylib",
                          {object(assembly)});
    }

    static std::string repeated(unsigned count, const std::string& lines) {
        return fmt::format(".rept {}\n{}\n.endr\n", count, lines);
    }
    static std::string section(const char* name) {
        return fmt::format(".section __DATA,__objc_{},regular,no_dead_strip\n.p2align 3\n", name);
    }
    static std::string initializers(unsigned count, const std::string& function) {
        return ".section __DATA,__mod_init_func,mod_init_funcs\n.p2align 3\n" + repeated(count, ".quad " + function);
    }
    /// A category on NSString with this many methods, all of them `name` and all at `function`.
    static std::string categoryAt(unsigned count, const std::string& function) {
        return fmt::format(".data\n.p2align 3\nlist: .long 24, {}\n", count) +
               repeated(count, ".quad name, name, " + function) +
               "category: .quad name, _OBJC_CLASS_$_NSString, list, 0, 0, 0, 0\n" + section("catlist") +
               ".quad category\n";
    }
    /// A function that adds -[NSString name] this many times.
    static std::string swizzler(unsigned times) {
        return section("selrefs") + "selector: .quad name\n" + section("classrefs") +
               "class: .quad _OBJC_CLASS_$_NSString\n.text\n_swizzle:\n" +
               repeated(times, "adrp x0, class@PAGE\nldr x0, [x0, class@PAGEOFF]\nadrp x1, selector@PAGE\nldr x1, [x1, "
                               "selector@PAGEOFF]\nbl _class_replaceMethod") +
               "ret\n";
    }

private:
    unsigned count_ = 0;
};

TEST_F(Limits, ManyCategoriesSharingOneListPassTheLimit) {
    const std::string shared = object(R"(
list: .long 24, 2000
    .rept 2000
    .quad name, name, 0
    .endr
category: .quad name, _OBJC_CLASS_$_NSString, list, 0, 0, 0, 0
    .section __DATA,__objc_catlist,regular,no_dead_strip
    .rept 2000
    .quad category
    .endr
)");
    EXPECT_THAT(refusal({"order", shared}), HasSubstr(kOverBudget));
}

TEST_F(Limits, AChainOfAHundredThousandSuperclassesIsReplayed) {
    constexpr unsigned kDepth = 100'000;
    const std::string deep = object(fmt::format(R"(
methods: .long 24, 1
    .quad name, name, 0
rootData: .quad 2, 0, 0, name, methods, 0, 0, 0, 0
data: .quad 0, 0, 0, name, 0, 0, 0, 0, 0
meta: .quad 0, 0, 0, 0, data
root: .quad meta, 0, 0, 0, rootData
    .set next, 0
    .rept {0}
    .quad meta, root + next, 0, 0, data
    .set next, next + 40
    .endr
    .section __DATA,__objc_classlist,regular,no_dead_strip
    .rept {0} + 1
    .quad root + next
    .set next, next - 40
    .endr
    .section __DATA,__objc_nlclslist,regular,no_dead_strip
    .quad root + 40 * {0}
)",
                                                kDepth));
    const Result lookup = cli({"why", deep, "-[name name]"});
    EXPECT_EQ(lookup.code, 0) << lookup.err;
    EXPECT_THAT(lookup.out, HasSubstr("-[name name] runs -[name name]"));
    EXPECT_GT(lookup.out.size(), kDepth * std::string_view(", then name").size());
    for (const char* command : {"load-order", "check", "snapshot"})
        EXPECT_EQ(cli({command, deep}).code, 0) << command;
}

TEST_F(Limits, ManyCategoriesAdoptingOneProtocol) {
    const auto adoptedBy = [&](unsigned categories) {
        return object(R"(
other: .asciz "other"
readOnly: .asciz "T@,R"
    .p2align 3
data: .quad 2, 0, 0, name, 0, 0, 0, 0, 0
meta: .quad 0, 0, 0, 0, data
root: .quad meta, 0, 0, 0, data
protocol: .quad 0, name, 0, 0, 0, 0, 0, declared, 72
adopted: .quad 2, protocol, protocol, 0
own: .long 16, 1
    .quad name, readOnly
declared: .long 16, 30000
)" + repeated(30000, ".quad other, readOnly") +
                      "first:\n" + repeated(categories, ".quad name, root, 0, 0, adopted, own, 0") +
                      section("classlist") + ".quad root\n" + section("catlist") + ".set next, 0\n" +
                      repeated(categories, ".quad first + next\n.set next, next + 56"));
    };
    EXPECT_THAT(findings({adoptedBy(1)}), ElementsAre("missing-accessor warning name name"));
    EXPECT_THAT(refusal({"check", adoptedBy(100)}), HasSubstr(kOverBudget));
}

TEST_F(Limits, ManyMethodsSharingOneFunction) {
    const std::string function =
        ".text\n_set:\n" + repeated(2000, "mov x3, #1\nbl _objc_setAssociatedObject") + "ret\n";
    EXPECT_THAT(cli({"categories", library(function + categoryAt(2, "_set"))}).out, HasSubstr("RETAIN_NONATOMIC"));
    EXPECT_EQ(cli({"categories", library(function + categoryAt(2000, "_set"))}).code, 0);
}

TEST_F(Limits, ManyInitializersSharingOneFunction) {
    const Words verdicts = columns(
        askProcess({"load-order", library(swizzler(200) + initializers(5000, "_swizzle"))}).at("calls"), {"swizzles"});
    EXPECT_EQ(verdicts.front(), "true");
    EXPECT_EQ(verdicts.back(), "-") << "what there were no steps left for is unknown";
    EXPECT_THAT(refusal({"load-order", library(swizzler(1) + initializers(100'001, "_swizzle"))}),
                HasSubstr("limit of 100,000 initializers"));
}

TEST_F(Limits, ManyLoadsSharingOneClassAreOrdinary) {
    std::string registry = "@interface Registry : NSObject @end @implementation Registry\n";
    for (int number = 0; number < 200; ++number) {
        registry += fmt::format("+ (void)m{} {{", number);
        for (int other = 25 * number + 1; other <= 25 * number + 25 && other < 200; ++other)
            registry += fmt::format("[Registry m{}];", other);
        registry += "}\n";
    }
    registry += "@end void swizzle(void) { class_addMethod(0, 0, 0, 0); }\n";
    for (int number = 0; number < 1000; ++number)
        registry += category("NSString", fmt::format("M{}", number), "+ (void)load { [Registry m0]; }");
    const Path image =
        tools.link("lib.dylib", "-dylib -undefined dynamic_lookup", {tools.object("registry", registry)});
    EXPECT_THAT(columns(askProcess({"load-order", image}).at("calls"), {"swizzles"}),
                AllOf(SizeIs(1000), Each("false")));
}

TEST_F(Limits, ANameThatWouldExpandStaysMangled) {
    // Each template takes the one before it twice.
    std::string doubling = "_Z1f1AIiiE";
    for (const char previous : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"))
        doubling += fmt::format("S_IS{0}_S{0}_E", previous);
    const auto nameOfInitializer = [&](const std::string& symbol) {
        const std::string image = library(fmt::format(".text\n_{}: ret\n", symbol) + initializers(1, '_' + symbol));
        return askProcess({"load-order", image}).at("calls").at(0).at("name");
    };
    EXPECT_EQ(nameOfInitializer(doubling), doubling);
    EXPECT_EQ(nameOfInitializer("_ZN12_GLOBAL__N_1L8JS_setupEv"), "(anonymous namespace)::JS_setup()");

    // One long word, and then that word a thousand times.
    const std::string swift = "_$s01000" + std::string(1000, 'w') + std::string(999, 'a') + "A0AACN";
    const std::string image = object(replaced(categoryAt(0, "0"), "_OBJC_CLASS_$_NSString", '"' + swift + '"'));
    EXPECT_EQ(ask({"categories", image}).at("images").at(0).at("categories").at(0).at("class"), swift);
}

TEST_F(Limits, ALineTableThatCountsEntriesOfNoSize) {
    const std::string source = category("NSString", "A") + '\n' + category("NSString", "B");
    for (const char* flags : {"-gdwarf-4", "-gdwarf-5"})
        EXPECT_THAT(cli({"why", tools.object("lines", source, flags), "-[NSString test]"}).out, HasSubstr("lines.m:"));

    // The folders' form becomes DW_FORM_flag_present, and their count 2^35.
    Patch patch(tools.object("lines", source, "-gdwarf-5"));
    patch.bytes.replace(patch.section("__debug_line") + 32, 7, "\x19\x80\x80\x80\x80\x80\x01");
    const Result result = cli({"why", patch.save(), "-[NSString test]"});
    EXPECT_EQ(result.code, 0);
    EXPECT_THAT(result.out, HasSubstr("runs -[NSString(B) test]"));
    EXPECT_THAT(result.err, AllOf(HasSubstr("no source lines"), HasSubstr("counts more entries than it holds")));
}

TEST_F(Limits, AnExportTrieThatLeadsBackToItsRoot) {
    const Path kit = tools.dylib("libKit.dylib", {tools.object("kit", classFoo())});
    const std::string app = tools.executable("App", {tools.object("app", category("Foo", "A")), kit});
    Patch patch(kit);
    const std::size_t command = patch.command(llvm::MachO::LC_DYLD_INFO_ONLY);
    std::string root{'\0', '\x0B'};
    for (const char letter : std::string_view("_OBJCLAS$Fo"))
        root += {letter, '\0', '\0'};
    patch.bytes.replace(patch.get<std::uint32_t>(command + 40), root.size(), root);
    patch.save();
    EXPECT_THAT(refusal({"order", app}), HasSubstr("has a node that is reached twice"));
}

TEST_F(Limits, SectionsThatNameTheSameBytes) {
    std::string assembly = categoryAt(0, "0") + repeated(20000, ".quad category");
    for (const char* name : {"a", "b", "c"})
        assembly += fmt::format(".section __DATA_CONST,__copy_{}\n.quad 0\n", name);
    Patch patch(library(assembly));
    const std::string list = patch.bytes.substr(patch.bytes.find("__objc_catlist"), sizeof(llvm::MachO::section_64));
    // LLVM lets sections overlap if they claim to be zero-filled.
    for (std::size_t at = 0; (at = patch.bytes.find("__copy_")) != std::string::npos;) {
        patch.bytes.replace(at, list.size(), list);
        patch.set(at + offsetof(llvm::MachO::section_64, flags), llvm::MachO::S_ZEROFILL);
    }
    EXPECT_THAT(refusal({"categories", patch.save()}), HasSubstr("overlaps other sections"));
    EXPECT_THAT(refusal({"categories", patch.set(offsetof(llvm::MachO::mach_header, sizeofcmds), 1 << 21).save()}),
                HasSubstr("limit of 1 MiB of load commands"));
}

TEST_F(Limits, ManyFindingsOnOneMethod) {
    std::string assembly = "list: .long 24, 1\n.quad name, name, 0\n";
    for (int number = 0; number < 1100; ++number)
        assembly += fmt::format(".cstring\nn{0}: .asciz \"C{0}\"\n.data\n.space 64\n"
                                "c{0}: .quad n{0}, _OBJC_CLASS_$_NSString, list, 0, 0, 0, 0\n{1}.quad c{0}, c{0}\n",
                                number, section("catlist"));
    const std::string baseline = writeFile(folder / "baseline", "");
    EXPECT_THAT(refusal({"check", object(assembly), "--write-baseline", baseline}),
                HasSubstr("baseline: -name of NSString is over the limit of 1,024 findings"));
    EXPECT_EQ(readFile(baseline), "");
}

TEST_F(Limits, ManyProcessesSharingOneLibrary) {
    const Path shared = library(categoryAt(0, "0") + repeated(99'999, ".quad category"));
    const Path products = folder / "products";
    writeFile(products / "lib.dylib", readFile(shared));
    const std::string tool = readFile(tools.executable("Tool", {shared}));
    for (int number = 10; number < 55; ++number)
        writeFile(products / fmt::format("tool{}", number), tool);
    const Doc result = ask({"load-order", products}, 2);
    EXPECT_THAT(result.at("processes"), SizeIs(40));
    EXPECT_THAT(columns(result.at("problems"), {"message"}),
                AllOf(SizeIs(5), Each(HasSubstr("limit of 4 million records"))));
}

/// A load command that holds a path.
std::string pathCommand(std::uint32_t kind, std::string path) {
    const std::uint32_t fixedSize = kind == llvm::MachO::LC_RPATH ? 12 : 24;
    const std::array<std::uint32_t, 6> fixed{kind, kCommandBytes, fixedSize};
    path.resize(kCommandBytes - fixedSize);
    return std::string(reinterpret_cast<const char*>(fixed.data()), fixedSize) + path;
}

std::string imageOf(std::uint32_t fileType, const std::string& commands) {
    const auto size = static_cast<std::uint32_t>(commands.size());
    const llvm::MachO::mach_header_64 header{
        llvm::MachO::MH_MAGIC_64, llvm::MachO::CPU_TYPE_ARM64, 0, fileType, size / kCommandBytes, size};
    return std::string(reinterpret_cast<const char*>(&header), sizeof header) + commands;
}

TEST_F(Limits, ManyLibrariesAndPaths) {
    const auto withCommands = [&](unsigned libraries, unsigned rpaths) {
        std::string commands;
        for (unsigned number = 0; number < libraries; ++number)
            commands += pathCommand(llvm::MachO::LC_LOAD_DYLIB, fmt::format("@rpath/lib{}", number));
        for (unsigned number = 0; number < rpaths; ++number)
            commands += pathCommand(llvm::MachO::LC_RPATH, "@loader_path/loop");
        return writeFile(folder / "A.app/A", imageOf(llvm::MachO::MH_EXECUTE, commands));
    };
    EXPECT_THAT(refusal({"order", withCommands(8192, 0)}), HasSubstr("limit of 8,192 images"));
    std::string detour;
    for (int step = 0; step < 400; ++step)
        detour += "../A.app/";
    fs::create_symlink(detour + "loop", folder / "A.app/loop");
    EXPECT_THAT(refusal({"order", withCommands(1001, 1000)}), HasSubstr("limit of 1 million paths"));
}

TEST_F(Limits, ManyImportsThroughManyLinks) {
    std::string exports = ".data\n";
    std::string categories;
    for (int number = 0; number < 1100; ++number) {
        exports += fmt::format(".globl _OBJC_CLASS_$_C{0}\n_OBJC_CLASS_$_C{0}: .quad 0\n", number);
        categories += fmt::format(".data\nc{0}: .quad name, _OBJC_CLASS_$_C{0}, 0, 0, 0, 0, 0\n{1}.quad c{0}\n", number,
                                  section("catlist"));
    }
    const Path umbrella = library(exports);
    const std::string app = tools.executable("App", {object(categories), umbrella});
    std::string commands = pathCommand(llvm::MachO::LC_ID_DYLIB, "@rpath/lib.dylib");
    for (int number = 0; number < 16'000; ++number)
        commands += pathCommand(llvm::MachO::LC_LOAD_DYLIB, "/usr/lib/libz.dylib");
    writeFile(umbrella, imageOf(llvm::MachO::MH_DYLIB, commands));
    EXPECT_THAT(refusal({"order", app}), HasSubstr("limit of 16 million libraries"));
}

TEST_F(Limits, ManySymbolsSharingOneName) {
    const std::string longName = "_OBJC_CLASS_$_" + std::string(4000, 'x');
    std::string assembly = categoryAt(0, "0") + fmt::format(".data\n.globl {0}\n{0}: .quad 0\n", longName);
    for (int number = 0; number < 100; ++number)
        assembly += fmt::format(".globl _s{0}\n_s{0}: .quad 0\n", number);
    Patch patch(object(assembly));
    constexpr std::uint8_t kDefinedExternal = 0x0F;
    const auto table = patch.get<llvm::MachO::symtab_command>(patch.command(llvm::MachO::LC_SYMTAB));
    for (std::size_t index = 0; index < table.nsyms; ++index)
        if (const std::size_t at = table.symoff + index * sizeof(llvm::MachO::nlist_64);
            patch.get<llvm::MachO::nlist_64>(at).n_type == kDefinedExternal)
            patch.set(at, static_cast<std::uint32_t>(patch.bytes.find(longName) - table.stroff));
    EXPECT_THAT(refusal({"order", patch.save()}), HasSubstr(kOverBudget));
}

TEST_F(Limits, ManyClassesSharingOneList) {
    const std::string shared = object("list: .long 24, 2000\n" + repeated(2000, ".quad name, name, 0") + R"(
data: .quad 2, 0, 0, name, list, 0, 0, 0, 0
root: .quad root, 0, 0, 0, data
)" + section("classlist") + repeated(2000, ".quad root"));
    EXPECT_THAT(refusal({"classes", shared}), HasSubstr(kOverBudget));
}

TEST_F(Limits, LongNamesAndDeepFolders) {
    const std::string named = app("long", {category("NSString", std::string(4097, 'x'))});
    EXPECT_THAT(refusal({"categories", named}), HasSubstr("limit of 4,096 bytes for a name"));

    Path deep = folder / "deep";
    for (int level = 0; level < 257; ++level)
        deep /= "d";
    writeFile(deep / "file", "text");
    shell(fmt::format("cd {} && zip -qr deep.zip deep", forShell(folder.path())));
    for (const char* input : {"deep", "deep.zip"})
        EXPECT_THAT(refusal({"categories", folder / input}), HasSubstr("nested past the limit of 256"));
}

TEST_F(Limits, GigabytesInASliceOrAZip) {
    constexpr std::uint64_t kFourGiB = std::uint64_t{4} << 30;
    const std::string image = readFile(app("app", {classFoo()}));
    const Path sparse = writeFile(folder / "sparse", image);
    fs::resize_file(sparse, kFourGiB + 1);
    EXPECT_THAT(refusal({"classes", sparse}), HasSubstr("the slice is over the limit of 4 GiB"));

    for (const char* name : {"a", "b", "c", "d", "e"})
        writeFile(folder / "members" / name, image);
    shell(fmt::format("cd {} && zip -qr -fz five.zip members", forShell(folder.path())));
    const auto claiming = [&](std::uint64_t size) {
        const auto bytesOf = [](std::uint64_t number) {
            return std::string(reinterpret_cast<const char*>(&number), 8);
        };
        return writeFile(folder / "claim.zip",
                         replaced(readFile(folder / "five.zip"), bytesOf(image.size()), bytesOf(size)));
    };
    EXPECT_THAT(refusal({"classes", claiming(kFourGiB + 1)}), HasSubstr("member is over the limit of 4 GiB"));
    EXPECT_THAT(refusal({"classes", claiming(kFourGiB)}),
                AllOf(HasSubstr("claims more bytes than its data can hold"), HasSubstr("limit of 16 GiB")));
}

TEST_F(Limits, AGlobThatMatchesManySelectors) {
    std::string methods;
    for (int number = 0; number <= 100; ++number)
        methods += fmt::format("- (void)m{} {{}}\n", number);
    EXPECT_THAT(refusal({"why", app("many", {classFoo(methods)}), "--selector", "m*"}),
                HasSubstr("App: --selector matches 101 selectors"));
}

TEST_F(Limits, FatSlicesThatOverlap) {
    const std::string fat = folder / "fat";
    shell(fmt::format("{} -create {} {} -output {}", llvmTool("llvm-lipo"),
                      forShell(app("intel", {}, {.arch = "x86_64"})), forShell(app("arm", {classFoo()})),
                      forShell(fat)));
    // The first fat_arch takes the offset and size of the second.
    Patch patch(fat);
    patch.set(16, patch.get<std::uint64_t>(36));
    EXPECT_THAT(refusal({"classes", patch.save(), "--arch", "all"}), HasSubstr("overlaps another slice"));
}

} // namespace
} // namespace catscan::test
