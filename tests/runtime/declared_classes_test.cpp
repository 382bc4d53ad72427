// What is known of Apple's classes with no --system.
#include "support/fixture.h"

namespace catscan::test {
namespace {

class DeclaredClasses : public Fixture {
protected:
    [[nodiscard]] std::string iosApp(const std::string& source) const {
        return app("a", {source}, {.platform = "ios", .version = "13.0"});
    }
};

TEST_F(DeclaredClasses, ReplacingAPublicMethodIsAnError) {
    EXPECT_THAT(
        findings({iosApp(category(
            "UIView", "A", "- (void)layoutSubviews {} - (void)isHidden {} - (void)description {} + (void)load {}"))}),
        UnorderedElementsAre("replaces-system-method error UIView layoutSubviews",
                             "replaces-system-method error UIView isHidden",
                             "replaces-system-method error UIView description"));
    EXPECT_THAT(findings({app("mac", {category("NSView", "A", "- (void)hitTest:(id)point {}")})}), SizeIs(1));
}

TEST_F(DeclaredClasses, NearMissesAreNot) {
    EXPECT_THAT(
        findings({iosApp(category(
            "UIView", "A",
            "- (void)hitTestWithEvent:(id)e {} + (void)layoutSubviews {} - (void)setNumberOfLines:(long)n {}"))}),
        IsEmpty());
}

TEST_F(DeclaredClasses, AMethodCountsFromTheReleaseThatAddedIt) {
    const std::string image = iosApp(category("UIView", "A", "- (void)setAnchorPoint:(id)point {}"));
    EXPECT_THAT(cli({"check", image}).out, AllOf(HasSubstr("iOS 16"), HasSubstr("iOS 13")));
    EXPECT_THAT(findings({image, "--os", "ios15"}), IsEmpty());
}

TEST_F(DeclaredClasses, LookupGoesThroughApplesSuperclasses) {
    const std::string image = iosApp(category("UIView", "A") + category("NSString", "B"));
    EXPECT_EQ(winner({image}, "-[UILabel test]"), "App A");
    EXPECT_EQ(winner({image}, "-[NSTaggedPointerString test]"), "App B");
    const Doc apples = answer({image}, "-[UILabel layoutSubviews]");
    EXPECT_EQ(apples.at("winner").at("origin"), "declaration");
    EXPECT_FALSE(apples.at("certain"));
}

TEST_F(DeclaredClasses, AVendorsTagIsAPrefix) {
    EXPECT_THAT(findings({iosApp(category("UIView", "A", "- (void)ADEumTrack {} - (void)dtxTrack {} - (void)track {}")),
                          "--enable", "unprefixed-selector"}),
                ElementsAre("unprefixed-selector warning UIView track"));
}

} // namespace
} // namespace catscan::test
