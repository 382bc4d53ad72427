#include "report/method_remarks.h"

#include "report/process_text.h"
#include "runtime/attach_categories.h"
#include "support/format.h"
#include "support/parallel.h"

#include <llvm/ADT/STLExtras.h>

namespace catscan {

void MethodRemarks::add(const Process& process) {
    const HeadStart hooks(true, [&] { static_cast<void>(process.swizzles()); });
    const auto classes = process.classes();
    const auto contested =
        parallelCollect<const RuntimeClass*>(classes.size(), 256, [&](std::size_t index, auto& found) {
            if (hasContest(*classes[index]))
                found.push_back(classes[index]);
        });
    for (const RuntimeClass* cls : contested) {
        for (const Side side : kSides) {
            const MethodOrder order(*cls, side);
            for (const MethodOrder::Contest& contest : order.contests) {
                const MethodEntry winner = order.entry(contest.front());
                if (isLoad(side, winner.method.selector))
                    continue;
                for (const MethodOrder::Position position : contest | std::views::drop(1)) {
                    const MethodEntry loser = order.entry(position);
                    winners_.try_emplace({loser.owner, loser.method.imp, loser.method.selector},
                                         fmt::format("{} in {}", winner.name(), winner.image->info().name));
                }
            }
        }
    }
    for (const Swizzle& swizzle : process.swizzles())
        if (swizzle.side) {
            hooks_.emplace(std::tuple(swizzle.className, *swizzle.side, swizzle.selector),
                           "hooked by " + swizzle.by.name);
            hooks_.emplace(std::tuple(swizzle.className, *swizzle.side, swizzle.helperSelector),
                           "exchanged with " + swizzle.target());
        }
}

std::vector<std::string> MethodRemarks::on(const Implementation& owner, Side side, const Method& method) const {
    std::vector<std::string> remarks;
    if (std::string origin = originRemark(owner, method); !origin.empty())
        remarks.push_back(std::move(origin));
    if (const auto winner = winners_.find({&owner, method.imp, method.selector}); winner != winners_.end())
        remarks.push_back("shadowed by " + winner->second);
    for (auto [hook, end] = hooks_.equal_range({owner.className, side, method.selector}); hook != end; ++hook)
        if (!llvm::is_contained(remarks, hook->second))
            remarks.push_back(hook->second);
    return remarks;
}

} // namespace catscan
