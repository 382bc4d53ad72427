// What a file in rules/ defines. rules.cpp lists them.
#pragma once

#include "check/class_view.h"
#include "check/parties.h"

namespace catscan {

using Findings = std::vector<Finding>;

/// A rule, and the functions that look for it. It has one of them. The findings' `rule` is filled in afterwards.
struct RuleDefinition {
    Rule rule;
    /// Called on every core at once.
    void (*checkClass)(const ClassView& view, Findings& findings) = nullptr;
    void (*checkProcess)(const Process& process, Findings& findings) = nullptr;
    /// For every process of one architecture together, with the members of the static libraries that went into them.
    void (*checkProduct)(std::span<const Process* const> product, std::span<const Image* const> linkedFrom,
                         Findings& findings) = nullptr;
    /// Such a rule is run last, so that the others have something to do while the hooks are being found.
    bool isAboutHooks = false;
};

/// In the order of rules().
std::span<const RuleDefinition> ruleDefinitions();

} // namespace catscan
