#include "check/rules.h"

#include "support/format.h"

#include <algorithm>

namespace catscan {
namespace {

constexpr std::array<Rule, 14> kRules{{
    {"category-conflict", true, "Two categories give a class the same selector.",
     "Rename one of the methods, with a prefix of your own, or remove the one that should not run."},
    {"replaces-own-method", true, "A category replaces a method of its class.",
     "The class's own method can no longer be called. Rename the category's, or override it in a subclass."},
    {"linked-twice", true, "The same category is present more than once.",
     "Link its source or library once, and keep @implementation out of headers."},
    {"hides-inherited-method", false, "A category's method hides one that the class inherits.",
     "If this is not meant as an override, give the method a prefix."},
    {"os-dependent-winner", true, "Which method runs depends on the OS release.",
     "Remove the conflict, since no link order gives every dyld the same result for certain."},
    {"duplicate-class", true, "Two images of a process define one class.",
     "Link the library into one image only, or rename your class if the other is not a copy of it."},
    {"load-on-swift-class", true, "A non-lazy category on a Swift class aborts the launch.",
     "Move +load to an Objective-C class, or use a function marked __attribute__((constructor))."},
    {"dropped-category", true, "A category of a linked static library is absent from the product.",
     "Add -ObjC to the linker flags, or -force_load for this library."},
    {"never-loaded-image", true, "An embedded image has categories and nothing links it.",
     "Link it or stop embedding it. If it is opened at run time, name it with --dlopen."},
    {"unprefixed-selector", false, "A category on an external class uses a selector with no prefix.",
     "Give it a prefix, such as abc_name, so that it cannot collide with Apple's or another library's."},
    {"replaces-system-method", true, "A category replaces or hides a method of a system class.",
     "Apple's own code will call yours in its place. Rename it with a prefix."},
    {"weak-property-assigned", true, "A weak property is stored with OBJC_ASSOCIATION_ASSIGN, which is never zeroed.",
     "Use a weak box: retain a small object or block that holds a __weak reference, and read through it in the "
     "getter."},
    {"association-policy-mismatch", true, "A property's setter passes a policy that its attributes do not promise.",
     "Pass the RETAIN or COPY policy that matches the declaration, or correct the declaration."},
    {"missing-accessor", true, "A category declares a property and nothing implements its accessor.",
     "Categories get no synthesized accessors. Write it, or mark the property @dynamic if it is supplied at run time."},
}};

} // namespace

std::span<const Rule> rules() {
    return kRules;
}

const Rule& ruleNamed(std::string_view name) {
    const auto found = std::ranges::find(kRules, name, &Rule::name);
    if (found == kRules.end())
        throw Error(fmt::format("{} is not a rule; the rules are {}", name,
                                joined(kRules | std::views::transform(&Rule::name))));
    return *found;
}

std::string_view nameOf(Severity severity) {
    return std::array{"note", "warning", "error"}[static_cast<std::size_t>(severity)];
}

Party partyOf(const Process& process, const MethodEntry& entry) {
    return {entry, providerOf(process.roleOf(*entry.image), entry.method),
            entry.image->sourceOf(*entry.owner, entry.method)};
}

Party partyOf(const Process& process, const ListOwner& owner) {
    const std::string_view category = owner.owner != nullptr ? owner.owner->categoryName : "";
    return {{owner, Side::Instance, {.category = category}}, {process.roleOf(*owner.image), category}};
}

Finding contestFinding(std::string_view rule, Severity severity, const ClassView& view,
                       std::span<const MethodEntry> entries, std::string summary) {
    const MethodEntry& winner = entries.front();
    Finding finding{.rule = &ruleNamed(rule),
                    .severity = severity,
                    .className = view.cls.name,
                    .selector = std::string(winner.method.selector),
                    .side = winner.side,
                    .summary = std::move(summary),
                    .hasWinner = true};
    finding.parties.reserve(entries.size());
    for (const MethodEntry& entry : entries) {
        finding.parties.push_back(partyOf(view.process, entry));
        if (&entry != &winner)
            finding.parties.back().reason = view.process.explain(winner, entry).text;
    }
    return finding;
}

std::string messageName(const RuntimeClass& cls, Side side, std::string_view selector) {
    return fmt::format("{}[{} {}]", signOf(side), displayName(cls.name), selector);
}

std::string Party::description() const {
    const std::string& image = entry.image->info().name;
    if (entry.owner == nullptr)
        return image;
    std::string text = entry.method.selector.empty()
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
        if (party.entry.owner == nullptr)
            continue;
        text += isFirst ? ": " : hasWinner ? "; it beats " : "; ";
        text += party.description();
        if (isFirst && hasWinner)
            text += " wins";
        if (!party.reason.empty())
            (text += ", because ") += party.reason;
    }
    return text;
}

const Source* Finding::source() const {
    const auto located = std::ranges::find_if(parties, [](const Party& party) { return !party.source.file.empty(); });
    return located == parties.end() ? nullptr : &located->source;
}

} // namespace catscan
