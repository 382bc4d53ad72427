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
@interface NSObject (Hook)
+ (BOOL)hook:(SEL)name with:(SEL)helper;
@end
