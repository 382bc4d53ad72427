#pragma once

#include <functional>
#include <string>
#include <vector>

namespace catscan {

/// Where a run's output goes.
struct Console {
    std::function<void(std::string_view)> out;
    std::function<void(std::string_view)> err; ///< Must not throw.
    bool outIsTerminal = false;
    bool errIsTerminal = false;
    /// Called with the exit code once all is written. A program can exit there, and skip freeing what was read.
    std::function<void(int)> finished;
};

/// Runs one command line, without the program's name, and returns the exit code.
int run(std::vector<std::string> words, const Console& console);

} // namespace catscan
