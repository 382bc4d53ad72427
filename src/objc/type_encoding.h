// The one parser of Objective-C type encodings.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace catscan {

/// One type, as @encode writes it. Its strings point into the encoding.
struct EncodedType {
    enum class Kind : std::uint8_t {
        Scalar,  ///< `code` says which: 'i', 'v', '*', ':', '#', '?' and so on.
        Object,  ///< `name` is the class and its protocols, if they are recorded: "NSString<NSCopying>".
        Block,   ///< `parts` are its result and arguments, if they are recorded.
        Pointer, ///< To the one part.
        Array,   ///< Of `count` of the one part.
        Struct,
        Union,
        BitField, ///< Of `count` bits.
        Atomic,   ///< Of the one part, and likewise Complex.
        Complex,
    };

    Kind kind = Kind::Scalar;
    char code = '?';
    bool hasFields = false;      ///< False for a struct or union that is only named.
    std::string_view qualifiers; ///< 'r' for const, 'V' for oneway and so on.
    std::string_view name;
    std::string_view fieldName; ///< In an ivar's struct.
    std::uint64_t count = 0;
    std::vector<EncodedType> parts;
};

/// Reads one type from the front of `rest`. Nothing if it is not one, or is nested absurdly deep.
std::optional<EncodedType> takeType(std::string_view& rest);

/// The whole text as one type.
std::optional<EncodedType> parseType(std::string_view encoding);

/// A method's result, `self`, `_cmd` and arguments.
std::optional<std::vector<EncodedType>> parseMethodTypes(std::string_view encoding);

/// Whether two methods' encodings differ in more than offsets, qualifiers and how they spell an object pointer.
bool typesDiffer(std::string_view types, std::string_view other);

} // namespace catscan
