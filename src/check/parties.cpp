#include "check/parties.h"

#include "runtime/runtime.h"
#include "support/format.h"

#include <llvm/ADT/SetVector.h>

namespace catscan {

Party partyOf(const Process& process, const MethodEntry& entry) {
    return {entry, providerOf(process.roleOf(*entry.image), entry.method),
            entry.image->sourceOf(*entry.owner, entry.method)};
}

Party partyOf(const Process& process, const ListOwner& owner) {
    const std::string_view category = owner.owner != nullptr ? owner.owner->categoryName : "";
    return {{owner, Side::Instance, {.category = category}}, {process.roleOf(*owner.image), category}};
}

Party partyOf(const Process& process, const Image& image, std::string name, Source source) {
    Party party = partyOf(process, ListOwner{&image});
    party.function = std::move(name);
    party.source = std::move(source);
    return party;
}

Finding contestFinding(Severity severity, const Process& process, const RuntimeClass& cls,
                       std::span<const MethodEntry> entries, std::string summary) {
    const MethodEntry& winner = entries.front();
    Finding finding{.severity = severity,
                    .className = cls.name,
                    .selector = std::string(winner.method.selector),
                    .side = winner.side,
                    .summary = std::move(summary),
                    .hasWinner = true};
    finding.parties.reserve(entries.size());
    for (const MethodEntry& entry : entries) {
        Party& party = finding.parties.emplace_back(partyOf(process, entry));
        addIdentity(party.provider, process, entry, party.source);
        if (&entry != &winner)
            party.reason = process.explain(winner, entry).text;
    }
    return finding;
}

Finding conflictFinding(const Process& process, const RuntimeClass& cls, std::span<const MethodEntry> entries,
                        std::string summary) {
    const auto differing = std::ranges::find_if(entries, [&](const MethodEntry& entry) {
        return typesDiffer(entry.method.types, entries.front().method.types);
    });
    if (differing == entries.end())
        return contestFinding(Severity::Warning, process, cls, entries, std::move(summary));
    return contestFinding(Severity::Error, process, cls, entries,
                          fmt::format("{}, with different types ({} and {})", summary, entries.front().method.types,
                                      differing->method.types));
}

Finding hidingFinding(Severity severity, const Process& process, const RuntimeClass& cls, const MethodEntry& winner,
                      const MethodEntry& hidden, std::string summary) {
    Finding finding = contestFinding(severity, process, cls, std::array{winner}, std::move(summary));
    finding.parties.push_back(partyOf(process, hidden));
    finding.parties.back().reason = "the lookup stops before it reaches that class";
    return finding;
}

Finding swizzleFinding(Severity severity, const Process& process, std::span<const Swizzle* const> swizzles,
                       std::string summary) {
    const Swizzle& first = *swizzles.front();
    Finding finding{.severity = severity,
                    .className = first.className,
                    .selector = std::string(first.selector),
                    .side = first.side.value_or(Side::Instance),
                    .summary = std::move(summary)};
    for (const Swizzle* swizzle : swizzles) {
        finding.parties.push_back(partyOf(process, *swizzle->by.image, swizzle->by.name, swizzle->by.source()));
        finding.parties.back().reason =
            fmt::format("it installs {} {}", swizzle->replacement.name(),
                        swizzle->when == Swizzle::When::Launch ? "at launch" : "when it is called");
    }
    return finding;
}

std::string messageName(const RuntimeClass& cls, Side side, std::string_view selector) {
    return fmt::format("{}[{} {}]", signOf(side), displayName(cls.name), selector);
}

std::vector<const Image*> productImagesOf(const Process& process) {
    llvm::SetVector<const Image*, std::vector<const Image*>> all;
    for (const auto& images : {process.images(), process.neverLoaded(), process.delayed()})
        for (const Image* image : images)
            if (!image->info().isSystem)
                all.insert(image);
    return all.takeVector();
}

std::string Party::description() const {
    const std::string& image = entry.image->info().name;
    if (entry.owner == nullptr && function.empty())
        return image;
    std::string text = function;
    if (text.empty())
        text = entry.method.selector.empty()
                   ? implementationName(entry.owner->className, entry.method.category, entry.method.origin)
                   : entry.name();
    (text += " in ") += image;
    if (const std::string place = source.text(); !place.empty())
        ((text += " (") += place) += ')';
    return text;
}

std::string Finding::message() const {
    std::string text = summary;
    for (const Party& party : parties) {
        const bool isFirst = &party == &parties.front();
        if (party.entry.owner == nullptr && party.function.empty())
            continue;
        text += isFirst ? ": " : hasWinner ? "; it beats " : "; ";
        text += party.description();
        if (isFirst && hasWinner)
            text += " wins";
        if (!party.reason.empty())
            (text += hasWinner ? ", because " : ", where ") += party.reason;
    }
    return text;
}

const Source* Finding::source() const {
    const auto located = std::ranges::find_if(parties, [](const Party& party) { return !party.source.file.empty(); });
    return located == parties.end() ? nullptr : &located->source;
}

} // namespace catscan
