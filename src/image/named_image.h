#pragma once

#include <catscan/image.h>

#include <stdexcept>

namespace catscan {

/// Stands for an image of which only the name is at hand. What it holds cannot be listed, so every list is incomplete.
class NamedImage final : public Image {
public:
    explicit NamedImage(ImageInfo info) { info_ = std::move(info); }

    const Class& classAt(std::size_t /*index*/) const override { throw std::out_of_range("it lists no classes"); }
    std::string_view className(std::size_t index) const override { return classAt(index).className; }
    std::vector<Initializer> initializers() const override { return {}; }
    MethodList methods(const Implementation& /*owner*/, Side /*side*/) const override { return {{.complete = false}}; }
    List<std::string_view> selectors(ListRef /*list*/) const override { return {.complete = false}; }
    List<Property> properties(ListRef /*list*/) const override { return {.complete = false}; }
    List<std::string_view> protocols(ListRef /*list*/) const override { return {.complete = false}; }
    std::optional<ClassRef> findExport(std::string_view /*symbol*/) const override { return std::nullopt; }
    std::vector<Problem> problems() const override { return {}; }
    const ImageDetails* details() const override { return nullptr; }
};

} // namespace catscan
