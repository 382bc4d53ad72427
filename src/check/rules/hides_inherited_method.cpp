#include "check/rule.h"
#include "support/format.h"

namespace catscan {
namespace {

void find(const ClassView& view, Findings& findings) {
    if (!hasCategory(view.cls))
        return;
    view.forEachCategoryMethod([&](const MethodOrder& order, MethodOrder::Position position) {
        const MethodEntry entry = order.entry(position);
        const std::string_view selector = entry.method.selector;
        const Receiver receiver{&view.cls, order.side};
        if (!order.wins(position) || isLoad(order.side, selector) ||
            std::ranges::any_of(view.dispatch().entriesOf(receiver, selector), isOwn))
            return;
        // On one of Apple's classes, hiding one of Apple's methods is replaces-system-method.
        if ((view.cls.isSystem() || view.cls.isDeclared()) && view.dispatch().findInSystem(receiver, selector))
            return;
        if (const auto hidden = view.dispatch().find(receiver.super(), selector); hidden && hidden->entry)
            findings.push_back(
                hidingFinding(Severity::Warning, view.process, view.cls, entry, *hidden->entry,
                              fmt::format("{} hides the inherited {}", messageName(view.cls, order.side, selector),
                                          hidden->entry->name())));
    });
}

} // namespace

RuleDefinition hidesInheritedMethodRule() {
    return {.rule = {"hides-inherited-method", false, "A category's method hides one that the class inherits.",
                     "If this is not meant as an override, give the method a prefix."},
            .checkClass = find};
}

} // namespace catscan
