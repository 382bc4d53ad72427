#include "check/rules.h"
#include "support/format.h"

namespace catscan {

void findNeverLoadedImages(const Process& process, Findings& findings) {
    for (const Image* image : process.neverLoaded())
        if (const auto categories = image->categories(); !categories.empty())
            findings.push_back(
                {.rule = &ruleNamed("never-loaded-image"),
                 .severity = Severity::Note,
                 .subject = image->info().name,
                 .summary = fmt::format(
                     "{} is embedded but nothing links it, so {} never attached, such as {}", image->info().name,
                     counted(categories.size(), "category") + (categories.size() == 1 ? " is" : " are"),
                     implementationName(categories.front().className, categories.front().categoryName)),
                 .parties = {partyOf(process, ListOwner{image})}});
}

} // namespace catscan
