#include "support/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace catscan {

std::string roundNumber(std::uint64_t number) {
    constexpr std::uint64_t kMillion = 1'000'000;
    if (number >= kMillion && number % kMillion == 0)
        return fmt::format("{} million", number / kMillion);
    return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", roundNumber(number / 1000), number % 1000);
}

std::string roundSize(std::uint64_t bytes) {
    for (const auto& [shift, unit] : {std::pair(30, "GiB"), std::pair(20, "MiB"), std::pair(10, "KiB")})
        if (bytes % (std::uint64_t{1} << shift) == 0 && bytes > 4096)
            return fmt::format("{} {}", bytes >> shift, unit);
    return roundNumber(bytes) + " bytes";
}

std::string counted(std::size_t count, std::string_view noun) {
    if (count == 1)
        return fmt::format("1 {}", noun);
    if (noun.ends_with('y'))
        return fmt::format("{} {}ies", count, noun.substr(0, noun.size() - 1));
    return fmt::format("{} {}{}", count, noun, noun.ends_with('s') ? "es" : "s");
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
