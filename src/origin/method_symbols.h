#pragma once

#include "macho/names_by_address.h"
#include "support/lazy.h"
#include "support/string_pool.h"

namespace catscan {

/// The parts of `-[Class(Category) selector]`.
struct MethodName {
    Side side = Side::Instance;
    std::string_view className;
    std::string_view category;
    std::string_view selector;

    static constexpr std::size_t kAnySize = SIZE_MAX;
    /// `text` may go on past the name's terminator. Knowing the selector's size saves searching for its end.
    static std::optional<MethodName> parse(std::string_view text, std::size_t selectorSize = kAnySize);
};

/// What a table of names says about where a method was written.
struct Attribution {
    enum class Kind : std::uint8_t {
        None,      ///< No name at the method's address is that of the method.
        Swift,     ///< The function is Swift's, and its name does not show the module.
        Named,     ///< `category` is the one.
        Ambiguous, ///< The linker folded this method of several categories into one function.
    };
    Kind kind = Kind::None;
    bool includesExpected = false; ///< One of the names has the category that was expected.
    std::string_view category;
    NamesByAddress::Entry entry{};
};

class MethodSymbols {
public:
    explicit MethodSymbols(NamesByAddress names) : names_(std::move(names)) {}
    MethodSymbols(MethodSymbols&& other) noexcept : names_(std::move(other.names_)) {}

    /// Looks at the names at `address` that agree with `expected` in side, class and selector.
    [[nodiscard]] Attribution attribute(std::uint64_t address, const MethodName& expected) const;
    [[nodiscard]] const NamesByAddress& names() const { return names_; }

private:
    struct Folded {
        NamesByAddress::Entry entry;
        MethodName name;
    };
    [[nodiscard]] Attribution attributeFolded(std::span<const NamesByAddress::Entry> entries,
                                              const MethodName& expected) const;

    [[nodiscard]] Attribution attributeSwift(std::span<const NamesByAddress::Entry> entries,
                                             const MethodName& expected) const;

    NamesByAddress names_;
    Lazy<std::vector<Folded>> folded_;
    StringPool modules_;
};

} // namespace catscan
