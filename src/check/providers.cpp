#include "check/providers.h"

#include "code/fingerprint.h"
#include "runtime/runtime.h"
#include "support/format.h"
#include "support/json_writer.h"

#include <llvm/Support/xxhash.h>

#include <algorithm>

namespace catscan {
namespace {

using Evidence = Provider::Evidence;

using Providers = std::span<const Provider>;
/// Whether two providers agree in one trait. Nothing if either lacks it.
using Trait = std::optional<bool> (*)(const Provider&, const Provider&);

template <typename T>
std::optional<bool> agreeIfKnown(const T& a, const T& b) {
    return a == T() || b == T() ? std::nullopt : std::optional(a == b);
}

std::optional<bool> byConfirmedName(const Provider& a, const Provider& b) {
    if (a.image != b.image)
        return false;
    return a.evidence == Evidence::Confirmed && b.evidence == Evidence::Confirmed
               ? std::optional(a.category == b.category)
               : std::nullopt;
}

std::optional<bool> byCategory(const Provider& a, const Provider& b) {
    return a.evidence != Evidence::Unknown && b.evidence != Evidence::Unknown ? std::optional(a.category == b.category)
                                                                              : std::nullopt;
}

/// The surest first.
constexpr std::array<Trait, 6> kTraits{
    byConfirmedName,
    [](const Provider& a, const Provider& b) { return agreeIfKnown(a.code, b.code); },
    [](const Provider& a, const Provider& b) { return agreeIfKnown(a.object, b.object); },
    [](const Provider& a, const Provider& b) { return agreeIfKnown(a.siblings, b.siblings); },
    [](const Provider& a, const Provider& b) {
        return a.types.empty() || b.types.empty() ? std::nullopt : std::optional(!typesDiffer(a.types, b.types));
    },
    byCategory,
};

/// A trait decides if it follows a winner to one place only: the other build's winner, or among its losers.
std::optional<WinnerComparison> compareBy(Trait trait, Providers before, Providers after) {
    const auto isAmongLosers = [&](const Provider& winner, Providers other) {
        return std::ranges::any_of(other.subspan(1),
                                   [&](const Provider& loser) { return trait(winner, loser) == true; });
    };
    const std::optional<bool> winnersAgree = trait(before.front(), after.front());
    const bool hasMoved = isAmongLosers(before.front(), after) || isAmongLosers(after.front(), before);
    if (!winnersAgree || *winnersAgree == hasMoved)
        return std::nullopt;
    return hasMoved ? WinnerComparison::Changed : WinnerComparison::Same;
}

/// Whether the same losers are there, with the same code.
bool haveSameLosers(Providers before, Providers after) {
    return std::ranges::is_permutation(before.subspan(1), after.subspan(1), [](const Provider& a, const Provider& b) {
        return a.code != 0 && a.code == b.code;
    });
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
    // Where the winner's name is certain and has gone, only its code can show that it was merely renamed.
    const bool isReplaced = byConfirmedName(old, now) == false && byCategory(old, now) != true;
    for (const Trait trait : std::span(kTraits).first(isReplaced ? 2 : kTraits.size()))
        if (const auto decided = compareBy(trait, before, after))
            return *decided;
    if (isReplaced || typesDiffer(old.types, now.types))
        return old.code != 0 && old.code == now.code ? WinnerComparison::Same : WinnerComparison::Changed;
    // Either the rivals have the same code, or the winner's was edited and the losers are as they were.
    if ((old.code != 0 && old.code == now.code) || (before.size() > 1 && haveSameLosers(before, after)))
        return WinnerComparison::Same;
    const auto isAloneInImage = [](Providers all) {
        return std::ranges::count(all, all.front().image, &Provider::image) == 1;
    };
    return old.image == now.image && before.size() > 1 && isAloneInImage(before) && isAloneInImage(after)
               ? WinnerComparison::Same
               : WinnerComparison::Unknowable;
}

void addIdentity(Provider& provider, const Process& process, const MethodEntry& entry, const Source& source) {
    if (entry.image->info().isSystem)
        return;
    provider.code = fingerprintOf(*entry.image, entry.method.imp);
    const ImageInfo& image = entry.image->info();
    provider.object =
        process.runtime().names.intern(asUtf8(image.kind == ImageKind::Object ? image.name : source.object));
    // A merged list holds other categories' methods too.

    if (entry.method.origin != Origin::List || !entry.owner->isCategory())
        return;
    for (const Side side : kSides)
        for (const std::string_view selector : entry.image->selectors(*entry.owner, side).entries)
            provider.siblings += llvm::xxh3_64bits(llvm::StringRef(selector));
}

bool mayBeSame(const Provider& a, const Provider& b) {
    return byConfirmedName(a, b) != false || byCategory(a, b) == true || (a.code != 0 && a.code == b.code);
}

std::string describe(std::string_view className, const Provider& provider, std::string_view imageName) {
    return fmt::format("{} in {}",
                       implementationName(className, provider.category,
                                          provider.evidence == Evidence::Unknown ? Origin::Unknown : Origin::List),
                       imageName);
}

} // namespace catscan
