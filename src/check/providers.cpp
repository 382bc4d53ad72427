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
    return fmt::format("{} in {}",
                       implementationName(className, provider.category,
                                          provider.evidence == Evidence::Unknown ? Origin::Unknown : Origin::List),
                       imageName);
}

} // namespace catscan
