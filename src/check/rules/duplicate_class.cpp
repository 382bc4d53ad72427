#include "check/rule.h"
#include "runtime/runtime.h"
#include "support/format.h"

namespace catscan {
namespace {

void find(const Process& process, Findings& findings) {
    const Runtime& runtime = process.runtime();
    if (runtime.headers().size() < 2)
        return;
    // Only the inputs' names are looked up, so the system's classes are compared but never built.
    std::vector<std::string_view> names;
    FirstSeen seen(process.classes().size());
    std::uint32_t number = 0;
    for (const RuntimeClass* cls : process.classes())
        if (!cls->isExternal() && !cls->isSystem() && !cls->name.starts_with('<'))
            if (seen.add(cls->name) != number++ || runtime.hasSystemImages())
                names.push_back(cls->name);

    if (names.empty())
        return;
    for (const auto& [name, classes] : runtime.classesNamed(names)) {
        Finding finding{.className = name, .hasWinner = true};
        for (const RuntimeClass* cls : classes) {
            if (cls->isExternal() || (!finding.parties.empty() && finding.parties.back().entry.image == cls->image))
                continue;
            finding.parties.push_back(partyOf(process, ListOwner{cls->image, cls->definition}));
            if (finding.parties.size() > 1)
                finding.parties.back().reason =
                    "a lookup by name finds the first registered, while each image's own code uses its own";
        }
        finding.summary = fmt::format("{} is defined in {} images", displayName(name), finding.parties.size());
        if (finding.parties.size() > 1)
            findings.push_back(std::move(finding));
    }
}

} // namespace

RuleDefinition duplicateClassRule() {
    return {.rule = {"duplicate-class", true, "Two images of a process define one class.",
                     "Link the library into one image only, or rename your class if the other is not a copy of it."},
            .checkProcess = find};
}

} // namespace catscan
