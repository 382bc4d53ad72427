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
