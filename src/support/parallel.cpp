#include "support/parallel.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <thread>

namespace catscan {
namespace {

thread_local bool insideParallelWork = false;

std::size_t threadLimit() {
    static const std::size_t limit = [] {
        // Past eight, the one thread that may write at a time is the bottleneck.
        const char* setting = std::getenv("CATSCAN_THREADS");
        const std::size_t wanted =
            setting != nullptr ? std::strtoul(setting, nullptr, 10) : std::min(std::thread::hardware_concurrency(), 8U);
        return std::clamp<std::size_t>(wanted, 1, 64);
    }();
    return limit;
}

} // namespace

HeadStart::HeadStart(bool isWorthwhile, const std::function<void()>& work) {
    if (!isWorthwhile || insideParallelWork || threadLimit() == 1)
        return;
    thread_.emplace([work] {
        try {
            work();
        } catch (const std::exception&) {
            return;
        }
    });
}

void forEachChunk(std::size_t count, std::size_t grain,
                  const std::function<void(std::size_t, std::size_t, std::size_t)>& work) {
    const std::size_t chunks = (count + grain - 1) / grain;
    const auto run = [&](std::size_t chunk) { work(chunk, chunk * grain, std::min(count, (chunk + 1) * grain)); };
    if (chunks < 2 || insideParallelWork || threadLimit() == 1) {
        for (std::size_t chunk = 0; chunk < chunks; ++chunk)
            run(chunk);
        return;
    }

    std::atomic<std::size_t> next = 0;
    std::mutex mutex;
    std::exception_ptr failure;
    const auto worker = [&] {
        insideParallelWork = true;
        try {
            for (std::size_t chunk = next++; chunk < chunks; chunk = next++)
                run(chunk);
        } catch (...) {
            const std::scoped_lock lock(mutex);
            if (!failure)
                failure = std::current_exception();
            next = chunks;
        }
        insideParallelWork = false;
    };
    std::deque<Thread> helpers;
    for (std::size_t started = 1; started < std::min(chunks, threadLimit()); ++started)
        helpers.emplace_back(worker);
    worker();
    helpers.clear();
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace catscan
