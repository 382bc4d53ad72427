#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace catscan {

/// A line on the terminal that says what is being done, once the work has taken a second.
class ProgressLine {
public:
    explicit ProgressLine(std::function<void(std::string_view)> terminal);
    ~ProgressLine();

    void update(std::string_view stage);
    /// Erases the line for good, before other output goes to the same terminal.
    void stop();

private:
    void run();

    std::function<void(std::string_view)> terminal_;
    std::mutex mutex_;
    std::condition_variable stopping_;
    std::string stage_ = "scanning";
    bool stopped_ = false;
    std::thread thread_;
};

} // namespace catscan
