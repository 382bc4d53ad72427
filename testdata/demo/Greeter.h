#include "objc.h"

@interface Greeter : NSObject
- (void)test;
@end
