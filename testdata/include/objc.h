// As much of the runtime and Foundation as the fixtures use.
#include "root.h"

__attribute__((objc_root_class))
@interface NSObject {
    Class isa;
}
+ (Class)class;
@end
@interface NSString : NSObject
@end
@interface NSArray : NSObject
@end
@interface NSView : NSObject
@end
@interface NSButton : NSView
@end
@interface UIView : NSObject
@end

// Most fixtures define this class, or extend it.
@interface Foo : Root
@end

enum { ASSIGN = 0, RETAIN_NONATOMIC = 1, COPY_NONATOMIC = 3, RETAIN = 01401, COPY = 01403 };
void objc_setAssociatedObject(id object, const void* key, id value, unsigned long policy);
id objc_getAssociatedObject(id object, const void* key);

typedef struct objc_method* Method;
Method class_getInstanceMethod(Class cls, SEL name);
void method_exchangeImplementations(Method, Method);
void* method_setImplementation(Method, void* imp);
void* class_replaceMethod(Class cls, SEL name, void* imp, const char* types);
char class_addMethod(Class cls, SEL name, void* imp, const char* types);
SEL sel_registerName(const char* name);
void dispatch_once(long* token, void (^block)(void));
#define SWAP(cls, one, other)                                                                                          \
    method_exchangeImplementations(class_getInstanceMethod(cls, @selector(one)),                                       \
                                   class_getInstanceMethod(cls, @selector(other)));
