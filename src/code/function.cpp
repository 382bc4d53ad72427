#include "code/function.h"

#include <algorithm>
#include <array>

namespace catscan {

std::optional<std::uint32_t> Function::stepAt(std::uint64_t target) const {
    const auto step = std::ranges::lower_bound(steps, target, {}, &Step::address);
    if (target - address >= bytes.size() || step == steps.end())
        return std::nullopt;
    return static_cast<std::uint32_t>(step - steps.begin());
}

bool Function::goesOnPastItsEnd() const {
    const auto branchesToEnd = [&](const Step& step) {
        return step.isBranch() && step.a.kind == Operand::Kind::Address && step.a.value == address + bytes.size();
    };
    // A call that comes last is one that does not return.
    return !steps.empty() &&
           ((steps.back().goesOn() && steps.back().op != Step::Op::Call) || std::ranges::any_of(steps, branchesToEnd));
}

void Function::findFlow() {
    for (Step& step : steps)
        if ((step.isBranch() || step.op == Step::Op::Jump) && step.a.kind == Operand::Kind::Address)
            step.target = stepAt(step.a.value).value_or(Step::kElsewhere);

    // Depth first, with the later successor first, so that what follows a loop ranks after the loop's body.
    const auto count = static_cast<std::uint32_t>(steps.size());
    std::vector<bool> visited(count);
    ranks.resize(count);
    std::uint32_t nextRank = count;
    std::vector<std::uint32_t> path;
    for (std::uint32_t entry = 0; entry < count; ++entry) {
        if (visited[entry])
            continue;
        if (entry != 0)
            sideEntries.push_back(entry);
        for (path = {entry}; !path.empty();) {
            const std::uint32_t at = path.back();
            visited[at] = true;
            const auto [earlier, later] =
                std::minmax({steps[at].goesOn() ? at + 1 : Step::kElsewhere, steps[at].target});
            if (later < count && !visited[later]) {
                path.push_back(later);
            } else if (earlier < count && !visited[earlier]) {
                path.push_back(earlier);
            } else {
                ranks[at] = --nextRank;
                path.pop_back();
            }
        }
    }
}

std::vector<Function::AddressUse> Function::addressUses() const {
    using Kind = Operand::Kind;
    using Op = Step::Op;
    std::vector<AddressUse> uses;
    std::array<std::optional<std::uint64_t>, kRegisterCount> pages;
    const auto completesPage = [&](const Step& step) {
        return (step.op == Op::Add || step.op == Op::Load || step.op == Op::Store) && step.a.kind == Kind::InRegister &&
               pages[step.a.value] && step.b.kind == Kind::Number;
    };
    for (const Step& step : steps) {
        std::optional<std::uint64_t> page;
        if (step.a.kind == Kind::Page) {
            page = step.a.value;
            uses.push_back({&step, step.a.value, true});
        } else if (step.a.kind == Kind::Address && step.target == Step::kElsewhere) {
            uses.push_back(
                {&step, step.a.value + (step.op == Op::Load || step.op == Op::Store ? step.b.value : 0), false});
        } else if (completesPage(step) && (uses.empty() || uses.back().step->address != step.address)) {
            uses.push_back({&step, *pages[step.a.value] + step.b.value, false});
        }
        if (step.writesRegister())
            pages[step.to] = page;
    }
    return uses;
}

} // namespace catscan
