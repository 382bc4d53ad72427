// Each setter's name says the policy that must be recovered from it.
#include "objc.h"

static char key;
static int ready;

__attribute__((noinline)) static void store(id self, id value, unsigned long policy) {
    objc_setAssociatedObject(self, &key, value, policy);
}

@interface NSString (Policies)
@property (nonatomic, assign) id assign;
@property (nonatomic, retain) id retainNonatomic;
@property (nonatomic, copy) id copyNonatomic;
@property (retain) id retain;
@property (copy) id copy;
@property (nonatomic, retain) id afterBranch;
@property (nonatomic, retain) id chosen;
@property (nonatomic, retain) id wrapped;
@end

@implementation NSString (Policies)
- (void)setAssign:(id)value { objc_setAssociatedObject(self, &key, value, ASSIGN); }
- (void)setRetainNonatomic:(id)value { objc_setAssociatedObject(self, &key, value, RETAIN_NONATOMIC); }
- (void)setCopyNonatomic:(id)value { objc_setAssociatedObject(self, _cmd, value, COPY_NONATOMIC); }
- (void)setRetain:(id)value { objc_setAssociatedObject(self, &key, value, RETAIN); puts("not a tail call"); }
- (void)setCopy:(id)value { puts("a frame first"); objc_setAssociatedObject(self, &key, value, COPY); }
- (void)setAfterBranch:(id)value { if (value) puts("set"); objc_setAssociatedObject(self, &key, value, RETAIN_NONATOMIC); }

// These must stay unknown.
- (void)setChosen:(id)value { objc_setAssociatedObject(self, &key, value, puts("") ? RETAIN : ASSIGN); }
- (void)setWrapped:(id)value { store(self, value, ready++ ? RETAIN : COPY); }
- (void)store:(id)value policy:(unsigned long)policy { objc_setAssociatedObject(self, &key, value, policy); }

- (id)unrelated { return objc_getAssociatedObject(self, &key); }
@end
