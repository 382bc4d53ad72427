#pragma once

#include <catscan/process.h>

#include <map>

namespace catscan {

/// What the replay knows of a method that its image does not: what shadows it, and what hooks it.
class MethodRemarks {
public:
    void add(const Process& process);
    [[nodiscard]] std::vector<std::string> on(const Implementation& owner, Side side, const Method& method) const;

private:
    std::map<std::tuple<const Implementation*, std::uint64_t, std::string_view>, std::string>
        winners_; ///< By the loser.
    std::multimap<std::tuple<std::string_view, Side, std::string_view>, std::string> hooks_;
};

} // namespace catscan
