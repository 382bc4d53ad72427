#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace catscan {

/// The values of a JSON text in one array, in the order written. nlohmann's parser fills it: its own tree takes more
/// than twice the time and three times the memory, which would be most of a `diff` against a snapshot.
class FlatJson {
public:
    /// The top value is at 0. An array's items follow it, and so do an object's members, each a key and then a value.
    using Position = std::uint32_t;
    enum class Type : std::uint8_t { Null, False, True, WholeNumber, OtherNumber, String, Array, Object };

    /// Throws an Error with the line and the cause.
    explicit FlatJson(std::string_view text);

    [[nodiscard]] Type type(Position at) const { return values_[at].type; }
    /// The position after this value and all that it holds.
    [[nodiscard]] Position after(Position at) const { return type(at) >= Type::Array ? values_[at].number : at + 1; }
    [[nodiscard]] std::uint32_t wholeNumber(Position at) const { return values_[at].number; }
    [[nodiscard]] std::string_view string(Position at) const {
        return {strings_.data() + values_[at].number, values_[at].size};
    }

private:
    struct Value {
        Type type;
        std::uint32_t number; ///< A whole number, where a string starts, or where an array or object ends.
        std::uint32_t size;
    };
    class Filler;

    std::vector<Value> values_;
    std::string strings_;
};

} // namespace catscan
