#pragma once

#include "launch/hooks.h"

namespace catscan {

/// The hooks that code other than the launch can install. The search needs nothing from the Launch, so the two can run
/// side by side.
class LaterHooks {
public:
    explicit LaterHooks(const Runtime& runtime);
    ~LaterHooks();

    /// Those that are not among the launch's.
    [[nodiscard]] std::vector<Hook> apartFrom(std::span<const Hook> ofLaunch) const;
    /// What was not searched, as a sentence.
    [[nodiscard]] std::optional<std::string> gap() const;

private:
    class Search;

    std::unique_ptr<Search> search_; ///< The hooks point into it.
    std::vector<Hook> hooks_;
};

} // namespace catscan
