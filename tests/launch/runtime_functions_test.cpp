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

TEST_F(Swizzles, AListCanBeSearchedByASelectorsText) {
    EXPECT_THAT(hooksOfLoad(R"(unsigned count; Method *list = class_copyMethodList([Own class], &count);
        for (unsigned index = 0; index < count; ++index)
            if (strcmp(sel_getName(method_getName(list[index])), sel_getName(@selector(first))) == 0)
                method_setImplementation(list[index], other);)",
                            kMethodLists + "const char *sel_getName(SEL); int strcmp(const char *, const char *);"),
                ElementsAre("Own first launch false"));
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

const std::string kPerhapsAdd = R"(if (getenv("X")) class_addMethod([Sub class], @selector(first), puts, "");)";

TEST_F(Swizzles, WhatWasPerhapsAddedDecidesNoTest) {
    const auto hooksIf = [&](const char* test) {
        return hooksOfLoad(fmt::format(R"({} if (getenv("X")) class_addMethod([Sub class], @selector(marker), puts, "");
                if ({}) SWAP([NSView class], layout, a_layout))",
                                       kPerhapsAdd, test),
                           kMethodLists);
    };
    for (const char* test :
         {"!class_getInstanceMethod([Sub class], @selector(marker))", "!own([Sub class], @selector(first))",
          R"(class_addMethod([Sub class], @selector(marker), puts, ""))",
          "class_getInstanceMethod([Sub class], @selector(first)) == class_getInstanceMethod([Own class], "
          "@selector(first))"})
        EXPECT_THAT(hooksIf(test), Contains("NSView layout launch true")) << test;
}

TEST_F(Swizzles, AChangeToWhatWasPerhapsAddedMayBeToTheSuperclass) {
    const std::string image = app(
        "a",
        {"char *getenv(const char *);" + kMethodLists +
         category("NSView", "A",
                  "+ (void)load {" + kPerhapsAdd +
                      "method_setImplementation(class_getInstanceMethod([Sub class], @selector(first)), getenv); }")});
    EXPECT_EQ(answer({image}, "-[Own first]").at("after_launch").at("certain"), false);
}

TEST_F(Swizzles, AddingOrElseExchangingWhatWasPerhapsAddedIsOneHook) {
    EXPECT_THAT(hooksOfLoad(kPerhapsAdd + R"(Class cls = [Sub class]; SEL name = @selector(first);
        Method old = class_getInstanceMethod(cls, name), mine = class_getInstanceMethod(cls, @selector(b_first));
        if (class_addMethod(cls, name, method_getImplementation(mine), ""))
            class_replaceMethod(cls, @selector(b_first), method_getImplementation(old), "");
        else
            method_exchangeImplementations(old, mine);)",
                            kMethodLists + "void *method_getImplementation(Method);" +
                                category("Sub", "B", "- (void)b_first SAY")),
                ElementsAre("Sub first launch true", "Sub first launch true"));
}

TEST_F(Swizzles, TheClassOfAnObjectIsNotAlwaysTheOneThatMadeIt) {
    const std::string classes = R"(Class object_getClass(id), object_setClass(id, Class);
        @interface NSObject (Making) + (id)new; + (id)allocWithZone:(void *)zone; @end
        @interface Plain : NSObject @end @implementation Plain - (void)run {} @end
        @interface Private : Plain @end @implementation Private - (void)run {} @end
        @interface Cluster : NSObject @end @implementation Cluster
        + (id)allocWithZone:(void *)zone { return [Private allocWithZone:zone]; } @end)";
    const auto hooksOn = [&](const char* object) {
        return hooksOfLoad(
            fmt::format(R"(id object = {}; class_replaceMethod(object_getClass(object), @selector(run), other, "");)",
                        object),
            classes);
    };
    EXPECT_THAT(hooksOn("[Plain new]"), ElementsAre("Plain run launch false"));
    EXPECT_THAT(hooksOn("[Cluster new]"), ElementsAre("Private run launch false"));
    for (const char* object : {"[NSArray new]", R"(@"text")", "[Plain new]; object_setClass(object, [Private class])"})
        EXPECT_THAT(hooksOn(object), ElementsAre("- run launch false")) << object;
}

TEST_F(Swizzles, ABlockCanStopAnEnumeration) {
    const auto hooksIfStopIs = [&](const char* stop) {
        return hooksOfLoad(fmt::format(R"(id classes[] = {{[NSView class], [UIView class]}};
            [[NSArray arrayWithObjects:classes count:2] enumerateObjectsUsingBlock:^(id cls, long index, char *stop) {{
                class_replaceMethod(cls, @selector(description), other, ""); *stop = {}; }}];)",
                                       stop),
                           R"(@interface NSArray (Loops) + (id)arrayWithObjects:(id *)objects count:(long)count;
            - (void)enumerateObjectsUsingBlock:(void (^)(id, long, char *))block; @end)");
    };
    const char* first = "NSView description launch false";
    EXPECT_THAT(hooksIfStopIs("0"), ElementsAre(first, "UIView description launch false"));
    EXPECT_THAT(hooksIfStopIs("1"), ElementsAre(first));
    EXPECT_THAT(hooksIfStopIs(R"(getenv("X") != 0)"), ElementsAre(first, "UIView description launch true"));
}

TEST_F(Swizzles, AOnceThatHasPerhapsRunPerhapsRunsAgain) {
    EXPECT_THAT(hooksOfLoad(R"(if (getenv("X")) hook(@selector(layout)); hook(@selector(display));)",
                            R"(void hook(SEL name) { static long token; dispatch_once(&token, ^{
                                method_setImplementation(class_getInstanceMethod([NSView class], name), other); }); })"),
                ElementsAre("NSView display launch true", "NSView layout launch true"));
}

