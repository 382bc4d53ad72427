#pragma once

#include <string_view>

namespace catscan {

inline constexpr std::string_view kClassSymbolPrefix = "_OBJC_CLASS_$_";
inline constexpr std::string_view kMetaclassSymbolPrefix = "_OBJC_METACLASS_$_";

} // namespace catscan
