#include "support/fixture.h"

namespace catscan::test {
namespace {

constexpr const char* kSource = R"(
@protocol Named @end
@protocol Sized @end
@interface Widget : NSView <Named> { char flag; double weight; }
@property (nonatomic) int count;
@property (class) int total;
@end
@implementation Widget
@dynamic total;
- (int)add:(int)a to:(char)b { return a + b; }
+ (id)make { return 0; }
@end
@interface Knob : Widget @end
@implementation Knob @end
ROOT

@interface NSString (Extra) <Named, Sized>
@property (nonatomic, readonly, copy) id title;
@property (class, getter=isShared) char shared;
@end
@implementation NSString (Extra)
- (id)title { return 0; }
+ (char)isShared { return 1; }
+ (void)load SAY
@end
@implementation Widget (Local)
- (void)spin SAY
@end
__attribute__((constructor)) void setUp(void) SAY
__attribute__((constructor)) void setUpMore(void) SAY
)";

struct Form {
    const char* name;
    Encoding encoding;
    bool linked = true;
};

class Fields : public Fixture, public WithParamInterface<Form> {
protected:
    void SetUp() override {
        image = GetParam().linked ? app("form", {kSource}, GetParam().encoding)
                                  : in("form", GetParam().encoding).object("form", kSource).native();
    }
    [[nodiscard]] bool is64() const {
        return GetParam().encoding.arch == "arm64" || GetParam().encoding.arch == "x86_64";
    }
    [[nodiscard]] std::string method(const char* selector, const char* types64, const char* types32,
                                     const char* symbol) const {
        return fmt::format("{} {} {}", selector, is64() ? types64 : types32, addressOf(image, symbol));
    }

