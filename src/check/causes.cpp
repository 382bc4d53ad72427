#include "check/causes.h"

#include "support/format.h"

#include <set>

namespace catscan {
namespace {

/// The static library where that is known, and otherwise the image.
std::string homeOf(const Party& party) {
    const std::string& object = party.source.object;
    return std::string(libraryName(object.ends_with(')') ? object : party.entry.image->info().name));
}

std::set<std::string_view> imagesOf(const Finding& finding) {
    std::set<std::string_view> images;
    for (const Party& party : finding.parties)
        images.insert(libraryName(party.entry.image->info().name));
    return images;
}

bool isContest(const Finding& finding) {
    constexpr std::array kRules{"category-conflict", "replaces-own-method", "linked-twice", "os-dependent-winner"};
    return llvm::is_contained(kRules, finding.rule->name);
}

} // namespace

void findCauses(std::span<Finding> findings) {
    // Images that define the same classes each hold one library, and that explains what else they contest.
    std::set<std::set<std::string_view>> withOneLibrary;
    for (const Finding& finding : findings)
        if (finding.rule->name == "duplicate-class" ||
            (finding.rule->name == "linked-twice" && imagesOf(finding).size() > 1))
            if (std::ranges::none_of(finding.parties, [](const Party& party) { return isSystem(party.entry); }))
                withOneLibrary.insert(imagesOf(finding));

    for (Finding& finding : findings) {
        const std::set<std::string_view> images = imagesOf(finding);
        if ((isContest(finding) || finding.rule->name == "duplicate-class") && withOneLibrary.contains(images)) {
            finding.cause = fmt::format("{}: {}", kLibraryTwiceCause, joined(images));
        } else if (isContest(finding)) {
            std::set<std::string> categories;
            for (const Party& party : finding.parties)
                categories.insert(describe(finding.className, party.provider, homeOf(party)));
            finding.cause = fmt::format("{}: {}", kOverlapCause, joined(categories));
        } else if (finding.rule->name == "unimplemented-selector" || finding.rule->name == "unprefixed-selector" ||
                   finding.rule->name == "dropped-category") {
            finding.cause =
                fmt::format("{} {}: {}", finding.rule->name, nameOf(finding.severity), homeOf(finding.parties.front()));
        } else if (finding.rule->name == "swizzle-conflict" && finding.severity == Severity::Note) {
            const auto homes = finding.parties | std::views::transform(homeOf);
            finding.cause =
                fmt::format("{} note: {}", finding.rule->name, joined(std::set(homes.begin(), homes.end())));
        } else {
            finding.cause = fmt::format("{}: {}", finding.rule->name, finding.summary);
        }
    }
}

} // namespace catscan
