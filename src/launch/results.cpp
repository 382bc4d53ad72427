// The names of what launch.h describes.
#include "code/image_code.h"
#include "support/format.h"

#include <catscan/launch.h>

namespace catscan {

Imp Imp::of(const MethodEntry& entry) {
    const bool isSystem = entry.image->info().isSystem;
    return {.kind = Kind::Method,
            .image = entry.image,
            .imageName = entry.image->info().name,
            .address = isSystem ? 0 : entry.method.imp,
            .className = entry.owner->className,
            .category = entry.method.category,
            .side = entry.side,
            .selector = entry.method.selector,
            .origin = entry.method.origin};
}

std::string_view Imp::symbol() const {
    return kind == Kind::Function || kind == Kind::Block ? codeOf(*image)->symbolAt(address) : "";
}

std::string Imp::name() const {
    if (kind == Kind::Unknown)
        return "unknown code";
    if (kind == Kind::Method)
        return fmt::format("{}[{} {}]", signOf(side), implementationName(className, category, origin), selector);
    if (kind == Kind::Block && symbol().empty())
        return fmt::format("the block at {:#x}", address);
    return codeOf(*image)->nameOf(address);
}

Source Swizzle::Installer::source() const {
    return codeOf(*image)->sourceOf(address);
}

std::string Swizzle::target() const {
    return fmt::format("{}[{} {}]", side ? signOf(*side) : '?', className.empty() ? "?" : displayName(className),
                       selector.empty() ? "?" : selector);
}

std::string Sender::functionName() const {
    return function ? codeOf(*image)->nameOf(*function) : "";
}

Source Sender::source() const {
    return function ? codeOf(*image)->sourceOf(*function) : Source();
}

std::string_view nameOf(Swizzle::Operation operation) {
    return std::array{"exchange", "replace", "add"}[static_cast<std::size_t>(operation)];
}

std::string_view nameOf(Swizzle::When when) {
    return when == Swizzle::When::Launch ? "launch" : "later";
}

std::string_view nameOf(AfterLaunch::Ending ending) {
    return std::array{"returns", "recurses", "unrecognized", "unknown"}[static_cast<std::size_t>(ending)];
}

} // namespace catscan
