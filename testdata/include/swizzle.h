// What the swizzling cases use of the runtime, libSystem and Foundation. No SDK is needed.
#include "root.h"

// The first statement of a method, function or block that has more to do than SAY.
#define ENTER puts(__func__)

#if __OBJC_BOOL_IS_BOOL
typedef _Bool BOOL;
#else
typedef signed char BOOL;
#endif
#define YES __objc_yes
#define NO __objc_no
#define NULL ((void*)0)
#define nil NULL

typedef struct objc_method* Method;
typedef void (*IMP)(void);
// The type of a method without arguments or result.
typedef void (*Plain)(id, SEL);

__attribute__((objc_root_class))
@interface NSObject {
    Class isa;
}
+ (void)load;
+ (Class)class;
+ (Class)superclass;
+ (BOOL)instancesRespondToSelector:(SEL)selector;
@end

Class objc_getClass(const char* name);
Class objc_lookUpClass(const char* name);
Class objc_getMetaClass(const char* name);
Class object_getClass(id object);
Class class_getSuperclass(Class cls);
SEL sel_registerName(const char* name);
SEL sel_getUid(const char* name);
Method class_getInstanceMethod(Class cls, SEL name);
Method class_getClassMethod(Class cls, SEL name);
IMP class_getMethodImplementation(Class cls, SEL name);
BOOL class_addMethod(Class cls, SEL name, IMP imp, const char* types);
IMP class_replaceMethod(Class cls, SEL name, IMP imp, const char* types);
IMP method_getImplementation(Method method);
const char* method_getTypeEncoding(Method method);
IMP method_setImplementation(Method method, IMP imp);
void method_exchangeImplementations(Method one, Method other);
IMP imp_implementationWithBlock(id block);

char* getenv(const char* name);

typedef long dispatch_once_t;
void dispatch_once(dispatch_once_t* token, __attribute__((noescape)) void (^block)(void));
void dispatch_once_f(dispatch_once_t* token, void* context, void (*function)(void*));
// Code built with Apple's SDK tests the token inline and makes the call only while it is not -1.
#define dispatch_once(token, ...)                                                                                      \
    do {                                                                                                               \
        if (__builtin_expect(*(token) != -1, 0))                                                                       \
            (dispatch_once)(token, __VA_ARGS__);                                                                       \
    } while (0)

// An image that uses these needs "-lFoundation" in its ldflags.
@interface NSString : NSObject
@end
Class NSClassFromString(NSString* name);
SEL NSSelectorFromString(NSString* name);
