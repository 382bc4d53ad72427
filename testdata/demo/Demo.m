// The app, which links Kit and then Extras.
#include "Greeter.h"

@implementation NSString (Trim)
- (id)trimmed { return self; }
@end

MAIN
