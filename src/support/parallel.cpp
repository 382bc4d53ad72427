#include "support/parallel.h"

#include "support/cores.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>

namespace catscan {

HeadStart::HeadStart(bool isWorthwhile, const std::function<void()>& work) {
    if (!isWorthwhile || cores::limit() == 1)
        return;
    cores::take();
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
    std::atomic<std::size_t> next = 0;
    std::mutex mutex;
    std::exception_ptr failure;
    const auto runNext = [&] {
        const std::size_t chunk = next++;
        try {
            if (chunk < chunks)
                work(chunk, chunk * grain, std::min(count, (chunk + 1) * grain));
        } catch (...) {
            const std::scoped_lock lock(mutex);
            if (!failure)
                failure = std::current_exception();
            next = chunks;
        }
    };

    // A core can come free at any time, so one is looked for before each chunk.
    std::list<Thread> helpers;
    for (std::size_t left = chunks; left > 0; left = chunks - std::min(next.load(), chunks)) {
        while (helpers.size() + 1 < std::min(left, cores::limit()) && cores::tryTake())
            helpers.emplace_back([&] {
                while (next < chunks)
                    runNext();
            });
        runNext();
    }
    helpers.clear();
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace catscan
