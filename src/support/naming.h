#pragma once

#include <catscan/error.h>

namespace catscan {

/// Runs `work`, and puts `file` on an error of its that names none.
template <typename Work>
auto naming(const std::string& file, Work work) {
    try {
        return work();
    } catch (const Error& error) {
        throw error.problem().file.empty() ? Error(file, error.what()) : error;
    }
}

} // namespace catscan
