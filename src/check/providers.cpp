#include "check/providers.h"

#include "support/format.h"

#include <algorithm>

namespace catscan {
namespace {

using Evidence = Provider::Evidence;

bool isSame(const Provider& a, const Provider& b) {
    return a.evidence != Evidence::Unknown && b.evidence != Evidence::Unknown && a.image == b.image &&
           a.category == b.category;
}

bool isAmongLosers(const Provider& winner, std::span<const Provider> other) {
    return std::ranges::any_of(other.subspan(1), [&](const Provider& loser) { return isSame(winner, loser); });
}

std::string essentialTypes(std::string_view types) {
    std::string kept;
    int depth = 0;
    bool quoted = false;
    bool inSignature = false; // Of a block, in <>.
    for (const char letter : types) {
        const bool wasQuoted = std::exchange(quoted, quoted != (letter == '"'));
        if (wasQuoted || quoted)
            continue;
        const bool opens = letter == '{' || letter == '(' || letter == '[' || letter == '<';
        const bool closes = letter == '}' || letter == ')' || letter == ']' || letter == '>';
        inSignature |= depth == 0 && letter == '<';
        depth += static_cast<int>(opens) - static_cast<int>(closes);
        const bool isNoise =
            depth == 0 && std::string_view("0123456789+-rnNoORV").find(letter) != std::string_view::npos;
        if (!isNoise && !inSignature)
            kept += letter;
        inSignature &= depth > 0;
    }
    return kept;
}

} // namespace

Provider providerOf(std::string_view role, const Method& method) {
    return {role, method.category, method.types,
            method.origin == Origin::Unknown ? Evidence::Unknown
            : method.confirmed               ? Evidence::Confirmed
                                             : Evidence::Assumed};
}

WinnerComparison compareWinners(std::span<const Provider> before, std::span<const Provider> after) {
    if (before.empty() || after.empty())
        return before.size() == after.size() ? WinnerComparison::Same : WinnerComparison::Changed;
    const Provider& old = before.front();
    const Provider& now = after.front();
    // Two categories of one name in one image can be told apart only by their types.
    if (isSame(old, now))
        return isAmongLosers(old, after) && typesDiffer(old.types, now.types) ? WinnerComparison::Changed
                                                                              : WinnerComparison::Same;
    if (old.image != now.image || (old.evidence == Evidence::Confirmed && now.evidence == Evidence::Confirmed) ||
        isAmongLosers(old, after) || isAmongLosers(now, before) || typesDiffer(old.types, now.types))
        return WinnerComparison::Changed;
    return WinnerComparison::Unknowable;
}

std::string describe(std::string_view className, const Provider& provider, std::string_view imageName) {
    return formatted("{} in {}",
                     implementationName(className, provider.category,
                                        provider.evidence == Evidence::Unknown ? Origin::Unknown : Origin::List),
                     imageName);
}

bool typesDiffer(std::string_view types, std::string_view other) {
    const auto isKnown = [](std::string_view encoding) { return !encoding.empty() && encoding != kUnreadable; };
    return types != other && isKnown(types) && isKnown(other) && essentialTypes(types) != essentialTypes(other);
}

} // namespace catscan
