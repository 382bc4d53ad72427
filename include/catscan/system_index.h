#pragma once

#include <catscan/error.h>

#include <functional>
#include <string_view>
#include <vector>

namespace catscan {

struct SystemIndexFile {
    std::string bytes; ///< To be saved, and given to Options::system.
    std::size_t images = 0;
    std::size_t classes = 0;
    std::size_t categories = 0;
    std::vector<Problem> problems;
};

/// Indexes a system root or a dyld shared cache: every slice, or those that `arch` can load if it is not empty.
/// Throws if the root cannot be opened or holds no library.
SystemIndexFile indexSystem(const std::string& root, std::string_view arch = {},
                            const std::function<void(std::string_view)>& progress = {});

} // namespace catscan
