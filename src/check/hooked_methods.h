#pragma once

#include "launch/launch.h"

#include <ranges>

namespace catscan {

/// The hooks on each method whose class and selector are known, in the order installed.
inline std::vector<std::vector<const Hook*>> hookedMethodsOf(const Process& process) {
    std::map<std::tuple<std::string_view, Side, std::string_view>, std::vector<const Hook*>> byMethod;
    for (const Hook& hook : process.hooks())
        if (const Swizzle& swizzle = hook.swizzle;
            swizzle.side && !swizzle.selector.empty() && !swizzle.className.starts_with('<'))
            byMethod[{swizzle.className, *swizzle.side, swizzle.selector}].push_back(&hook);
    const auto all = byMethod | std::views::values;
    return {all.begin(), all.end()};
}

/// Whether the second exchanges back what the first exchanged.
inline bool undoes(const Hook& second, const Hook& first) {
    return second.swizzle.when == Swizzle::When::Launch && first.helperSlot && second.helperSlot == first.helperSlot &&
           second.change.after == first.change.before;
}

} // namespace catscan