TEST_F(Swizzles, AOnceThatHasPerhapsRunDoesNotUndoItself) {
    EXPECT_THAT(hooksOfLoad(R"(if (getenv("X")) { hook(); puts("early"); } hook();)",
                            R"(__attribute__((noinline)) void hook(void) { static long token;
                                dispatch_once(&token, ^{ SWAP([NSView class], layout, a_layout) }); })"),
                ElementsAre("NSView layout launch true"));
}

TEST_F(Swizzles, ApplesMethodsThatAreMadeToCallEachOtherEnd) {
    const std::string image = app("a", {"Class object_getClass(id); @interface NSObject (Making) + (id)alloc; @end" +
                                        category("NSView", "A", R"(+ (void)load {
        SWAP(object_getClass([NSObject class]), alloc, new) [NSObject alloc]; })")});
    EXPECT_THAT(cli({"swizzles", image}).out, HasSubstr("+[NSView(A) load] could not be followed"));
}

TEST_F(Swizzles, ASetterThatMakesAClassStillShowsItsPolicy) {
    const std::string image =
        app("a", {"Class objc_allocateClassPair(Class, const char *, long);" + category("NSView", "A", R"(
        - (void)setTag:(id)tag {
            class_addMethod(objc_allocateClassPair([NSView class], "Made", 0), @selector(layout), puts, "");
            objc_setAssociatedObject(self, "tag", tag, COPY_NONATOMIC); })")});
    EXPECT_THAT(cli({"categories", image}).out, HasSubstr("COPY_NONATOMIC"));
}

TEST_F(Swizzles, AClassMayResolveTheMethodThatIsAskedFor) {
    const auto hooksWith = [&](const char* methods) {
        return hooksOfLoad("method_setImplementation(class_getInstanceMethod([Lazy class], @selector(run)), other);",
                           fmt::format("@interface Lazy : NSObject @end @implementation Lazy {} @end", methods));
    };
    EXPECT_THAT(hooksWith(""), IsEmpty());
    EXPECT_THAT(hooksWith("+ (char)resolveInstanceMethod:(SEL)name { return getenv(\"X\") != 0; }"),
                ElementsAre("Lazy run launch true"));
}

TEST_F(Swizzles, WhatTheSystemFillsInIsUnknown) {
    const std::string declarations = R"(int sysctl(int *, unsigned, void *, unsigned long *, void *, unsigned long);
        int sscanf(const char *, const char *, ...);
        @interface NSObject (Keys) + (id)new; - (void)setValue:(id)value forKey:(id)key; @end
        @interface Settings : NSObject { @public int flag; } @end @implementation Settings @end)";
    for (const char* fill :
         {R"(struct { long pad[4]; int flag; long rest[70]; } info, *settings = &info; info.flag = 0;
             unsigned long size = sizeof info; sysctl(0, 0, &info, &size, 0, 0);)",
          R"(struct { int flag; } info = {0}, *settings = &info; sscanf(getenv("X"), "%d", &info.flag);)",
          R"(Settings *settings = [Settings new]; [settings setValue:self forKey:@"flag"];)"})
        EXPECT_THAT(hooksOfLoad(fmt::format("{} if (settings->flag) SWAP([NSView class], layout, a_layout)", fill),
                                declarations),
                    ElementsAre("NSView layout launch true"))
            << fill;
}

TEST_F(Swizzles, TheMainThreadPerformsASelectorAtOnce) {
    EXPECT_THAT(hooksOfLoad("[self performSelectorOnMainThread:@selector(a_hook) withObject:0 waitUntilDone:1];",
                            R"(@interface NSObject (Threads)
        + (void)performSelectorOnMainThread:(SEL)name withObject:(id)object waitUntilDone:(char)waits; @end)" +
                                category("NSView", "B", "+ (void)a_hook { SWAP(self, layout, a_layout) }")),
                ElementsAre("NSView layout launch false"));
}

TEST_F(Swizzles, WhatCallsBackOrChangesASuperclassIsNotFollowed) {
    const auto verdictOn = [&](const char* body) {
        const std::string source = fmt::format(R"(Class class_setSuperclass(Class, Class); id some;
            @interface NSObject (Calls) - (void)addObserver:(id)observer; - (void)postNotification:(id)note; - (void)invoke; @end
            @implementation NSView (A) + (void)load {{ extern id getenv(const char *); some = getenv("X"); {} }} @end)",
                                               body);
        return columns(askProcess({"load-order", app("a", {source, sdk("Track", "start")})}).at("calls"), {"swizzles"});
    };
    EXPECT_THAT(verdictOn("[some postNotification:some];"), ElementsAre("false"));
    for (const char* body : {"[some addObserver:self]; [some postNotification:some];", "[some invoke];",
                             "class_setSuperclass([NSButton class], [UIView class]);"})
        EXPECT_THAT(verdictOn(body), ElementsAre("-")) << body;
}

TEST_F(Swizzles, TheRuntimeCanBeCalledThroughAPointer) {
    for (const char* pointer : {"void *(*replace)(Class, SEL, void *, const char *) = class_replaceMethod;",
                                R"(void *dlsym(void *, const char *);
             #define replace ((void *(*)(Class, SEL, void *, const char *))dlsym((void *)-2, "class_replaceMethod"))
          )"}) {
        const std::string image =
            app("a",
                {pointer + category("NSView", "A", R"(+ (void)load { replace(self, @selector(layout), puts, ""); })")});
        EXPECT_THAT(hooks(image), ElementsAre(StartsWith("NSView layout launch")));
        EXPECT_THAT(cli({"swizzles", image}).out, HasSubstr("calls the runtime through a pointer"));
    }
}

} // namespace
} // namespace catscan::test
