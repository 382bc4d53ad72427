// The public face of a made-up system. Only the names resemble Apple's.
#pragma once
@protocol NSObject
- (long)hash;
@end
@protocol NSCopying
- (long)copyWithZone:(void*)zone;
@optional
+ (long)optionalClassMethod;
@end
@protocol UIAppearance <NSObject>
+ (long)appearance;
@end

__attribute__((objc_root_class))
@interface NSObject<NSObject> {
    Class isa;
}
+ (long)alloc;
- (long)description;
@end
@interface NSArray : NSObject
@end
@interface NSString : NSObject <NSCopying>
@property(readonly) long length;
@end
@interface NSMutableString : NSString
@end
@interface NSBare : NSObject
@end
@interface UIResponder : NSObject
@end
@interface UIView : UIResponder {
    long _tag;
}
@property long tag;
@property(class, readonly) long layerClass;
- (long)layoutSubviews;
@end
@interface UIButton : UIView
@end
__attribute__((weak_import))
@interface GoneThing : NSObject
@end

// Every body differs, so the linker folds none of them.
#define BODY                                                                                                           \
    {                                                                                                                  \
        return UNIT * 1000 + __LINE__;                                                                                 \
    }
