#include "support/cores.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <thread>

namespace catscan::cores {
namespace {

/// The caller's own thread has the first.
std::atomic<std::ptrdiff_t> taken = 1;

} // namespace

std::size_t limit() {
    static const std::size_t most = [] {
        // Past eight, the one thread that may write at a time is the bottleneck.
        const char* setting = std::getenv("CATSCAN_THREADS");
        const std::size_t wanted =
            setting != nullptr ? std::strtoul(setting, nullptr, 10) : std::min(std::thread::hardware_concurrency(), 8U);
        return std::clamp<std::size_t>(wanted, 1, 64);
    }();
    return most;
}

bool isAnyFree() {
    return limit() > 1 && taken < static_cast<std::ptrdiff_t>(limit());
}

bool tryTake() {
    // Two threads may take the last one, which only crowds it.
    const bool isFree = isAnyFree();
    if (isFree)
        take();
    return isFree;
}

void take() {
    ++taken;
}

void release() {
    --taken;
}

} // namespace catscan::cores
