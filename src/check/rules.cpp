// The table of rules. Each row is the function that a file in rules/ defines.
#include "check/rule.h"
#include "support/format.h"

namespace catscan {

// clang-format off
#define CATSCAN_RULES(ROW) \
    ROW(categoryConflictRule) \
    ROW(replacesOwnMethodRule) \
    ROW(linkedTwiceRule) \
    ROW(hidesInheritedMethodRule) \
    ROW(osDependentWinnerRule) \
    ROW(duplicateClassRule) \
    ROW(loadOnSwiftClassRule) \
    ROW(droppedCategoryRule) \
    ROW(neverLoadedImageRule) \
    ROW(unprefixedSelectorRule) \
    ROW(replacesSystemMethodRule) \
    ROW(weakPropertyAssignedRule) \
    ROW(associationPolicyMismatchRule) \
    ROW(missingAccessorRule) \
    ROW(swizzleConflictRule) \
    ROW(swizzleUndoneRule) \
    ROW(swizzleBreaksMessageRule) \
    ROW(unimplementedSelectorRule)
// clang-format on

#define CATSCAN_DECLARE(function) RuleDefinition function();
CATSCAN_RULES(CATSCAN_DECLARE)

std::span<const RuleDefinition> ruleDefinitions() {
#define CATSCAN_CALL(function) function(),
    static const std::array definitions{CATSCAN_RULES(CATSCAN_CALL)};
    return definitions;
}

std::span<const Rule> rules() {
    static const std::vector<Rule> all = [] {
        const auto each = ruleDefinitions() | std::views::transform(&RuleDefinition::rule);
        return std::vector(each.begin(), each.end());
    }();
    return all;
}

void CheckOptions::validate() const {
    for (const auto* names : {&enable, &disable})
        for (const std::string& name : *names)
            static_cast<void>(isEnabled(name));
}

bool CheckOptions::isEnabled(std::string_view rule) const {
    const auto found = std::ranges::find(rules(), rule, &Rule::name);
    if (found == rules().end())
        throw Error(fmt::format("{} is not a rule; the rules are {}", rule,
                                joined(rules() | std::views::transform(&Rule::name))));
    return !llvm::is_contained(disable, rule) && (found->onByDefault || llvm::is_contained(enable, rule));
}

std::string_view nameOf(Severity severity) {
    return std::array{"note", "warning", "error"}[static_cast<std::size_t>(severity)];
}

} // namespace catscan
