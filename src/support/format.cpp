#include "support/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace catscan {

std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments) {
    return fmt::vformat(pattern, arguments);
}

std::string counted(std::size_t count, std::string_view noun) {
    if (count == 1)
        return formatted("1 {}", noun);
    if (noun.ends_with('y'))
        return formatted("{} {}ies", count, noun.substr(0, noun.size() - 1));
    return formatted("{} {}{}", count, noun, noun.ends_with('s') ? "es" : "s");
}

std::string shellQuoted(std::string_view word) {
    const auto isSafe = [](char letter) {
        return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
               std::string_view("/._@:-").find(letter) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, isSafe))
        return std::string(word);
    std::string quoted = "'";
    for (const char letter : word)
        quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    return quoted + '\'';
}

} // namespace catscan
