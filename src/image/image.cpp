#include <catscan/image.h>

namespace catscan {

List<Ivar> Image::ivars(ListRef list) const {
    return details() != nullptr ? details()->ivars(list) : List<Ivar>{.complete = false};
}

Source Image::sourceOf(const Implementation& owner, const Method& method) const {
    return info_.isSystem || details() == nullptr ? Source() : details()->sourceOf(owner, method);
}

std::string_view Image::libraryOf(const ClassRef& cls) const {
    if (cls.kind == ClassRef::Kind::Listed || cls.kind == ClassRef::Kind::Unlisted)
        return info_.name;
    if (cls.kind == ClassRef::Kind::Cached)
        return leafName(cls.symbol);
    if (cls.kind == ClassRef::Kind::Imported && cls.ordinal > 0 && cls.ordinal <= std::ssize(info_.libraries))
        return leafName(info_.libraries[static_cast<std::size_t>(cls.ordinal) - 1].installName);
    return {};
}

} // namespace catscan
