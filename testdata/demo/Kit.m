// Kit.framework: a class, and two categories.
#include "Greeter.h"

@implementation Greeter
+ (void)load SAY
- (void)test SAY
@end

@implementation Greeter (Polite)
+ (void)load SAY
- (void)test SAY
@end

@implementation NSString (Utils)
- (id)md5 { return self; }
- (id)trimmed { return self; }
@end
