#include "check/harm.h"

#include "launch/senders.h"

namespace catscan {

void weighHarm(const Process& process, std::span<Finding> findings) {
    const auto selectorsOf = [](const Finding& finding) {
        std::vector<std::string_view> selectors;
        if (finding.hasWinner && !finding.selector.empty())
            selectors.push_back(finding.selector);
        if (finding.hasWinner)
            for (const std::string_view method : finding.methods)
                selectors.push_back(method.substr(1));
        return selectors;
    };
    ViewSet contested;
    for (const Finding& finding : findings)
        for (const std::string_view selector : selectorsOf(finding))
            contested.insert(selector);
    if (contested.empty())
        return;
    // The members of a static library are one party.
    llvm::DenseSet<std::pair<llvm::StringRef, llvm::StringRef>> sends;
    for (const Senders::Use& use :
         process.senders().firstUsesOf([&](std::string_view selector) { return contested.contains(selector); }))
        sends.insert({libraryName(use.image->info().path), use.selector});

    for (Finding& finding : findings) {
        const std::vector<std::string_view> selectors = selectorsOf(finding);
        if (selectors.empty())
            continue;
        for (const Party& loser : finding.parties | std::views::drop(1)) {
            const ImageInfo& image = loser.entry.image->info();
            const auto isSent = [&](std::string_view selector) {
                return sends.contains({libraryName(image.path), selector});
            };
            if (std::ranges::any_of(selectors, isSent) && !llvm::is_contained(finding.hurts, libraryName(image.name)))
                finding.hurts.push_back(libraryName(image.name));
        }
        const auto codes =
            finding.parties | std::views::transform([](const Party& party) { return party.provider.code; });
        if (!finding.selector.empty() && std::ranges::count(codes, 0U) == 0)
            finding.sameCode = std::ranges::count(codes, codes.front()) == std::ssize(codes);
    }
}

} // namespace catscan
