// What the machine knows of the runtime's functions and of Apple's methods.
#include "launch/swizzles_fixture.h"

namespace catscan::test {
namespace {

const std::string kMethodLists = R"(Method *class_copyMethodList(Class, unsigned *); SEL method_getName(Method);
    _Bool sel_isEqual(SEL, SEL);
    @interface Own : NSObject @end @implementation Own - (void)first {} - (void)own_second {} @end
    @interface Sub : Own @end @implementation Sub @end
    __attribute__((noinline)) static Method own(Class cls, SEL name) {
        unsigned count;
        Method *list = class_copyMethodList(cls, &count);
        for (unsigned index = 0; index < count; ++index)
            if (sel_isEqual(method_getName(list[index]), name))
                return list[index];
        return 0;
    })";

TEST_F(Swizzles, AMethodIsFoundByNameInItsClassesList) {
    const auto hooksOn = [&](const char* cls, const char* selector) {
        return hooksOfLoad(
            fmt::format("method_setImplementation(own([{} class], @selector({})), other);", cls, selector),
            kMethodLists);
    };
    EXPECT_THAT(hooksOn("Own", "own_second"), ElementsAre("Own own_second launch false"));
    EXPECT_THAT(hooksOn("Sub", "own_second"), IsEmpty());
    EXPECT_THAT(hooksOn("NSView", "layout"), ElementsAre("NSView layout launch false"));
    // Apple's class may override this without declaring it, but has not heard of the app's selector.
    EXPECT_THAT(hooksOn("NSButton", "layout"), ElementsAre("NSButton layout launch true"));
    EXPECT_THAT(hooksOn("NSButton", "own_second"), IsEmpty());
}

TEST_F(Swizzles, ALoopOverAllMethodsHooksUnknownOnes) {
    const std::string allButFirst = R"(unsigned count; Method *list = class_copyMethodList([Own class], &count);
        while (count-- > 0) if (method_getName(list[count]) != @selector(first)) method_setImplementation(list[count], other);)";
    EXPECT_THAT(hooksOfLoad(allButFirst, kMethodLists), ElementsAre(StartsWith("- - launch")));
}

TEST_F(Swizzles, ATestOfAListsLengthIsUnknown) {
    const std::string image = app("a", {kMethodLists + category("NSView", "A", R"(+ (void)load {
        unsigned count; class_copyMethodList([NSView class], &count);
        if (count > 100) SWAP([NSView class], layout, display) })")});
    EXPECT_THAT(columns(askProcess({"load-order", image}).at("calls"), {"swizzles"}), ElementsAre("-"));
}

TEST_F(Swizzles, ANameThatACategoryRepeatsInAListIsNotGuessed) {
    EXPECT_THAT(hooksOfLoad("method_setImplementation(own([Own class], @selector(first)), other);",
                            kMethodLists + category("Own", "Again", "- (void)first {}")),
                ElementsAre(StartsWith("- - launch")));
}

TEST_F(Swizzles, ANameToLookForInAListComesFromTheCaller) {
    const std::string source = kMethodLists + R"(
        void hook(SEL name) { method_setImplementation(own([Own class], name), puts); }
        void start(void) { hook(@selector(own_second)); })";
    EXPECT_THAT(hooks(app("a", {source})), Contains("Own own_second later false"));
}

TEST_F(Swizzles, AnInheritedMethodIsItsSuperclassesMethod) {
    EXPECT_THAT(hooksOfLoad(R"(SEL name = @selector(first);
        if (class_getInstanceMethod([Sub class], name) == class_getInstanceMethod([Own class], name))
            class_addMethod([Sub class], name, other, "");)",
                            kMethodLists),
                ElementsAre("Sub first launch false"));
}

} // namespace
} // namespace catscan::test
