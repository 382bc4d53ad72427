// Each table is sorted text with a record on each line, and is searched where it lies, so a run reads only the few
// pages that its searches touch. api/README.md describes the lines.

#include "system/api_table.h"

#include "system/api_tables.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <ranges>
#include <string>

namespace catscan {
namespace {

constexpr std::string_view kClasses{api_tables::kClasses, sizeof api_tables::kClasses - 1};
constexpr std::string_view kSelectors{api_tables::kSelectors, sizeof api_tables::kSelectors - 1};

constexpr char kIOS = 'i';
constexpr char kMacOS = 'm';
constexpr char kBothPlatforms = 'b';

/// Removes the text up to the first separator, and that separator, and returns the text.
std::string_view take(std::string_view& text, char separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
}

/// The table from the first line whose key, its first word, does not sort before `key`.
std::string_view lowerBound(std::string_view table, std::string_view key) {
    const auto linesAfter = [&](std::size_t offset) {
        return offset == 0 ? table : table.substr(table.find('\n', offset - 1) + 1);
    };
    // A key ends in a space or a line break, and those sort before anything in one.
    return linesAfter(
        *std::ranges::partition_point(std::views::iota(std::size_t{0}, table.size()), [&](std::size_t offset) {
            const std::string_view lines = linesAfter(offset);
            return !lines.empty() && lines.substr(0, key.size()) < key;
        }));
}

/// What follows the key on its line.
std::optional<std::string_view> findLine(std::string_view table, std::string_view key) {
    std::string_view lines = lowerBound(table, key);
    std::string_view line = take(lines, '\n');
    if (line.empty() || take(line, ' ') != key)
        return std::nullopt;
    return line;
}

Version parseVersion(std::string_view text) {
    std::array<unsigned, 3> parts{};
    for (unsigned& part : parts) {
        const std::string_view digits = take(text, '.');
        std::from_chars(digits.data(), digits.data() + digits.size(), part);
    }
    return Version::of(parts[0], parts[1], parts[2]);
}

/// The key of a selector whose source dropped its colons: "hitTest:withEvent:" is "hitTestWithEvent/2".
/// With fewer than two colons there is no doubt where they go, so a selector is its own key.
std::string flatten(std::string_view selector) {
    const auto colons = std::ranges::count(selector, ':');
    if (colons < 2 || !selector.ends_with(':'))
        return std::string(selector);
    std::string key;
    bool startsPiece = false;
    for (char letter : selector) {
        if (startsPiece && letter >= 'a' && letter <= 'z')
            letter = static_cast<char>(letter - 'a' + 'A');
        startsPiece = letter == ':';
        if (letter != ':')
            key += letter;
    }
    return key + '/' + std::to_string(colons);
}

/// The lines of the selectors that start as this one does. That is none for most of the prefixes that libraries use.
std::string_view selectorsLike(std::string_view selector) {
    if (selector.size() < 2)
        return kSelectors;
    // Each is an offset in the table plus one, or 0 until it is first needed.
    static std::array<std::atomic<std::uint32_t>, 256 * 256 + 1> starts;
    const auto startOf = [](unsigned pair) -> std::size_t {
        const std::array letters{static_cast<char>(pair >> 8), static_cast<char>(pair)};
        if (starts[pair] == 0)
            starts[pair] =
                static_cast<std::uint32_t>(lowerBound(kSelectors, {letters.data(), 2}).data() - kSelectors.data() + 1);
        return starts[pair] - 1;
    };
    const unsigned pair = static_cast<std::uint8_t>(selector[0]) << 8 | static_cast<std::uint8_t>(selector[1]);
    return kSelectors.substr(startOf(pair), startOf(pair + 1) - startOf(pair));
}

/// The classes that a selector's line lists, under its exact key and under its flattened one.
std::array<std::optional<std::string_view>, 2> findOwners(std::string_view selector) {
    if (selector.find('/') != std::string_view::npos)
        return {}; // It must not be taken for a flattened key.
    // Flattening keeps the first two letters, unless one is a colon.
    if (selectorsLike(selector).empty() && selector.substr(0, 2).find(':') == std::string_view::npos)
        return {};
    const std::string flattened = flatten(selector);
    const auto find = [](std::string_view key) { return findLine(selectorsLike(key), key); };
    return {find(selector), flattened != selector ? find(flattened) : std::nullopt};
}

bool includesPlatform(char letter, char platform) {
    return letter == platform || letter == kBothPlatforms;
}

/// The tables record releases only for iOS.
Version parseRelease(std::string_view text, char platform) {
    return platform == kIOS ? parseVersion(text) : Version{};
}

} // namespace

ApiTable::ApiTable(Platform platform) : platform_(platform == Platform::MacOS ? kMacOS : kIOS) {}

std::optional<ApiTable::Class> ApiTable::findClass(std::string_view runtimeName) const {
    if (runtimeName.starts_with('#'))
        return std::nullopt; // Those lines name the SDKs.
    // A class that differs between the platforms has a line for each.
    std::string_view lines = lowerBound(kClasses, runtimeName);
    while (!lines.empty()) {
        std::string_view line = take(lines, '\n');
        Class cls{.name = take(line, ' ')};
        if (cls.name != runtimeName)
            break;
        if (!includesPlatform(take(line, ' ').front(), platform_))
            continue;
        cls.id = take(line, ' ');
        if (const std::string_view superclass = take(line, ' '); superclass != "-")
            cls.superclass = superclass;
        cls.framework = take(line, ' ');
        cls.isPrivate = line == "private";
        if (!cls.isPrivate)
            cls.since = parseRelease(line, platform_);
        return cls;
    }
    return std::nullopt;
}

std::optional<Version> ApiTable::findMethod(const Class& cls, Side side, std::string_view selector) const {
    const std::string sideAndId = signOf(side) + std::string(cls.id);
    for (const auto& line : findOwners(selector)) {
        const std::string_view owners = line.value_or("");
        // "i-1Fx@16.4" is a platform, a side, a class's id and a release. `init` has thousands of those.
        for (std::size_t at = owners.find(sideAndId); at != std::string_view::npos;
             at = owners.find(sideAndId, at + 1)) {
            std::string_view rest = owners.substr(at);
            std::string_view word = take(rest, ' ');
            if (take(word, '@') == sideAndId && includesPlatform(owners[at - 1], platform_))
                return std::max(cls.since, parseRelease(word, platform_));
        }
    }
    return std::nullopt;
}

bool ApiTable::declaresAnywhere(std::string_view selector) {
    const auto [exact, flattened] = findOwners(selector);
    return exact || flattened;
}

std::string_view ApiTable::sdkName() const {
    return findLine(kClasses, std::string{'#', platform_}).value_or("");
}

} // namespace catscan
