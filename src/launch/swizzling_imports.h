// What an image's imports show of its swizzling, before any code is followed.
#pragma once

#include "code/image_code.h"

namespace catscan {

/// The functions that change what a selector runs.
inline constexpr std::array<std::string_view, 4> kSwizzlingFunctions{
    "_method_exchangeImplementations", "_method_setImplementation", "_class_replaceMethod", "_class_addMethod"};

bool callsSwizzlingFunction(const Image* image);

/// Through dlsym, or a pointer in its data. Such calls are found when the code is run, but no search leads to them.
bool swizzlesThroughPointer(const Image* image);

/// False if no code of these images can change what a message runs.
bool mayChangeMethods(std::span<const Image* const> images);

} // namespace catscan
