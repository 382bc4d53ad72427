#pragma once

#include <fmt/core.h>

#include <ranges>
#include <string>
#include <string_view>

namespace catscan {

std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments);

/// fmt::format, with the formatter compiled once instead of in every file. fmt is used header-only because loading
/// its shared library would slow every start.
template <typename... Arguments>
std::string formatted(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    return formatArguments(pattern, fmt::make_format_args(arguments...));
}

/// "1 class", "2 classes".
std::string counted(std::size_t count, std::string_view noun);

/// As one word for a POSIX shell.
std::string shellQuoted(std::string_view word);

template <typename Range>
std::string joined(Range&& parts, std::string_view separator = ", ") {
    std::string text;
    bool first = true;
    for (const auto& part : parts) {
        if (!first)
            text += separator;
        text += part;
        first = false;
    }
    return text;
}

} // namespace catscan
