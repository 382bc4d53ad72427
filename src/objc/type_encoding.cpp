#include "objc/type_encoding.h"

#include <catscan/names.h>

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace catscan {
namespace {

using Kind = EncodedType::Kind;
using llvm::StringRef;

constexpr unsigned kDeepestType = 64;

/// Recursive descent. Each step takes at least one character, so the work is bounded by the text's length.
class Parser {
public:
    explicit Parser(StringRef text) : rest(text) {}

    /// `amongNamedFields` is true where a quoted string may be the next field's name.
    bool type(EncodedType& into, unsigned depth, bool amongNamedFields = false) {
        into.qualifiers = rest.take_while([](char letter) { return StringRef("rnNoORV").contains(letter); });
        rest = rest.drop_front(into.qualifiers.size());
        if (rest.empty() || depth > kDeepestType)
            return false;
        into.code = rest.front();
        rest = rest.drop_front();
        const auto onePart = [&](Kind kind) {
            into.kind = kind;
            return type(into.parts.emplace_back(), depth + 1, amongNamedFields);
        };
        switch (into.code) {
        case '@': return rest.consume_front("?") ? block(into, depth) : object(into, amongNamedFields);
        case '^': return onePart(Kind::Pointer);
        case 'A': return onePart(Kind::Atomic);
        case 'j': return onePart(Kind::Complex);
        case '[':
            amongNamedFields = false;
            return number(into.count) && onePart(Kind::Array) && rest.consume_front("]");
        case '{': into.kind = Kind::Struct; return fields(into, "}", depth);
        case '(': into.kind = Kind::Union; return fields(into, ")", depth);
        case 'b': into.kind = Kind::BitField; return number(into.count);
        default: return StringRef("cislqCISLQtTfdDBv*#:?").contains(into.code);
        }
    }

    StringRef rest;

private:
    bool number(std::uint64_t& into) { return !rest.consumeInteger(10, into); }

    bool quoted(std::string_view& into) {
        const std::size_t end = rest.find('"', 1);
        if (end == StringRef::npos)
            return false;
        into = rest.slice(1, end);
        rest = rest.drop_front(end + 1);
        return true;
    }

    bool object(EncodedType& into, bool amongNamedFields) {
        into.kind = Kind::Object;
        if (!rest.starts_with("\""))
            return true;
        // In {S="a"@"b"i} the string names the next field; in {S="a"@"B""c"i} it names the class.
        const StringRef after = rest.substr(rest.find('"', 1)).substr(1);
        if (amongNamedFields && !after.empty() && !StringRef("\"})").contains(after.front()))
            return true;
        return quoted(into.name);
    }

    bool block(EncodedType& into, unsigned depth) {
        into.kind = Kind::Block;
        if (rest.consume_front("<"))
            while (!rest.consume_front(">"))
                if (!type(into.parts.emplace_back(), depth + 1))
                    return false;
        return true;
    }

    bool fields(EncodedType& into, StringRef closing, unsigned depth) {
        // A C++ name can hold anything between its angle brackets and parentheses.
        std::size_t end = 0;
        for (int nesting = 0; end < rest.size() && (nesting > 0 || (rest[end] != '=' && rest[end] != closing.front()));
             ++end) {
            if (rest[end] == '<' || rest[end] == '(')
                ++nesting;
            else if (rest[end] == '>' || rest[end] == ')')
                --nesting;
        }
        into.name = rest.take_front(end);
        rest = rest.drop_front(end);
        into.hasFields = rest.consume_front("=");
        while (!rest.consume_front(closing)) {
            EncodedType& field = into.parts.emplace_back();
            const bool isNamed = rest.starts_with("\"");
            if ((isNamed && !quoted(field.fieldName)) || !type(field, depth + 1, isNamed))
                return false;
        }
        return true;
    }
};

/// Objective-C++ encodes some object pointers as a pointer to a struct that starts with a Class.
bool isObjectPointer(const EncodedType& type) {
    if (type.kind != Kind::Pointer)
        return type.kind == Kind::Object;
    const EncodedType& target = type.parts.front();
    return target.kind == Kind::Struct &&
           (target.name == "objc_object" || (!target.parts.empty() && target.parts.front().code == '#'));
}

bool isSameType(const EncodedType& a, const EncodedType& b) {
    if (isObjectPointer(a) || isObjectPointer(b))
        return isObjectPointer(a) && isObjectPointer(b);
    if (a.kind != b.kind || a.code != b.code || a.count != b.count || a.name != b.name)
        return false;
    // Whether a block's signature or a struct's fields are recorded hangs on what the compiler saw.
    return a.kind == Kind::Block || a.parts.empty() || b.parts.empty() ||
           std::ranges::equal(a.parts, b.parts, isSameType);
}

} // namespace

std::optional<EncodedType> takeType(std::string_view& rest) {
    Parser parser(rest);
    EncodedType type;
    if (!parser.type(type, 0))
        return std::nullopt;
    rest = parser.rest;
    return type;
}

std::optional<EncodedType> parseType(std::string_view encoding) {
    auto type = takeType(encoding);
    return encoding.empty() ? type : std::nullopt;
}

std::optional<std::vector<EncodedType>> parseMethodTypes(std::string_view encoding) {
    std::vector<EncodedType> types;
    while (!encoding.empty()) {
        auto type = takeType(encoding);
        if (!type)
            return std::nullopt;
        types.push_back(std::move(*type));
        encoding = StringRef(encoding).ltrim("+-0123456789"); // Its offset in the frame.
    }
    return types;
}

bool typesDiffer(std::string_view types, std::string_view other) {
    const auto isKnown = [](std::string_view encoding) { return !encoding.empty() && encoding != kUnreadable; };
    if (types == other || !isKnown(types) || !isKnown(other))
        return false;
    const auto parsed = parseMethodTypes(types);
    const auto otherParsed = parseMethodTypes(other);
    return !parsed || !otherParsed || !std::ranges::equal(*parsed, *otherParsed, isSameType);
}

} // namespace catscan
