#include "check/rule.h"
#include "image/named_image.h"
#include "support/string_pool.h"

#include <set>

namespace catscan {
namespace {

auto subjectOf(const Finding& finding) {
    return std::tie(finding.rule, finding.className, finding.side, finding.selector, finding.subject);
}

/// A member of a static library may be named after its slice, so it goes by its library.
auto partiesOf(const Finding& finding) {
    return finding.parties | std::views::transform([](const Party& party) {
               return std::tuple(libraryName(party.entry.image->info().name), party.provider.category,
                                 party.provider.image);
           });
}

void absorb(Finding& first, const Finding& other) {
    for (const auto list : {&Finding::archs, &Finding::processes, &Finding::platforms, &Finding::hurts})
        for (const std::string_view name : other.*list)
            if (!llvm::is_contained(first.*list, name))
                (first.*list).push_back(name);
    if (other.severity > first.severity) {
        first.severity = other.severity;
        first.summary = other.summary;
    }
    if (!first.sameCode || other.sameCode == false)
        first.sameCode = other.sameCode;
}

/// Sorts the findings, and makes one of those that have the same parties in several slices or processes.
void mergeShared(Findings& findings) {
    std::vector<Finding*> sorted;
    sorted.reserve(findings.size());
    for (Finding& finding : findings)
        sorted.push_back(&finding);
    std::ranges::stable_sort(sorted, [](const Finding* a, const Finding* b) {
        const auto order = subjectOf(*a) <=> subjectOf(*b);
        return order != 0 ? order < 0 : std::ranges::lexicographical_compare(partiesOf(*a), partiesOf(*b));
    });
    std::vector<Finding*> kept;
    for (Finding* finding : sorted) {
        if (!kept.empty() && subjectOf(*kept.back()) == subjectOf(*finding) &&
            std::ranges::equal(partiesOf(*kept.back()), partiesOf(*finding)))
            absorb(*kept.back(), *finding);
        else
            kept.push_back(finding);
    }
    std::ranges::stable_sort(kept, std::greater(), [](const Finding* finding) {
        return std::pair(finding->severity, !finding->hurts.empty() && finding->sameCode != true);
    });
    Findings merged;
    merged.reserve(kept.size());
    for (Finding* finding : kept)
        merged.push_back(std::move(*finding));
    findings = std::move(merged);
}

/// What findings point at, once the files are closed.
class Copies {
public:
    void adopt(Finding& finding) {
        keep({&finding.className, &finding.subject});
        for (auto* list : {&finding.archs, &finding.processes, &finding.platforms, &finding.hurts})
            for (std::string_view& name : *list)
                keep({&name});
        for (Party& party : finding.parties) {
            Method& method = party.entry.method;
            keep({&method.selector, &method.types, &method.category, &party.provider.image, &party.provider.category,
                  &party.provider.types, &party.provider.object});
            const ImageInfo& info = party.entry.image->info();
            party.entry.image = &images_
                                     .try_emplace(party.entry.image, ImageInfo{.name = info.name,
                                                                               .path = info.path,
                                                                               .file = info.file,
                                                                               .arch = info.arch,
                                                                               .kind = info.kind,
                                                                               .isSystem = info.isSystem})
                                     .first->second;
            if (party.entry.owner == nullptr)
                continue;
            Implementation& owner = owners_.emplace_back(*party.entry.owner);
            keep({&owner.className, &owner.categoryName});
            party.entry.owner = &owner;
        }
    }

private:
    void keep(std::initializer_list<std::string_view*> views) {
        for (std::string_view* view : views)
            *view = strings_.intern(*view);
    }

    StringPool strings_;
    std::map<const Image*, NamedImage> images_;
    std::deque<Implementation> owners_;
};

} // namespace

void CheckResult::releaseProcesses() {
    const auto own = std::make_shared<Copies>();
    for (Finding& finding : findings)
        own->adopt(finding);
    copies = {own};
    processes.clear();
    linkedFrom.clear();
}

void CheckResult::merge(CheckResult other) {
    std::ranges::move(other.findings, std::back_inserter(findings));
    llvm::append_range(checked, other.checked);
    llvm::append_range(copies, other.copies);
    llvm::append_range(notes, other.notes);
    std::set<std::string> seen;
    std::erase_if(notes, [&](const std::string& note) { return !seen.insert(note).second; });
    mergeShared(findings);
}

} // namespace catscan
