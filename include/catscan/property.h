#pragma once

#include <catscan/image.h>

namespace catscan {

/// A property's attribute string, decoded.
struct PropertyAttributes {
    enum class Ownership : std::uint8_t { Assign, Strong, Copy, Weak };

    explicit PropertyAttributes(const Property& property);
    /// As it would be declared: "nonatomic, weak".
    [[nodiscard]] std::string declaration() const;

    std::string_view type;
    std::string getter;
    std::string setter; ///< Empty if readonly.
    Ownership ownership = Ownership::Assign;
    bool nonatomic = false;
    bool dynamic = false;
};

/// Whether the compiler backs it with an ivar, which a category's property never is.
bool hasIvar(const Property& property);

/// A property beside the methods of the category or class that declares it.
struct PropertyAccessors {
    PropertyAccessors(const Property& property, const class MethodsBySelector& methods);

    PropertyAttributes attributes;
    const Method* getter = nullptr;
    const Method* setter = nullptr;
    /// Whether it has a setter here and no ivar, and so may be kept as an associated object.
    bool mayBeAssociated = false;
};

/// Finds the first entry with a selector in a list, which must outlive it.
class MethodsBySelector {
public:
    explicit MethodsBySelector(const MethodList& list);
    [[nodiscard]] const Method* find(std::string_view selector) const;

private:
    std::vector<const Method*> sorted_;
};

} // namespace catscan
