#include "check/rule.h"
#include "support/format.h"

namespace catscan {
namespace {

void find(const Process& process, Findings& findings) {
    for (const Image* image : process.neverLoaded())
        if (const auto categories = image->categories(); !categories.empty())
            findings.push_back(
                {.severity = Severity::Note,
                 .subject = image->info().name,
                 .summary = fmt::format(
                     "{} is embedded but nothing links it, so {} attached only if something opens it, such as {}",
                     image->info().name,
                     counted(categories.size(), "category") + (categories.size() == 1 ? " is" : " are"),
                     implementationName(categories.front().className, categories.front().categoryName)),
                 .parties = {partyOf(process, ListOwner{image})}});
}

} // namespace

RuleDefinition neverLoadedImageRule() {
    return {.rule = {"never-loaded-image", true, "An embedded image has categories and nothing links it.",
                     "Link it or stop embedding it. If it is opened at run time, name it with --dlopen."},
            .checkProcess = find};
}

} // namespace catscan
