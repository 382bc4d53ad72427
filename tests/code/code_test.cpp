#include "support/fixture.h"

namespace catscan::test {
namespace {

class Code : public Fixture, public WithParamInterface<std::tuple<std::string, std::string>> {
protected:
    /// A source as an object file, linked through stubs, stripped, and with calls through the GOT.
    Words formsOf(const std::string& source, const std::string& flags = "") {
        const auto& [arch, level] = GetParam();
        const Toolchain chain =
            in("code", {.arch = arch, .chained = level == "Os", .compilerFlags = fmt::format("-{} {}", level, flags)});
        const Path file = testdata("code") / (source + ".m");
        const Path object = chain.compile(file, "plain.o");
        if (arch == "arm64e")
            return {object, testdata("code") / ("arm64e-" + level)};
        const Path image = chain.executable("Stubs", {object, "-undefined", "dynamic_lookup"});
        const Path direct = chain.compile(file, "got.o", "-fno-plt");
        return {object, image, stripped(image, folder / "a/b/Stripped"), direct,
                chain.executable("Got", {direct, "-undefined", "dynamic_lookup"})};
    }
};

TEST_P(Code, EachPolicyIsRecoveredAndNoneIsGuessed) {
    for (const std::string& image : formsOf("associations")) {
        const Doc found = where(ask({"categories", image}).at("images").at(0).at("categories"), "name", "Policies");
        EXPECT_THAT(columns(found.at("properties"), {"name", "association_policy"}),
                    ElementsAre("assign ASSIGN", "retainNonatomic RETAIN_NONATOMIC", "copyNonatomic COPY_NONATOMIC",
                                "retain RETAIN", "copy COPY", "afterBranch RETAIN_NONATOMIC", "chosen unknown",
                                "wrapped unknown"))
            << image;
        EXPECT_THAT(columns(found.at("instance_methods"), {"selector", "association_policy"}),
                    IsSupersetOf({"setCopy: COPY", "store:policy: unknown", "unrelated (absent)"}))
            << image;
    }
}

TEST_P(Code, SwizzlersAreMarkedWithTheirSelectors) {
    // The block and the constructor name a nil class, for which the runtime does nothing.
    Words forms = formsOf("swizzling");
    for (const std::string& image : forms)
        EXPECT_THAT(columns(askProcess({"load-order", image}).at("calls"), {"category", "swizzles", "selectors"}),
                    ElementsAre(R"(Direct true ["direct"])", R"(Function true ["one","other"])", "Block false []",
                                R"(CapturingBlock true ["added"])", R"(Message true ["sent"])", "Innocent false []",
                                "- false []"))
            << image;
    EXPECT_THAT(cli({"why", forms.back(), "-[NSString direct]"}).out,
                HasSubstr("swizzled by +[NSString(Direct) load]"));
}

INSTANTIATE_TEST_SUITE_P(Builds, Code, Combine(Values("arm64", "arm64e", "x86_64"), Values("O0", "Os")),
                         [](const auto& test) { return std::get<0>(test.param) + '_' + std::get<1>(test.param); });

using OtherCode = Fixture;

TEST_F(OtherCode, MessagesThroughSelectorStubsAreFollowed) {
    // What Xcode's clang emits for a message.
    const std::string image = app("stubs", {R"(
        void send(Class, SEL, SEL) __asm__("_objc_msgSend$swizzle:");
        @implementation NSString (Stub)
        + (void)swizzle:(SEL)selector { class_addMethod(self, selector, 0, ""); }
        + (void)load { send(self, 0, @selector(target)); }
        @end)"});
    EXPECT_THAT(columns(askProcess({"load-order", image}).at("calls"), {"swizzles", "selectors"}),
                ElementsAre(R"(true ["target"])"));
}

TEST_F(OtherCode, WhatIsNotDecodedIsUnknown) {
    const Toolchain arm = in("arm", {.arch = "armv7", .platform = "ios", .version = "9.0"});
    const Doc found = ask({"categories", arm.compile(testdata("code/associations.m"), "a.o")})
                          .at("images")
                          .at(0)
                          .at("categories")
                          .at(0);
    EXPECT_THAT(columns(found.at("properties"), {"association_policy"}), Each("unknown"));
    EXPECT_THAT(
        columns(askProcess({"load-order", arm.compile(testdata("code/swizzling.m"), "s.o")}).at("calls"), {"swizzles"}),
        Each("-"));
}

} // namespace
} // namespace catscan::test
