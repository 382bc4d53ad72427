#include "objc.h"

static void replacement(void) {}

__attribute__((noinline)) static void swap(Class cls, SEL one, SEL other) {
    method_exchangeImplementations(class_getInstanceMethod(cls, one), class_getInstanceMethod(cls, other));
}

@interface Helper : NSObject @end
@implementation Helper
+ (void)replace:(SEL)selector in:(Class)cls { class_replaceMethod(cls, selector, replacement, ""); }
+ (void)greet SAY
@end

@implementation NSString (Direct)
+ (void)load { method_setImplementation(class_getInstanceMethod(self, @selector(direct)), replacement); }
- (void)direct SAY
@end

@implementation NSString (Function)
+ (void)load { swap(self, @selector(one), @selector(other)); }
@end

@implementation NSString (Block)
+ (void)load {
    static long once;
    dispatch_once(&once, ^{ swap(0, @selector(inBlock), @selector(other)); });
}
@end

@implementation NSString (CapturingBlock)
+ (void)load {
    static long once;
    dispatch_once(&once, ^{ class_addMethod(self, @selector(added), replacement, ""); });
}
@end

@implementation NSString (Message)
+ (void)load { [Helper replace:@selector(sent) in:self]; }
@end

@implementation NSString (Innocent)
+ (void)load { [Helper greet]; }
@end

__attribute__((constructor)) void byName(void) { swap(0, sel_registerName("named"), @selector(other)); }
