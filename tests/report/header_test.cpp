#include "support/fixture.h"

#include <llvm/ADT/STLExtras.h>

#include <random>
#include <regex>

namespace catscan::test {
namespace {

class Headers : public Fixture {
protected:
    /// Throws unless clang accepts it.
    std::string header(const char* command, const Path& input) const {
        const Result result = cli({command, input, "--format", "objc"});
        EXPECT_EQ(result.code, 0) << result.err;
        tools.compile(writeFile(folder / "header.m", result.out), "header.o", "-fobjc-weak");
        return result.out;
    }

    const Path kit = tools.object("kit", R"(
        struct Span { double from, to; };
        @protocol Feed - (NSString *)titleAt:(long)row done:(void (^)(NSArray *))done; @optional + (void)reset; @end
        @interface NSString (Kit) <Feed> @property (nonatomic, copy, getter=theTag) NSArray *tag; @end
        @implementation NSString (Kit) @dynamic tag;
        + (_Bool)fit:(struct Span)span into:(const char *)name { return 0; } @end
        __attribute__((objc_runtime_name("_TtC3Kit4Base"))) @interface Base : NSObject { struct Span span; Base *next; } @end
        @interface Derived : Base { unsigned flags : 3; int (*rows)[4]; } @end
        @implementation Derived @end
        @implementation Base @end)");
};

TEST_F(Headers, TypesAreDecoded) {
    EXPECT_THAT(header("categories", kit), AllOf(HasSubstr("@interface NSString (Kit) <Feed>"),
                                                 HasSubstr("@property (nonatomic, copy, getter=theTag) NSArray *tag;"),
                                                 HasSubstr("+ (BOOL)fit:(struct Span)arg1 into:(const char *)arg2;")));
    EXPECT_THAT(header("classes", kit), AllOf(HasSubstr("double from;"), HasSubstr("@interface Derived : Kit_Base"),
                                              HasSubstr("Kit_Base *next;"), HasSubstr("unsigned int flags : 3;"),
                                              HasSubstr("int (*rows)[4];")));
    EXPECT_THAT(header("protocols", kit),
                AllOf(HasSubstr("- (NSString *)titleAt:(long long)arg1 done:(void (^)(NSArray *))arg2;"),
                      HasSubstr("@optional\n+ (void)reset;")));
}

TEST_F(Headers, ProtocolsAreListedInEveryFormat) {
    EXPECT_THAT(columns(ask({"protocols", kit}).at("images").at(0).at("protocols"),
                        {"name", "optional_class_methods/0/selector"}),
                ElementsAre("Feed reset"));
    EXPECT_THAT(cli({"protocols", kit}).out, HasSubstr("optional class methods\n    +reset"));
    EXPECT_THAT(cli({"protocols", kit, "--format", "csv"}).out, HasSubstr("Feed,optional_method,class,reset,"));
}

TEST_F(Headers, SwiftNamesAreReadableInsideTypes) {
    EXPECT_THAT(cli({"classes", kit}).out, AllOf(HasSubstr(R"(@"Kit.Base")"), Not(HasSubstr("_Tt"))));
}

TEST_F(Headers, CommentsSayWhatMergesShadowsAndHooks) {
    const std::string image =
        app("a",
            {classFoo("- (void)test SAY - (void)draw SAY"), category("Foo", "A", "- (void)test SAY"),
             category("Foo", "B", "- (void)my_draw SAY + (void)load { SWAP(self, draw, my_draw) }")},
            {.mergeCategories = true});
    EXPECT_THAT(header("classes", image),
                AllOf(HasSubstr("- (void)test; // merged from Foo(A)"), HasSubstr("shadowed by -[Foo(A) test]"),
                      HasSubstr("- (void)draw; // hooked by +[Foo(B) load]")));
}

TEST_F(Headers, NamesFromABinaryCannotBecomeCode) {
    Patch patch(tools.object("odd", category("NSString", "AAAAAAAAAAAA", "- (void)BBBBBBBB SAY - (void)after SAY")));
    patch.bytes = replaced(replaced(patch.bytes, "AAAAAAAAAAAA", "../\n#error x"), "BBBBBBBB", "\n#error\\");
    EXPECT_THAT(header("categories", patch.save()), HasSubstr("\n- (void)after;"));
    ASSERT_EQ(cli({"categories", patch.save(), "--format", "objc", "-o", folder / "headers/"}).code, 0);
    EXPECT_TRUE(exists(folder / "headers/NSString+_____error_x.h"));
}

/// Declares random types, each as a typedef of earlier ones.
class TypeMaker {
public:
    std::string make(int depth) {
        constexpr std::array kScalars{
            "signed char", "unsigned short", "int", "unsigned long long", "float", "double", "_Bool", "id", "Class",
            "SEL",         "char *"};
        const std::string name = fmt::format("T{}", count_++);
        std::string declaration;
        switch (depth == 0 ? 0 : random_() % 6) {
        case 0: declaration = fmt::format("{} {}", kScalars.at(random_() % kScalars.size()), name); break;
        case 1: declaration = fmt::format("{} *{}", make(depth - 1), name); break;
        case 2:
            declaration = fmt::format("{} ({}{})(int)", make(depth - 1), random_() % 2 == 0 ? '^' : '*', name);
            break;
        default: {
            std::string fields = fmt::format("{} list[{}];", make(depth - 1), 1 + random_() % 5);
            for (unsigned field = random_() % 3; field > 0; --field)
                fields += random_() % 4 == 0 ? fmt::format("unsigned f{} : {};", field, 1 + random_() % 9)
                                             : fmt::format("{} f{};", make(depth - 1), field);
            const char* keyword = random_() % 4 == 0 ? "union" : "struct";
            declaration = fmt::format("{} {} {{ {} }} {}", keyword, random_() % 3 == 0 ? "" : "S" + name, fields, name);
        }
        }
        source += fmt::format("typedef {};\n", declaration);
        return name;
    }

    std::string source;

private:
    std::mt19937 random_{19}; // NOLINT(cert-msc51-cpp)
    int count_ = 0;
};

TEST_F(Headers, CompilingADumpGivesTheSameEncodings) {
    TypeMaker types;
    std::string methods;
    for (int number = 0; number < 150; ++number) {
        const std::string result = types.make(3);
        methods += fmt::format("- ({})m{}:({})value;\n", result, number, types.make(3));
    }
    const std::string use = "\nvoid *use(void) { return @protocol(P); }";
    const Path first = tools.object("first", types.source + "@protocol P\n" + methods + "@end" + use);
    const Path second = tools.compile(writeFile(folder / "second.m", header("protocols", first) + use), "second.o");
    const auto encodings = [](const Path& object) {
        Words all = columns(ask({"protocols", object}).at("images").at(0).at("protocols").at(0).at("instance_methods"),
                            {"selector", "types"});
        // An encoding leaves out the fields that decide a size, so the offsets are not compared.
        for (std::string& each : all)
            each = std::regex_replace(each, std::regex("[0-9]+@0:8"), "@:");
        return all;
    };
    ASSERT_THAT(encodings(first), SizeIs(150));
    for (const auto& [dumped, written] : llvm::zip_equal(encodings(second), encodings(first)))
        EXPECT_EQ(dumped, written);
}

} // namespace
} // namespace catscan::test