    std::string image;
};

TEST_P(Fields, OfCategories) {
    const Doc table = ask({"categories", image}).at("images").at(0);
    EXPECT_EQ(table.at("arch"), GetParam().encoding.arch);
    EXPECT_THAT(columns(table.at("categories"), {"class", "name", "external", "class_image", "non_lazy"}),
                ElementsAre(GetParam().linked ? "NSString Extra true Foundation true" : "NSString Extra true - true",
                            "Widget Local false " + table.at("name").get<std::string>() + " false"));
    const Doc extra = table.at("categories").at(0);
    const Words keys{"selector", "types", "imp"};
    EXPECT_THAT(columns(extra.at("instance_methods"), keys),
                ElementsAre(method("title", "@16@0:8", "@8@0:4", "-[NSString(Extra) title]")));
    EXPECT_THAT(columns(extra.at("class_methods"), keys),
                ElementsAre(method("isShared", "c16@0:8", "c8@0:4", "+[NSString(Extra) isShared]"),
                            method("load", "v16@0:8", "v8@0:4", "+[NSString(Extra) load]")));
    EXPECT_THAT(columns(extra.at("class_methods"), {"category", "origin"}), Each("Extra list"));
    EXPECT_THAT(columns(extra.at("protocols"), {"name"}), ElementsAre("Named", "Sized"));
    const Words propertyKeys{"name", "attributes", "getter", "has_getter", "setter", "has_setter"};
    EXPECT_THAT(columns(extra.at("properties"), propertyKeys), ElementsAre("title T@,R,C,N title true - false"));
    EXPECT_THAT(columns(extra.at("class_properties"), propertyKeys),
                ElementsAre("shared Tc,GisShared isShared true setShared: false"));
}

TEST_P(Fields, OfClasses) {
    const Doc classes = ask({"classes", image}).at("images").at(0).at("classes");
    EXPECT_THAT(columns(classes, {"name", "superclass"}), ElementsAre("Widget NSView", "Knob Widget", "Root -"));
    const Doc& widget = classes.at(0);
    EXPECT_EQ(widget.at("address"), addressOf(image, "_OBJC_CLASS_$_Widget"));
    EXPECT_EQ(widget.at("metaclass"), addressOf(image, "_OBJC_METACLASS_$_Widget"));
    const Words ivars = columns(widget.at("ivars"), {"name", "type", "offset", "size"});
    if (is64())
        EXPECT_THAT(ivars, ElementsAre("flag c 8 1", "weight d 16 8", "_count i 24 4"));
    else
        EXPECT_THAT(ivars, ElementsAre("flag c 4 1", "weight d 8 8", "_count i 16 4"));
    EXPECT_THAT(columns(widget.at("instance_methods"), {"selector", "types", "imp"}),
                ElementsAre(method("add:to:", "i24@0:8i16c20", "i16@0:4i8c12", "-[Widget add:to:]"),
                            StartsWith("count "), StartsWith("setCount: ")));
    EXPECT_THAT(columns(widget.at("class_methods"), {"selector", "category", "origin"}), ElementsAre("make - list"));
    EXPECT_THAT(columns(widget.at("protocols"), {"name"}), ElementsAre("Named"));
    EXPECT_THAT(columns(widget.at("properties"), {"name", "attributes"}), ElementsAre("count Ti,N,V_count"));
    EXPECT_THAT(columns(widget.at("class_properties"), {"name"}), ElementsAre("total"));
}

TEST_P(Fields, OfTheReplay) {
    EXPECT_THAT(columns(askProcess({"order", image}).at("classes"), {"name", "external"}),
                ElementsAre("NSString true", "Widget false"));
    EXPECT_THAT(
        columns(askProcess({"why", image, "-[Knob spin]", "-[NSString title]", "-[Knob unheardOf]"}).at("answers"),
                {"certain", "winner/class", "winner/category"}),
        ElementsAre("true Widget Local", "false NSString Extra", "false - -"));
    EXPECT_THAT(columns(askProcess({"load-order", image}).at("calls"), {"kind", "class", "category", "symbol", "imp"}),
                ElementsAre(fmt::format("load NSString Extra (absent) {}", addressOf(image, "+[NSString(Extra) load]")),
                            fmt::format("initializer - - setUp {}", addressOf(image, "_setUp")),
                            fmt::format("initializer - - setUpMore {}", addressOf(image, "_setUpMore"))));
}

INSTANTIATE_TEST_SUITE_P(
    Forms, Fields,
    Values(Form{"opcodes"}, Form{"chained_relative", {.chained = true, .relativeMethods = true}},
           Form{"x86_64", {.arch = "x86_64", .chained = true}},
           Form{"arm64_32", {.arch = "arm64_32", .platform = "watchos", .version = "7.0"}}, Form{"object", {}, false},
           Form{"object_x86_64", {.arch = "x86_64"}, false},
           Form{"object_armv7k", {.arch = "armv7k", .platform = "watchos", .version = "7.0"}, false}),
    [](const auto& test) { return test.param.name; });

using Tables = Fixture;

TEST_F(Tables, ClassPropertiesAreReadOnlyWhereTheImageInfoSaysSo) {
    Patch patch(app("old", {kSource}));
    const std::size_t flags = patch.section("__objc_imageinfo") + 4;
    const std::string image = patch.set(flags, patch.get<std::uint32_t>(flags) & ~0x40U).save();
    EXPECT_THAT(ask({"categories", image}).at("images").at(0).at("categories").at(0).at("class_properties"), IsEmpty());
}

TEST_F(Tables, AnImageWithNoObjectiveCSaysSo) {
    const std::string image = app("plain", {});
    for (const char* command : {"categories", "classes", "order", "load-order", "overview"}) {
        const Result result = cli({command, image});
        EXPECT_EQ(result.code, 0);
        EXPECT_THAT(result.out, HasSubstr("no Objective-C")) << command;
    }
}

TEST_F(Tables, SwiftNamesAreReadableEverywhere) {
    const std::string image =
        app("swift",
            {R"(__attribute__((objc_runtime_name("_TtCC3Kit5Outer4View"))) @interface View : NSObject @end
                                               @implementation View - (void)test SAY @end)" +
             category("View", "Extra")},
            {.mergeCategories = true});
    EXPECT_THAT(
        columns(ask({"classes", image, "--class", "Kit.*"}).at("images").at(0).at("classes"), {"name", "display_name"}),
        ElementsAre("_TtCC3Kit5Outer4View Kit.Outer.View"));
    EXPECT_EQ(winner({image}, "-[Kit.Outer.View test]"), "App Extra");
    EXPECT_EQ(winner({image}, "-[_TtCC3Kit5Outer4View test]"), "App Extra");
    EXPECT_THAT(cli({"order", image}).out, AllOf(HasSubstr("Kit.Outer.View(Extra)"), Not(HasSubstr("_Tt"))));
}

TEST_F(Tables, AClassImportedByItsSwiftSymbolGetsItsRuntimeName) {
    // Swift's own extensions refer to the metadata symbol, in which "0A" stands for the module's first word.
    Patch patch(tools.object("extension", "@interface XXXXXXXXXX : NSObject @end\n" + category("XXXXXXXXXX", "Extra")));
    patch.bytes = replaced(patch.bytes, "_OBJC_CLASS_$_XXXXXXXXXX", "_$s7MapsKit0A8ViewBaseCN");
    EXPECT_THAT(
        columns(ask({"categories", patch.save()}).at("images").at(0).at("categories"), {"class", "display_name"}),
        ElementsAre("_TtC7MapsKit12MapsViewBase MapsKit.MapsViewBase"));
}

} // namespace
} // namespace catscan::test
