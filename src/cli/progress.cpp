#include "cli/progress.h"

#include "report/text.h"

namespace catscan {

ProgressLine::ProgressLine(std::function<void(std::string_view)> terminal)
    : terminal_(std::move(terminal)), thread_([this] { run(); }) {}

ProgressLine::~ProgressLine() {
    stop();
}

void ProgressLine::update(std::string_view stage) {
    const std::scoped_lock lock(mutex_);
    stage_ = stage.substr(0, 60); // A line that wraps cannot be erased.
}

void ProgressLine::stop() {
    std::unique_lock lock(mutex_);
    if (std::exchange(stopped_, true))
        return;
    lock.unlock();
    stopping_.notify_one();
    thread_.join();
}

void ProgressLine::run() {
    using namespace std::chrono_literals;
    std::unique_lock lock(mutex_);
    std::size_t tenths = 10;
    for (auto wait = 1000ms; !stopping_.wait_for(lock, wait, [&] { return stopped_; }); wait = 100ms, ++tenths) {
        Buffer line;
        Text(line, false) << "\r\x1b[K" << tenths / 10 << " s  " << stage_;
        terminal_(line.view());
    }
    if (tenths > 10)
        terminal_("\r\x1b[K");
}

} // namespace catscan
