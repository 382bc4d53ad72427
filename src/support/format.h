#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>

namespace catscan {

/// "1 class", "2 classes".
std::string counted(std::size_t count, std::string_view noun);

/// "8,192", or "4 million".
std::string roundNumber(std::uint64_t number);

/// "4 GiB", or "4,096 bytes".
std::string roundSize(std::uint64_t bytes);

/// As one word for a POSIX shell.
std::string shellQuoted(std::string_view word);

/// "a, b, c"
template <typename Range>
std::string joined(Range&& parts, std::string_view separator = ", ") {
    return fmt::format("{}", fmt::join(parts, separator));
}

/// "a, b and 3 more"
template <typename Range>
std::string firstFew(Range&& parts, std::size_t most) {
    const std::size_t count = std::ranges::size(parts);
    if (count <= most)
        return joined(parts);
    return fmt::format("{} and {} more", joined(parts | std::views::take(most)), count - most);
}

} // namespace catscan
