#include "support/fixture.h"

namespace catscan::test {
namespace {

class Lookup : public Fixture {
protected:
    const std::string image = app("lookup", {classFoo("- (void)test SAY") + R"(
        @interface Sub : Foo @end @implementation Sub @end
        @interface Own : Foo @end @implementation Own - (void)test SAY @end
        @interface View : NSView @end @implementation View @end
        @protocol P @end @interface Foo (A) <P> @end)" +
                                             category("Foo", "A") + category("Root", "R", "- (void)fromRoot SAY") +
                                             category("NSObject", "N", "- (void)helper SAY")});
};

TEST_F(Lookup, ThePathEndsWhereTheMethodIs) {
    EXPECT_THAT(columns(answer({image}, "+[Sub fromRoot]").at("path"), {"class", "side"}),
                ElementsAre("Sub class", "Foo class", "Root class", "Root instance"));
    EXPECT_THAT(columns(answer({image}, "-[Own test]").at("rivals"), {"class", "category", "reason"}),
                ElementsAre("Foo A subclass"));
    EXPECT_EQ(winner({image}, "-[Sub(Ignored) test]"), "App A");
}

TEST_F(Lookup, NoneIsNotUnknown) {
    EXPECT_TRUE(answer({image}, "-[Sub absent]", 1).at("certain"));
    EXPECT_FALSE(answer({image}, "-[View absent]").at("certain"));
    EXPECT_FALSE(answer({image}, "-[UnheardOf test]").at("certain"));
    EXPECT_EQ(answer({image}, "-[View helper]").at("winner").at("category"), "N");
}

TEST_F(Lookup, ASelectorIsAnsweredForEveryClass) {
    const Doc answers = askProcess({"why", image, "--selector", "test"}).at("answers");
    EXPECT_THAT(columns(answers, {"message", "winner/class", "winner/category"}),
                ElementsAre("-[Foo test] Foo A", "-[Sub test] Foo A", "-[Own test] Own -"));
    EXPECT_THAT(
        columns(askProcess({"why", image, "--selector", "+from*", "--class", "Sub"}).at("answers"), {"message"}),
        ElementsAre("+[Sub fromRoot]"));
}

TEST_F(Lookup, OnlyOldRuntimesAddProtocolsToTheMetaclass) {
    const auto protocols = [&](const char* os) {
        return columns(
            askProcess({"order", image, "--class", "Foo", "--os", os}).at("classes").at(0).at("class_protocols"),
            {"name"});
    };
    EXPECT_THAT(protocols("macos10.14"), ElementsAre("P"));
    EXPECT_THAT(protocols("macos10.15"), IsEmpty());
}

} // namespace
} // namespace catscan::test
