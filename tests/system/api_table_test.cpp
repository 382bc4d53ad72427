#include "system/api_table.h"

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace catscan {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

const ApiTable kIOS(Platform::IOS);
const ApiTable kMacOS(Platform::MacOS);

/// `method` is a side and a selector: "-isHidden".
std::optional<Version> since(const ApiTable& table, std::string_view cls, std::string_view method) {
    const Side side = method.front() == '+' ? Side::Class : Side::Instance;
    return table.findMethod(table.findClass(cls).value(), side, method.substr(1));
}

bool declares(const ApiTable& table, std::string_view cls, std::string_view method) {
    return since(table, cls, method).has_value();
}

std::vector<std::string_view> superclasses(const ApiTable& table, std::string_view name) {
    std::vector<std::string_view> names;
    while (!(name = table.findClass(name).value().superclass).empty())
        names.push_back(name);
    return names;
}

TEST(ApiTable, NamesItsSdk) {
    EXPECT_THAT(std::string(kIOS.sdkName()), StartsWith("iOS "));
    EXPECT_THAT(std::string(kMacOS.sdkName()), StartsWith("macOS "));
    EXPECT_EQ(ApiTable(Platform::TvOS).sdkName(), kIOS.sdkName());
}

TEST(ApiTable, DescribesAClass) {
    const auto cls = kIOS.findClass("UIStackView").value();
    EXPECT_EQ(cls.name, "UIStackView");
    EXPECT_EQ(cls.framework, "UIKit");
    EXPECT_EQ(cls.since, Version::of(9));
    EXPECT_FALSE(cls.isPrivate);
    EXPECT_THAT(superclasses(kIOS, "UIStackView"), ElementsAre("UIView", "UIResponder", "NSObject"));
    EXPECT_EQ(kIOS.findClass("NSObject")->framework, "libobjc.A.dylib");
    EXPECT_EQ(kMacOS.findClass("NSObject")->framework, "libobjc.A.dylib");
}

TEST(ApiTable, KeepsThePlatformsApart) {
    EXPECT_FALSE(kIOS.findClass("NSView"));
    EXPECT_FALSE(kMacOS.findClass("UIView"));
    EXPECT_EQ(kIOS.findClass("WKWebView")->superclass, "UIView");
    EXPECT_EQ(kMacOS.findClass("WKWebView")->superclass, "NSView");
    EXPECT_TRUE(declares(kMacOS, "NSObject", "-className"));
    EXPECT_FALSE(declares(kIOS, "NSObject", "-className"));
    EXPECT_FALSE(declares(kMacOS, "NSValue", "+valueWithUIEdgeInsets:"));
}

TEST(ApiTable, FindsNothingForOtherText) {
    for (const char* text : {"", " ", "\n", "!", "#i", "~", "\xff", "UIVie", "UIView i", "::", "hitTestWithEvent/2"}) {
        EXPECT_FALSE(kIOS.findClass(text)) << text;
        EXPECT_FALSE(ApiTable::declaresAnywhere(text)) << text;
    }
}

TEST(ApiTable, UsesRuntimeNames) {
    EXPECT_FALSE(kIOS.findClass("_UIEvent"));
    EXPECT_EQ(kIOS.findClass("UIPressesEvent")->superclass, "UIEvent");
}

TEST(ApiTable, KnowsTheClassesThatCrashLogsName) {
    for (const ApiTable& table : {kIOS, kMacOS}) {
        EXPECT_TRUE(table.findClass("__NSArrayI")->isPrivate);
        EXPECT_THAT(superclasses(table, "__NSCFConstantString"),
                    ElementsAre("__NSCFString", "NSMutableString", "NSString", "NSObject"));
    }
}

TEST(ApiTable, MatchesSideAndArguments) {
    EXPECT_TRUE(declares(kIOS, "UIView", "-hitTest:withEvent:"));
    EXPECT_FALSE(declares(kIOS, "UIView", "+hitTest:withEvent:"));
    EXPECT_FALSE(declares(kIOS, "UIView", "-hitTestWithEvent:"));
    EXPECT_FALSE(declares(kIOS, "UIView", "-hitTest:with:event:"));
    EXPECT_TRUE(declares(kIOS, "NSFileManager", "-removeItemAtPath:error:"));
    EXPECT_FALSE(declares(kIOS, "NSFileManager", "-removeItem:atPathError:"));
    EXPECT_TRUE(declares(kIOS, "CAMediaTimingFunction", "+functionWithControlPoints::::"));
    EXPECT_TRUE(declares(kMacOS, "NSView", "-hitTest:"));
}

TEST(ApiTable, GivesPropertiesTheirAccessors) {
    EXPECT_TRUE(declares(kIOS, "UIView", "-isHidden"));
    EXPECT_TRUE(declares(kIOS, "UIView", "-setHidden:"));
    EXPECT_FALSE(declares(kIOS, "UIView", "-hidden"));
    EXPECT_TRUE(declares(kIOS, "UIView", "-clipsToBounds"));
    EXPECT_FALSE(declares(kIOS, "UIView", "-setSuperview:"));
    EXPECT_TRUE(declares(kIOS, "UIColor", "+redColor"));
    EXPECT_TRUE(declares(kMacOS, "NSView", "-isHidden"));
    EXPECT_FALSE(declares(kMacOS, "NSView", "-hidden"));
}

TEST(ApiTable, SaysWhichReleaseAddedAMethod) {
    EXPECT_EQ(since(kIOS, "UIView", "-setAnchorPoint:"), Version::of(16));
    EXPECT_EQ(since(kIOS, "UIStackView", "-axis"), Version::of(9));
    EXPECT_EQ(since(kIOS, "UIDatePicker", "-preferredDatePickerStyle"), Version::of(13, 4));
    EXPECT_EQ(since(kIOS, "NSUUID", "-compare:"), Version::of(15));
    EXPECT_EQ(since(kMacOS, "NSUUID", "-compare:"), Version{});
}

TEST(ApiTable, LeavesInheritedMethodsToTheSuperclass) {
    for (const char* method : {"+alloc", "+new", "+appearance", "-description", "-isEqual:", "-layoutSubviews"})
        EXPECT_FALSE(declares(kIOS, "UILabel", method)) << method;
    EXPECT_TRUE(declares(kIOS, "UIView", "+appearance"));
    EXPECT_TRUE(declares(kIOS, "NSObject", "-description"));
    EXPECT_TRUE(declares(kIOS, "NSArray", "-description"));
}

TEST(ApiTable, GivesAClassOnlyWhatItsProtocolsRequire) {
    for (const ApiTable& table : {kIOS, kMacOS}) {
        EXPECT_TRUE(declares(table, "NSURL", "-initWithCoder:"));
        EXPECT_TRUE(declares(table, "NSURL", "+supportsSecureCoding"));
        EXPECT_FALSE(declares(table, "NSObject", "-fileManager:willProcessPath:"));
    }
    EXPECT_TRUE(declares(kIOS, "UITableViewController", "-tableView:numberOfRowsInSection:"));
    EXPECT_FALSE(declares(kIOS, "UITableViewController", "-tableView:didSelectRowAtIndexPath:"));
    EXPECT_TRUE(ApiTable::declaresAnywhere("tableView:didSelectRowAtIndexPath:"));
    EXPECT_FALSE(declares(kMacOS, "NSObject", "-controlTextDidChange:"));
    EXPECT_TRUE(ApiTable::declaresAnywhere("controlTextDidChange:"));
}

TEST(ApiTable, HasWhatTheTypesCannotExpress) {
    EXPECT_TRUE(declares(kIOS, "NSString", "+stringWithFormat:"));
    EXPECT_TRUE(declares(kIOS, "NSObject", "+allocWithZone:"));
    EXPECT_TRUE(declares(kIOS, "NSObject", "-retain"));
    EXPECT_TRUE(declares(kIOS, "NSArray", "-countByEnumeratingWithState:objects:count:"));
    EXPECT_TRUE(ApiTable::declaresAnywhere("waitForExpectationsWithTimeout:handler:"));
}

TEST(ApiTable, LeavesOutNativeScript) {
    EXPECT_FALSE(kIOS.findClass("TNSLabel"));
    for (const char* selector : {"passThroughParent", "setPassThroughParent:", "tns_safeImageNamed:", "atob:",
                                 "dataWithContentsOfFile:completion:", "nativeScriptSetFormattedTextStroke:color:"})
        EXPECT_FALSE(ApiTable::declaresAnywhere(selector)) << selector;
}

} // namespace
} // namespace catscan
