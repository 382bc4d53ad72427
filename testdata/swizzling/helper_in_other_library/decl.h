#include "swizzle.h"
@interface View : NSObject
- (void)draw;
- (void)layout;
+ (void)reset;
@end
@interface Button : View
@end
@interface Toggle : Button
@end
@interface Label : View
@end
void HooksInstall(Class cls, SEL name, SEL helper);
@interface Hooks : NSObject
+ (void)inClass:(Class)cls swap:(SEL)name for:(SEL)helper;
@end
