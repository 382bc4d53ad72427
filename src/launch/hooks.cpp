// A swizzle is seldom one call. The usual one adds the method to the class, in case it is inherited, and then either
// replaces a helper or exchanges the two. Of all those changes one is the hook; the rest change nothing that runs, or
// park the old implementation under the helper's selector.
#include "launch/hooks.h"

#include "runtime/runtime.h"

#include <llvm/ADT/StringExtras.h>

namespace catscan {
namespace {

using Kind = MethodChange::Kind;

/// Each change is compared with those around it.
constexpr std::ptrdiff_t kNeighbours = 16;

class HookFinder {
public:
    HookFinder(Program& program, std::span<const MethodChange> changes, const Swizzle::Installer& by)
        : program_(program), by_(by) {
        std::ranges::copy_if(changes, std::back_inserter(changes_),
                             [](const MethodChange& change) { return change.before != change.after; });
        // What is added to an unread class hides a method of its own, if the code goes on to keep that method aside.
        for (std::size_t index = 0; index + 1 < changes_.size(); ++index) {
            MethodChange& added = changes_[index];
            const Value kept = changes_[index + 1].after;
            if (added.before.isNull() && program_.imp(kept).isAssumed &&
                program_.imp(kept).selector == program_.slot(added.slot).selector)
                added.before = kept;
        }
        // Filling a class that was made at run time hooks nothing, unless it overrides.
        std::erase_if(changes_, [&](const MethodChange& change) {
            const auto& receiver = program_.slot(change.slot).receiver;
            return receiver && program_.wasAllocated(*receiver->cls) && !change.before.is(Value::Kind::Imp);
        });
    }

    std::vector<Hook> find(Swizzle::When when) {
        std::vector<const MethodChange*> helpers(changes_.size());
        llvm::DenseSet<std::uint32_t> helperSlots;
        for (std::size_t index = 0; index < changes_.size(); ++index)
            if ((helpers[index] = helperOf(index)) != nullptr && helpers[index]->slot != changes_[index].slot)
                helperSlots.insert(helpers[index]->slot);

        std::vector<Hook> hooks;
        for (std::size_t index = 0; index < changes_.size(); ++index)
            if (helpers[index] != nullptr || !helperSlots.contains(changes_[index].slot))
                add(hooks, describe(changes_[index], helpers[index], when));
        return hooks;
    }

private:
    /// The change that keeps what this one replaces.
    const MethodChange* helperOf(std::size_t index) {
        const MethodChange& hook = changes_[index];
        const auto at = static_cast<std::ptrdiff_t>(index);
        for (std::ptrdiff_t distance = 1; distance <= kNeighbours; ++distance)
            for (const std::ptrdiff_t other : {at + distance, at - distance})
                if (other >= 0 && other < std::ssize(changes_) && isHelper(changes_[other], hook))
                    return &changes_[other];
        return nullptr;
    }

    bool isHelper(const MethodChange& helper, const MethodChange& hook) {
        const auto keeps = [](const MethodChange& a, const MethodChange& b) {
            return a.slot != b.slot && a.after == b.before;
        };
        const bool areExchanged = helper.kind == Kind::Exchange && hook.kind == Kind::Exchange &&
                                  helper.partner == hook.slot && helper.isSecond != hook.isSecond;
        if (areExchanged || (keeps(helper, hook) && keeps(hook, helper)))
            return helperSigns(helper, hook) > helperSigns(hook, helper);
        return keeps(helper, hook) && hook.kind != Kind::Exchange && helper.kind != Kind::Exchange;
    }

    /// An exchange is symmetrical, so which method is the helper is judged by these, the weightiest first.
    std::array<bool, 7> helperSigns(const MethodChange& change, const MethodChange& other) {
        const Slot& slot = program_.slot(change.slot);
        const auto found =
            slot.isKnown() ? program_.runtime()->dispatch.find(slot.receiver, slot.selector) : std::nullopt;
        const MethodEntry* entry = found && found->entry ? &*found->entry : nullptr;
        const bool wasCopiedIn =
            entry == nullptr && change.before.is(Value::Kind::Imp) && !program_.imp(change.before).isOutsideInputs();
        const bool isTheInputs = slot.isKnown() ? wasCopiedIn || (entry != nullptr && !entry->image->info().isSystem)
                                                : !program_.implementersOf(slot.selector).empty();
        return {isTheInputs && !program_.isApples(slot.selector),
                llvm::StringRef(slot.selector).contains_insensitive(program_.slot(other.slot).selector),
                isTheInputs,
                entry != nullptr && entry->image == by_.image,
                entry != nullptr && !entry->method.category.empty(),
                change.isSecond,
                &change > &other};
    }

    Hook describe(const MethodChange& change, const MethodChange* helper, Swizzle::When when) {
        const Slot& slot = program_.slot(change.slot);
        Swizzle swizzle{.selector = slot.selector,
                        .replacement = program_.imp(change.after),
                        .by = by_,
                        .when = when,
                        .isConditional = change.isConditional};
        if (slot.receiver) {
            swizzle.className = slot.receiver->cls->name;
            swizzle.side = slot.receiver->side;
        }
        if (change.before.is(Value::Kind::Imp))
            swizzle.replaced = program_.imp(change.before);
        swizzle.operation = change.kind == Kind::Add ? Swizzle::Operation::Add : Swizzle::Operation::Replace;
        if (helper != nullptr) {
            swizzle.operation = Swizzle::Operation::Exchange;
            swizzle.helperSelector = program_.slot(helper->slot).selector;
        }
        return {.swizzle = swizzle,
                .change = change,
                .changed = slot,
                .asked = program_.slot(change.asked),
                .helperSlot = helper != nullptr ? std::optional(helper->slot) : std::nullopt,
                .block = program_.blockOf(change.after)};
    }

    /// Where the class is unknown or the addition may fail, "add it, or else exchange it" takes both ways, and is still
    /// one hook.
    void add(std::vector<Hook>& hooks, Hook hook) const {
        const auto isOtherWay = [&](const MethodChange& earlier) {
            if (!hook.changed.isKnown())
                return earlier.slot == hook.change.slot;
            return earlier.kind == Kind::Add && earlier.isConditional && earlier.hasEffectOf(hook.change);
        };
        for (Hook& earlier : hooks | std::views::reverse | std::views::take(kNeighbours))
            if (isOtherWay(earlier.change)) {
                const Imp replacement =
                    (earlier.swizzle.replacement.kind != Imp::Kind::Unknown ? earlier : hook).swizzle.replacement;
                if (hook.helperSlot)
                    earlier = std::move(hook);
                earlier.swizzle.replacement = replacement;
                return;
            }
        hooks.push_back(std::move(hook));
    }

    Program& program_;
    const Swizzle::Installer& by_;
    std::vector<MethodChange> changes_;
};

} // namespace

std::vector<Hook> hooksOf(Program& program, std::span<const MethodChange> changes, const Swizzle::Installer& by,
                          Swizzle::When when) {
    return HookFinder(program, changes, by).find(when);
}

} // namespace catscan
