#pragma once

#include "support/output.h"

#include <catscan/runtime_class.h>

namespace catscan {

enum class Style : std::uint8_t { Plain, Bold, Dim, Good, Warning, Bad };

/// Writes text for people. String literals go out as they are, and every other string is made safe for a terminal
/// or a build log, so a name from a binary cannot be printed raw by mistake.
class Text {
public:
    Text(Buffer& out, bool colour) : out_(out), colour_(colour) {}

    template <std::size_t N>
    Text& operator<<(const char (&literal)[N]) {
        out_.append({literal, N - 1});
        column_ += N - 1;
        return *this;
    }
    Text& operator<<(std::string_view untrusted) {
        if (isPlain<'#'>(untrusted) && !untrusted.starts_with(':') && !untrusted.starts_with(' ')) [[likely]] {
            out_.append(untrusted);
            column_ += untrusted.size();
        } else {
            appendEscaped(untrusted);
        }
        return *this;
    }
    Text& operator<<(Side side) {
        out_.append(signOf(side));
        ++column_;
        return *this;
    }
    Text& operator<<(std::size_t number) {
        const std::size_t before = out_.size();
        out_.appendDecimal(number);
        column_ += out_.size() - before;
        return *this;
    }
    Text& operator<<(Style style) {
        if (colour_)
            appendStyle(style);
        return *this;
    }

    Text& hex(std::uint64_t number) {
        const std::size_t before = out_.size();
        out_.appendHex(number);
        column_ += out_.size() - before;
        return *this;
    }
    /// A class or protocol name, made readable.
    Text& name(std::string_view runtimeName) {
        return isMangled(runtimeName) ? *this << displayName(runtimeName) : *this << runtimeName;
    }
    /// A type encoding, with the Swift names in it made readable.
    Text& types(std::string_view encoding);
    /// `Class(Category)`
    Text& name(const Implementation& owner) {
        name(owner.className);
        return owner.isCategory() ? *this << "(" << owner.categoryName << ")" : *this;
    }
    /// Pads to a column, or by two spaces if the line is past it.
    Text& tab(std::size_t column) {
        const std::size_t spaces = std::max(column, column_ + 2) - column_;
        out_.appendSpaces(spaces);
        column_ += spaces;
        return *this;
    }
    Text& endLine() {
        out_.append('\n');
        column_ = 0;
        return *this;
    }

private:
    void appendEscaped(std::string_view text);
    void appendStyle(Style style);

    Buffer& out_;
    bool colour_;
    std::size_t column_ = 0;
};

/// Columns wider than this would push every line of a list off the screen for the sake of one long name.
inline constexpr std::size_t kWidestColumn = 56;

} // namespace catscan
