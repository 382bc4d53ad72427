// What the conformance cases share. No SDK is needed.
int puts(const char *);

// Every method body is SAY: it prints the method's own name, e.g. "-[Foo(B) test]".
#define SAY { puts(__func__); }
#define NONLAZY __attribute__((objc_nonlazy_class))
#define WEAK __attribute__((weak_import))
#define MAIN int main(void) { return 0; }

__attribute__((objc_root_class))
@interface Root { Class isa; }
@end

// Root declares +initialize so that the runtime does not add one of its own.
#define ROOT @implementation Root + (void)initialize SAY @end
