// Runs the enabled rules on each process, weighs what they find, and puts the findings together.
#include "check/causes.h"
#include "check/harm.h"
#include "check/rule.h"
#include "runtime/runtime.h"
#include "support/format.h"
#include "support/parallel.h"

namespace catscan {
namespace {

/// Runs one of a rule's functions, and marks what it finds as that rule's.
template <typename Find>
void apply(const RuleDefinition& definition, Findings& findings, Find find) {
    const std::size_t first = findings.size();
    find();
    for (Finding& finding : std::span(findings).subspan(first))
        finding.rule = &rules()[static_cast<std::size_t>(&definition - ruleDefinitions().data())];
}

using Enabled = std::vector<const RuleDefinition*>;

Findings checkProcess(const Process& process, const Enabled& enabled, const Filter& filter) {
    // Following code takes about as long as all the rest, and needs none of it.
    const HeadStart hooks(true, [&] { static_cast<void>(process.swizzles()); });
    const auto classes = process.classes();
    Findings findings = parallelCollect<Finding>(classes.size(), 128, [&](std::size_t index, Findings& found) {
        if (!filter.passesClass(classes[index]->name))
            return;
        const ClassView view(process, *classes[index]);
        for (const RuleDefinition* rule : enabled)
            if (rule->checkClass != nullptr)
                apply(*rule, found, [&] { rule->checkClass(view, found); });
    });
    std::vector<Findings> byRule(enabled.size());
    for (const bool isAboutHooks : {false, true})
        for (const auto& [rule, found] : llvm::zip(enabled, byRule))
            if (rule->checkProcess != nullptr && rule->isAboutHooks == isAboutHooks)
                apply(*rule, found, [&] { rule->checkProcess(process, found); });
    for (Findings& found : byRule)
        std::ranges::move(found, std::back_inserter(findings));
    weighHarm(process, findings);
    return findings;
}

/// Of each static library, the members of the slice that the linker would take.
std::vector<const Image*> membersFor(std::string_view arch, std::span<const ImagePtr> members) {
    std::map<std::string_view, std::string_view> chosenArch;
    for (const ImagePtr& member : members)
        if (const ImageInfo& info = member->info();
            info.arch == arch || (isSameFamily(info.arch, arch) && !chosenArch.contains(libraryName(info.path))))
            chosenArch[libraryName(info.path)] = info.arch;
    std::vector<const Image*> chosen;
    for (const ImagePtr& member : members)
        if (chosenArch[libraryName(member->info().path)] == member->info().arch)
            chosen.push_back(member.get());
    return chosen;
}

void checkProducts(CheckResult& result, const Enabled& enabled) {
    // The libraries are those of the first platform.
    std::map<std::string_view, std::vector<const Process*>> byArch;
    for (const auto& process : result.processes)
        if (!process->isPrediction() || process->platformName() == result.processes.front()->platformName())
            byArch[process->arch()].push_back(process.get());
    for (const auto& entry : byArch) {
        Findings findings;
        for (const RuleDefinition* rule : enabled)
            if (rule->checkProduct != nullptr)
                apply(*rule, findings,
                      [&] { rule->checkProduct(entry.second, membersFor(entry.first, result.linkedFrom), findings); });
        findCauses(findings);
        for (Finding& finding : findings) {
            finding.archs = {entry.first};
            result.findings.push_back(std::move(finding));
        }
    }
}

bool passes(const Finding& finding, const Filter& filter) {
    return filter.passes(finding.className, finding.side, finding.selector, finding.methods) &&
           std::ranges::any_of(finding.parties,
                               [&](const Party& party) { return filter.passesImage(party.entry.image->info().name); });
}

std::vector<std::string> notesOn(const Process& process, const CheckOptions& options) {
    std::vector<std::string> notes = process.assumptions();
    if (const std::string_view api = process.publicApiName();
        !api.empty() && options.isEnabled("replaces-system-method")) {
        const Platform platform = process.os().platform;
        const bool isBorrowed = platform != Platform::IOS && platform != Platform::MacOS;
        notes.push_back(
            fmt::format("Apple's classes are known from the public API of {}{}; --system adds private methods", api,
                        isBorrowed ? ", borrowed for this platform" : ""));
    }
    llvm::append_range(notes, process.swizzlingGaps());
    return notes;
}

} // namespace

CheckResult check(Inputs& inputs, const CheckOptions& options) {
    options.validate();
    Enabled enabled;
    for (const RuleDefinition& definition : ruleDefinitions())
        if (options.isEnabled(definition.rule.name))
            enabled.push_back(&definition);

    CheckResult result{.processes = inputs.processes(), .linkedFrom = options.linkedFrom};
    for (const auto& process : result.processes) {
        Findings findings = checkProcess(*process, enabled, options.filter);
        findCauses(findings);
        for (Finding& finding : findings) {
            finding.archs = {process->arch()};
            finding.processes = {process->name()};
            finding.platforms = {process->platformName()};
            result.findings.push_back(std::move(finding));
        }
        result.checked.push_back({process->name(), process->arch(), process->platformName(), process->os(),
                                  process->isPrediction(), process->hasSystemImages()});
        llvm::append_range(result.notes, notesOn(*process, options));
    }
    if (!result.linkedFrom.empty())
        checkProducts(result, enabled);
    std::erase_if(result.findings, [&](const Finding& finding) { return !passes(finding, options.filter); });
    result.merge({});
    return result;
}

} // namespace catscan
