// The fields of objc4's structures, for both pointer sizes.
#pragma once

#include <cstdint>

namespace catscan {

/// Where a field is: after this many pointers and this many other bytes.
struct FieldLayout {
    const char* name;
    unsigned pointers = 0;
    unsigned bytes = 0;

    [[nodiscard]] constexpr std::uint64_t offset(std::uint64_t pointerSize) const {
        return pointers * pointerSize + bytes;
    }
};

// In each structure, kEnd is where the fields that are always present end, and bears the structure's name.

namespace class_t {
inline constexpr FieldLayout kIsa{"isa", 0};
inline constexpr FieldLayout kSuperclass{"superclass", 1};
inline constexpr FieldLayout kData{"data", 4};
inline constexpr FieldLayout kEnd{"class_t", 5};
inline constexpr FieldLayout kSwiftFlags{"flags", 5};
} // namespace class_t

/// The instance size is padded to a pointer's width.
namespace class_ro_t {
inline constexpr FieldLayout kFlags{"flags", 0, 0};
inline constexpr FieldLayout kInstanceStart{"instanceStart", 0, 4};
inline constexpr FieldLayout kInstanceSize{"instanceSize", 0, 8};
inline constexpr FieldLayout kName{"name", 2, 8};
inline constexpr FieldLayout kBaseMethods{"baseMethods", 3, 8};
inline constexpr FieldLayout kBaseProtocols{"baseProtocols", 4, 8};
inline constexpr FieldLayout kIvars{"ivars", 5, 8};
inline constexpr FieldLayout kBaseProperties{"baseProperties", 7, 8};
inline constexpr FieldLayout kEnd{"class_ro_t", 8, 8};
} // namespace class_ro_t

namespace category_t {
inline constexpr FieldLayout kName{"name", 0};
inline constexpr FieldLayout kClass{"cls", 1};
inline constexpr FieldLayout kInstanceMethods{"instanceMethods", 2};
inline constexpr FieldLayout kClassMethods{"classMethods", 3};
inline constexpr FieldLayout kProtocols{"protocols", 4};
inline constexpr FieldLayout kInstanceProperties{"instanceProperties", 5};
inline constexpr FieldLayout kEnd{"category_t", 6};
inline constexpr FieldLayout kClassProperties{"_classProperties", 6};
inline constexpr FieldLayout kEndWithClassProperties{"category_t", 7};
} // namespace category_t

namespace protocol_t {
inline constexpr FieldLayout kName{"name", 1};
inline constexpr FieldLayout kProtocols{"protocols", 2};
inline constexpr FieldLayout kInstanceMethods{"instanceMethods", 3};
inline constexpr FieldLayout kClassMethods{"classMethods", 4};
inline constexpr FieldLayout kOptionalInstanceMethods{"optionalInstanceMethods", 5};
inline constexpr FieldLayout kOptionalClassMethods{"optionalClassMethods", 6};
inline constexpr FieldLayout kInstanceProperties{"instanceProperties", 7};
inline constexpr FieldLayout kSize{"size", 8};
inline constexpr FieldLayout kEnd{"protocol_t", 8, 8};
// These are present as far as the size reaches.
inline constexpr FieldLayout kExtendedMethodTypes{"_extendedMethodTypes", 8, 8};
inline constexpr FieldLayout kClassProperties{"_classProperties", 10, 8};
} // namespace protocol_t

/// The header of a list of methods, properties or ivars.
namespace entsize_list_t {
inline constexpr FieldLayout kEntsizeAndFlags{"entsizeAndFlags", 0, 0};
inline constexpr FieldLayout kCount{"count", 0, 4};
inline constexpr FieldLayout kEnd{"list", 0, 8};
} // namespace entsize_list_t

namespace method_t {
inline constexpr FieldLayout kName{"name", 0};
inline constexpr FieldLayout kTypes{"types", 1};
inline constexpr FieldLayout kImp{"imp", 2};
inline constexpr FieldLayout kEnd{"method_t", 3};
} // namespace method_t

namespace relative_method_t {
inline constexpr FieldLayout kName{"name", 0, 0};
inline constexpr FieldLayout kTypes{"types", 0, 4};
inline constexpr FieldLayout kImp{"imp", 0, 8};
inline constexpr FieldLayout kEnd{"method_t", 0, 12};
} // namespace relative_method_t

namespace property_t {
inline constexpr FieldLayout kName{"name", 0};
inline constexpr FieldLayout kAttributes{"attributes", 1};
inline constexpr FieldLayout kEnd{"property_t", 2};
} // namespace property_t

namespace ivar_t {
inline constexpr FieldLayout kOffset{"offset", 0};
inline constexpr FieldLayout kName{"name", 1};
inline constexpr FieldLayout kType{"type", 2};
inline constexpr FieldLayout kAlignment{"alignment", 3, 0};
inline constexpr FieldLayout kSize{"size", 3, 4};
inline constexpr FieldLayout kEnd{"ivar_t", 3, 8};
} // namespace ivar_t

namespace objc_image_info {
inline constexpr FieldLayout kFlags{"flags", 0, 4};
inline constexpr FieldLayout kEnd{"objc_image_info", 0, 8};
} // namespace objc_image_info

} // namespace catscan
