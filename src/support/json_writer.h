#pragma once

#include "support/output.h"

#include <catscan/names.h>

#include <array>

namespace catscan {

/// Writes JSON as it goes. General-purpose writers go byte by byte, and take longer than the rest of a large dump.
class Json {
public:
    /// `continues` is true when values have been written to the open array or object already.
    explicit Json(Buffer& out, bool continues = false) : out_(out), needsComma_(continues) {}

    template <std::size_t N>
    Json& key(const char (&name)[N]) {
        separate();
        std::array<char, N + 2> quoted;
        std::memcpy(&quoted[1], name, N - 1);
        quoted[0] = quoted[N] = '"';
        quoted[N + 1] = ':';
        out_.append({quoted.data(), quoted.size()});
        needsComma_ = false;
        return *this;
    }

    Json& beginObject() { return open('{'); }
    Json& endObject() { return close('}'); }
    Json& beginArray() { return open('['); }
    Json& endArray() { return close(']'); }
    /// Starts the next value on a new line, for people and for grep.
    Json& line(std::size_t indent = 0) {
        separate();
        return lineBeforeEnd(indent, false);
    }
    Json& lineBeforeEnd(std::size_t indent = 0, bool needsComma = true) {
        out_.append('\n');
        out_.appendSpaces(indent);
        needsComma_ = needsComma;
        return *this;
    }

    /// A value that is JSON already.
    Json& raw(std::string_view text) {
        separate();
        out_.append(text);
        return *this;
    }
    Json& null() { return raw("null"); }
    Json& boolean(bool value) { return value ? raw("true") : raw("false"); }
    Json& number(std::uint64_t value) {
        separate();
        out_.appendDecimal(value);
        return *this;
    }
    /// `sign`, if given, goes before the text.
    Json& string(std::string_view text, char sign = '\0') {
        separate();
        out_.append('"');
        if (sign != '\0')
            out_.append(sign);
        if (isPlain<'"', '\\'>(text))
            out_.append(text);
        else
            appendEscaped(text);
        out_.append('"');
        return *this;
    }
    /// Null for an empty string.
    Json& optional(std::string_view text) { return text.empty() ? null() : string(text); }
    /// Null for a string that could not be read.
    Json& name(std::string_view text) { return text == kUnreadable ? null() : string(text); }

    template <typename Range, typename Write>
    Json& array(Range&& values, Write write) {
        beginArray();
        for (const auto& value : values)
            write(value);
        return endArray();
    }
    template <typename Range>
    Json& strings(Range&& values) {
        return array(values, [&](std::string_view value) { string(value); });
    }

    /// An array whose items are formatted in parallel, each on a line. This writer must be writing to `out`.
    template <typename Write>
    Json& arrayOfLines(Output& out, std::size_t count, Write write) {
        beginArray();
        out.writeEach(count, [&](std::size_t index, Buffer& buffer) {
            Json item(buffer, index > 0);
            write(index, item.line());
        });
        return count == 0 ? endArray() : lineBeforeEnd().endArray();
    }

private:
    void separate() {
        if (needsComma_)
            out_.append(',');
        needsComma_ = true;
    }
    Json& open(char bracket) {
        separate();
        out_.append(bracket);
        needsComma_ = false;
        return *this;
    }
    Json& close(char bracket) {
        out_.append(bracket);
        needsComma_ = true;
        return *this;
    }
    void appendEscaped(std::string_view text);

    Buffer& out_;
    bool needsComma_;
};

/// The text as a JSON reader would get it back: bytes that are not UTF-8 become U+FFFD.
std::string asUtf8(std::string_view text);

} // namespace catscan
