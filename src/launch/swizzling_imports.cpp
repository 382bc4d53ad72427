#include "launch/swizzling_imports.h"

namespace catscan {
namespace {

bool setsSuperclass(const Image* image) {
    return !codeOf(*image)->sitesOfImport("_class_setSuperclass").empty();
}

} // namespace

bool callsSwizzlingFunction(const Image* image) {
    return std::ranges::any_of(kSwizzlingFunctions,
                               [&](std::string_view name) { return !codeOf(*image)->sitesOfImport(name).empty(); });
}

bool swizzlesThroughPointer(const Image* image) {
    const ImageCode& code = *codeOf(*image);
    bool isLookedUp = false;
    if (!code.sitesOfImport("_dlsym").empty())
        code.forEachLiteral([&](std::string_view text, std::uint64_t) {
            for (const std::string_view symbol : kSwizzlingFunctions)
                isLookedUp |= text == symbol.substr(1);
        });
    return isLookedUp || std::ranges::any_of(kSwizzlingFunctions, [&](std::string_view symbol) {
               return code.sitesOfImport(symbol).empty() && code.imports(symbol);
           });
}

bool mayChangeMethods(std::span<const Image* const> images) {
    return std::ranges::any_of(images, callsSwizzlingFunction) || std::ranges::any_of(images, setsSuperclass) ||
           std::ranges::any_of(images, swizzlesThroughPointer);
}

} // namespace catscan
