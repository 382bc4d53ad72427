#include "objc/type_encoding.h"
#include "support/format.h"

#include <catscan/property.h>

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace catscan {

PropertyAttributes::PropertyAttributes(const Property& property) : getter(property.name) {
    llvm::StringRef rest = property.attributes;
    // The type comes first, and has commas of its own inside quotes and C++ template names.
    if (rest.consume_front("T")) {
        std::string_view after = rest;
        type = rest.take_front(takeType(after) ? rest.size() - after.size() : rest.find(','));
        rest = rest.drop_front(type.size());
    }
    bool readonly = false;
    for (const llvm::StringRef attribute : llvm::split(rest, ',')) {
        switch (attribute.empty() ? '\0' : attribute.front()) {
        case 'R': readonly = true; break;
        case '&': ownership = Ownership::Strong; break;
        case 'C': ownership = Ownership::Copy; break;
        case 'W': ownership = Ownership::Weak; break;
        case 'N': nonatomic = true; break;
        case 'D': dynamic = true; break;
        case 'G': getter = attribute.drop_front(); break;
        case 'S': setter = attribute.drop_front(); break;
        default: break;
        }
    }
    if (readonly)
        setter.clear();
    else if (setter.empty() && !property.name.empty())
        setter = std::string("set") + llvm::toUpper(property.name.front()) + std::string(property.name.substr(1)) + ':';
}

/// The ivar is always the last attribute.
bool hasIvar(const Property& property) {
    const std::string_view last = property.attributes.substr(property.attributes.rfind(',') + 1);
    return last.starts_with('V') && last.find_first_of("\"})") == std::string_view::npos;
}

std::string PropertyAttributes::declaration() const {
    constexpr std::array kOwnership{"assign", "strong", "copy", "weak"};
    std::string text = nonatomic ? "nonatomic" : "atomic";
    // The compiler records no ownership for most readonly properties.
    if (!setter.empty() || ownership != Ownership::Assign)
        (text += ", ") += kOwnership[static_cast<std::size_t>(ownership)];
    if (setter.empty())
        text += ", readonly";
    if (dynamic)
        text += ", dynamic";
    return text;
}

PropertyAccessors::PropertyAccessors(const Property& property, const MethodsBySelector& methods)
    : attributes(property), getter(methods.find(attributes.getter)),
      setter(attributes.setter.empty() ? nullptr : methods.find(attributes.setter)),
      mayBeAssociated(setter != nullptr && !hasIvar(property)) {}

MethodsBySelector::MethodsBySelector(const MethodList& list) {
    sorted_.reserve(list.entries.size());
    for (const Method& method : list.entries)
        sorted_.push_back(&method);
    std::ranges::sort(sorted_, {}, [](const Method* method) { return std::pair(method->selector, method); });
}

const Method* MethodsBySelector::find(std::string_view selector) const {
    const auto found = std::ranges::lower_bound(sorted_, selector, {}, &Method::selector);
    return found != sorted_.end() && (*found)->selector == selector ? *found : nullptr;
}

} // namespace catscan
