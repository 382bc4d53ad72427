#include "check/rules.h"
#include "runtime/attach_categories.h"
#include "runtime/runtime.h"
#include "support/parallel.h"

#include <algorithm>

namespace catscan {
namespace {

void checkClasses(const Process& process, const CheckOptions& options, Findings& findings) {
    const bool wantsHidden = options.isEnabled("hides-inherited-method");
    const bool wantsSystem = options.isEnabled("replaces-system-method") && process.hasSystemImages();
    const bool wantsAccessors = options.isEnabled("missing-accessor");
    const bool wantsPrefixes = options.isEnabled("unprefixed-selector");
    const OSDependentWinners osDependentWinners(process);
    const auto classes = process.classes();
    std::vector<char> needsSuperclasses(classes.size());

    std::ranges::move(parallelCollect<Finding>(classes.size(), 128,
                                               [&](std::size_t index, Findings& found) {
                                                   if (!options.filter.passesClass(classes[index]->name))
                                                       return;
                                                   const ClassView view(process, *classes[index]);
                                                   if (hasContest(view.cls)) {
                                                       findConflicts(view, findLinkedTwice(view, found), found);
                                                       osDependentWinners.find(view, found);
                                                   }
                                                   findLoadOnSwiftClass(view, found);
                                                   findWrongPolicies(view, found);
                                                   if (wantsPrefixes)
                                                       findUnprefixedSelectors(view, found);
                                                   const bool mayHide =
                                                       (wantsHidden || (wantsSystem && view.cls.isSystem())) &&
                                                       hasCategory(view.cls);
                                                   needsSuperclasses[index] =
                                                       mayHide || (wantsAccessors && mayLackAccessor(view)) ? 1 : 0;
                                               }),
                      std::back_inserter(findings));

    std::vector<const RuntimeClass*> inheriting;
    for (std::size_t index = 0; index < classes.size(); ++index)
        if (needsSuperclasses[index] != 0)
            inheriting.push_back(classes[index]);
    const bool isWhole = inheriting.empty() || !(process.runtime().hasUnreadable() || process.runtime().lacksLibrary());
    Inherited::forEach(process, inheriting, [&](const ClassView& view, const Inherited& inherited) {
        findHiddenMethods(view, inherited, findings);
        if (isWhole)
            findMissingAccessors(view, inherited, findings);
    });
}

void checkLinkedLibraries(const CheckResult& result, Findings& findings) {
    std::map<std::string_view, std::vector<const Process*>> byArch;
    for (const auto& process : result.processes)
        byArch[process->arch()].push_back(process.get());
    for (const auto& [arch, product] : byArch) {
        // Of each library, the slice that the linker would take.
        const auto libraryOf = [](const ImagePtr& member) {
            return std::string_view(member->info().path).substr(0, member->info().path.rfind('('));
        };
        std::map<std::string_view, std::string_view> chosenArch;
        for (const ImagePtr& member : result.linkedFrom)
            if (member->info().arch == arch ||
                (isSameFamily(member->info().arch, arch) && !chosenArch.contains(libraryOf(member))))
                chosenArch[libraryOf(member)] = member->info().arch;
        std::vector<const Image*> members;
        for (const ImagePtr& member : result.linkedFrom)
            if (chosenArch[libraryOf(member)] == member->info().arch)
                members.push_back(member.get());
        const std::size_t first = findings.size();
        findDroppedCategories(product, members, findings);
        for (Finding& finding : std::span(findings).subspan(first))
            finding.archs = {arch};
    }
}

bool passes(const Finding& finding, const Filter& filter) {
    return filter.passes(finding.className, finding.side, finding.selector, finding.methods) &&
           std::ranges::any_of(finding.parties,
                               [&](const Party& party) { return filter.passesImage(party.entry.image->info().name); });
}

/// Sorts the findings, and makes one of those that have the same parties in several slices or processes.
void mergeShared(Findings& findings) {
    const auto subjectOf = [](const Finding* f) {
        return std::tie(f->rule, f->className, f->side, f->selector, f->subject);
    };
    const auto partyKey = [](const Party& party) {
        return std::tie(party.entry.image->info().name, party.provider.category, party.provider.image);
    };
    const auto partiesOf = [&](const Finding* f) { return f->parties | std::views::transform(partyKey); };
    const auto isSame = [&](const Finding* a, const Finding* b) {
        return subjectOf(a) == subjectOf(b) && std::ranges::equal(partiesOf(a), partiesOf(b));
    };
    std::vector<Finding*> sorted;
    sorted.reserve(findings.size());
    for (Finding& finding : findings)
        sorted.push_back(&finding);
    std::ranges::stable_sort(sorted, [&](const Finding* a, const Finding* b) {
        const auto order = subjectOf(a) <=> subjectOf(b);
        return order != 0 ? order < 0 : std::ranges::lexicographical_compare(partiesOf(a), partiesOf(b));
    });

    std::vector<Finding*> kept;
    for (Finding* finding : sorted) {
        if (kept.empty() || !isSame(kept.back(), finding)) {
            kept.push_back(finding);
            continue;
        }
        Finding& first = *kept.back();
        for (const auto list : {&Finding::archs, &Finding::processes})
            for (const std::string_view name : finding->*list)
                if (!llvm::is_contained(first.*list, name))
                    (first.*list).push_back(name);
        if (finding->severity > first.severity) {
            first.severity = finding->severity;
            first.summary = finding->summary;
        }
    }
    std::ranges::stable_sort(kept, std::greater(), &Finding::severity);
    Findings merged;
    merged.reserve(kept.size());
    for (Finding* finding : kept)
        merged.push_back(std::move(*finding));
    findings = std::move(merged);
}

} // namespace

void CheckOptions::validate() const {
    for (const auto* names : {&enable, &disable})
        for (const std::string& name : *names)
            ruleNamed(name);
}

bool CheckOptions::isEnabled(std::string_view rule) const {
    return !llvm::is_contained(disable, rule) && (ruleNamed(rule).onByDefault || llvm::is_contained(enable, rule));
}

CheckResult check(Inputs& inputs, const CheckOptions& options) {
    options.validate();
    CheckResult result{.processes = inputs.processes(), .linkedFrom = options.linkedFrom};
    for (const auto& process : result.processes) {
        const std::size_t first = result.findings.size();
        checkClasses(*process, options, result.findings);
        findDuplicateClasses(*process, result.findings);
        findNeverLoadedImages(*process, result.findings);
        for (Finding& finding : std::span(result.findings).subspan(first)) {
            finding.archs = {process->arch()};
            finding.processes = {process->name()};
        }
    }
    if (!result.linkedFrom.empty())
        checkLinkedLibraries(result, result.findings);
    std::erase_if(result.findings, [&](const Finding& finding) {
        return !options.isEnabled(finding.rule->name) || !passes(finding, options.filter);
    });
    mergeShared(result.findings);
    return result;
}

} // namespace catscan
