// Extras.framework, which links Kit and collides with it.
#include "Greeter.h"

@implementation Greeter (Loud)
+ (void)load SAY
- (void)test SAY
@end
