#include "check/rule.h"
#include "support/format.h"
#include "support/swift_names.h"

namespace catscan {
namespace {

void find(const ClassView& view, Findings& findings) {
    const RuntimeClass& cls = view.cls;
    const bool isSwift = cls.isExternal() ? cls.isSwiftStub || isMangled(cls.name) || isSwiftSymbol(cls.name)
                                          : cls.definition->isSwiftStable;
    if (!isSwift || !view.process.os().abortsOnSwiftCategoryLoad)
        return;
    for (const ListOwner& category : cls.categories) {
        if (!static_cast<const Category*>(category.owner)->nonLazy || category.image->info().isSystem)
            continue;
        Party party = partyOf(view.process, category);
        for (const Method& method : category.image->methods(*category.owner, Side::Class).entries)
            if (isLoad(Side::Class, method.selector))
                party.source = category.image->sourceOf(*category.owner, method);
        findings.push_back({.severity = Severity::Error,
                            .className = cls.name,
                            .selector = "load",
                            .side = Side::Class,
                            .subject = category.owner->categoryName,
                            .summary = fmt::format("the runtime aborts the launch, because the Swift class {} has a "
                                                   "non-lazy category, as +load makes one",
                                                   displayName(cls.name)),
                            .parties = {party}});
    }
}

} // namespace

RuleDefinition loadOnSwiftClassRule() {
    return {.rule = {"load-on-swift-class", true, "A non-lazy category on a Swift class aborts the launch.",
                     "Move +load to an Objective-C class, or use a function marked __attribute__((constructor))."},
            .checkClass = find};
}

} // namespace catscan
