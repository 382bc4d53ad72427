#include "check/rules.h"
#include "support/format.h"

namespace catscan {
namespace {

/// abc_name, _abc_name and setAbc_name: all have an underscore after at least two letters of their first word.
bool hasPrefix(llvm::StringRef selector) {
    const llvm::StringRef firstWord = selector.ltrim('_').split(':').first;
    const std::size_t underscore = firstWord.find('_');
    return underscore != llvm::StringRef::npos && underscore >= 2;
}

} // namespace

void findUnprefixedSelectors(const ClassView& view, Findings& findings) {
    if (!view.cls.isExternal() && !view.cls.isSystem())
        return;
    view.forEachCategoryMethod([&](const MethodOrder& order, MethodOrder::Position position) {
        const MethodEntry entry = order.entry(position);
        if (hasPrefix(entry.method.selector) || isLoad(order.side, entry.method.selector))
            return;
        findings.push_back(
            {.rule = &ruleNamed("unprefixed-selector"),
             .className = view.cls.name,
             .selector = std::string(entry.method.selector),
             .side = order.side,
             .summary = fmt::format("{} has no prefix", messageName(view.cls, order.side, entry.method.selector)),
             .parties = {partyOf(view.process, entry)}});
    });
}

} // namespace catscan
