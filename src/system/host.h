// `--system host`: the shared cache that a program would run on, on this Mac.
#pragma once

#include <catscan/os.h>

namespace catscan {

inline constexpr std::string_view kHost = "host";

struct Host {
    /// This machine's own folders.
    static Host current();

    /// The main file of the Mac's own cache or, for a simulator build, of the newest runtime of that platform.
    /// Throws if there is none.
    [[nodiscard]] std::string cacheFor(const Target& target, std::string_view arch) const;

    std::string root;
    std::string home;
};

} // namespace catscan
