// A class as the runtime builds it. These results point into their Process, and are valid while it lives.
#pragma once

#include <catscan/image.h>

namespace catscan {

/// A class or category, and the image that holds it.
struct ListOwner {
    const Image* image = nullptr;
    const Implementation* owner = nullptr;
};

struct RuntimeClass {
    std::string_view name;
    /// Where it is defined or, for an external class, the library that it is imported from. Empty if that is unknown.
    std::string_view imageName;
    const Image* image = nullptr;      ///< Null for an external class.
    const Class* definition = nullptr; ///< Null for an external class.
    const RuntimeClass* superclass =
        nullptr; ///< Null for a root class, and for an external one that is not Apple's public API.
    std::vector<ListOwner> categories; ///< In the order that they are attached, so the last is searched first.
    /// The first so many of those come attached in the shared cache, and are searched in the order stored there.
    std::size_t preattachedCount = 0;
    /// For an external class that Apple's public API has, what stands for its declaration. Otherwise null.
    ListOwner declaration;
    bool isSwiftStub = false;
    bool chainIsRead = false; ///< It and all its superclasses were read.

    /// Its own lists were not read: it is in a library outside the inputs, or Swift builds it at run time.
    [[nodiscard]] bool isExternal() const { return definition == nullptr; }
    [[nodiscard]] bool isDeclared() const { return declaration.image != nullptr; }
    [[nodiscard]] bool isRoot() const { return isExternal() ? isRootClassName(name) : superclass == nullptr; }
    [[nodiscard]] bool isSystem() const { return image != nullptr && image->info().isSystem; }
};

/// A method and the list that holds it.
struct MethodEntry : ListOwner {
    Side side = Side::Instance;
    Method method;

    /// `-[Class(Category) selector]`, with `?` for an unknown category.
    [[nodiscard]] std::string name() const;
};

/// `Class(Category)`, or `Class` for an empty category, with a Swift name made readable.
std::string implementationName(std::string_view className, std::string_view category, Origin origin = Origin::List);

struct AttachedMethods : ListOwner {
    MethodList methods;
};

/// The method lists of a class or metaclass after attachCategories.
class MethodOrder {
public:
    struct Position {
        std::uint32_t list;
        std::uint32_t index;
        bool operator==(const Position&) const = default;
    };
    /// The entries for a selector that has several, the winner first.
    using Contest = std::vector<Position>;

    MethodOrder() = default;
    MethodOrder(const RuntimeClass& cls, Side side);

    Side side = Side::Instance;
    std::vector<AttachedMethods> lists; ///< The first is searched first.
    std::vector<Contest> contests;

    /// Null if no other entry has this one's selector.
    [[nodiscard]] const Contest* contestOf(Position position) const {
        const std::uint32_t number = contestNumbers_.empty() ? 0 : contestNumbers_[position.list][position.index];
        return number == 0 ? nullptr : &contests[number - 1];
    }
    [[nodiscard]] bool wins(Position position) const {
        return contestOf(position) == nullptr || contestOf(position)->front() == position;
    }
    [[nodiscard]] const Method& method(Position position) const {
        return lists[position.list].methods.entries[position.index];
    }
    [[nodiscard]] MethodEntry entry(Position position) const { return {lists[position.list], side, method(position)}; }
    [[nodiscard]] bool isComplete() const;

private:
    void findContests();

    std::vector<std::vector<std::uint32_t>> contestNumbers_;
};

template <typename T>
struct Attached : ListOwner {
    T value;
};

/// What class_copyPropertyList and class_copyProtocolList would return, repeats included.
List<Attached<Property>> propertyOrder(const RuntimeClass& cls, Side side);
List<Attached<std::string_view>> protocolOrder(const RuntimeClass& cls, Side side, const OSRelease& os);

/// Whether the class has a category, merged into it or not, other than the system's own.
bool hasCategory(const RuntimeClass& cls);

/// `+load` is called directly, so one never shadows another.
inline bool isLoad(Side side, std::string_view selector) {
    return side == Side::Class && selector == "load";
}

} // namespace catscan
