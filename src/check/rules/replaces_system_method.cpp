#include "check/rule.h"
#include "support/format.h"
#include "system/os_table.h"

namespace catscan {
namespace {

/// ". iOS 16 added it; this app allows iOS 13", for a method that some releases which run the app do not have.
std::string historyOf(const MethodEntry& system, const Process& process) {
    const Target& target = process.target();
    const Version oldest =
        target.platform == Platform::MacOS ? target.minimum : asOnIOS(target.platform, target.minimum);
    if (system.method.since <= oldest || target.platform == Platform::Unknown)
        return "";
    return fmt::format(". iOS {} added {}; this app allows {}", system.method.since.text(), system.method.selector,
                       oldestRelease(target).displayName());
}

void find(const ClassView& view, Findings& findings) {
    if (!view.cls.isSystem() && !view.cls.isDeclared())
        return;
    view.forEachCategoryMethod([&](const MethodOrder& order, MethodOrder::Position position) {
        const MethodEntry entry = order.entry(position);
        const std::string_view selector = entry.method.selector;
        if (!order.wins(position) || isLoad(order.side, selector))
            return;
        const auto system = view.dispatch().findInSystem({&view.cls, order.side}, selector);
        if (!system)
            return;
        const std::string name = messageName(view.cls, order.side, selector);
        const bool isDeclaration = system->method.origin == Origin::Declaration;
        if (system->owner->className == view.cls.name && system->side == order.side)
            findings.push_back(contestFinding(Severity::Error, view.process, view.cls, std::array{entry, *system},
                                              fmt::format("a category replaces the system's {}{}", name,
                                                          isDeclaration ? ", which the class declares" : "")));
        else
            findings.push_back(hidingFinding(Severity::Error, view.process, view.cls, entry, *system,
                                             fmt::format("{} hides the system's {}{}", name, system->name(),
                                                         isDeclaration ? ", which the class inherits" : "")));
        findings.back().summary += historyOf(*system, view.process);
    });
}

} // namespace

RuleDefinition replacesSystemMethodRule() {
    return {.rule = {"replaces-system-method", true, "A category replaces or hides a method of a system class.",
                     "Apple's own code will call yours in its place. Rename it with a prefix."},
            .checkClass = find};
}

} // namespace catscan
