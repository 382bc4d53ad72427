#pragma once

#include "support/thread.h"

#include <cstddef>
#include <functional>
#include <iterator>
#include <optional>
#include <vector>

namespace catscan {

/// Calls `work(chunk, begin, end)` for consecutive runs of `grain` indexes below `count`, on every free core, starting
/// them in order. The first exception is rethrown.
void forEachChunk(std::size_t count, std::size_t grain,
                  const std::function<void(std::size_t chunk, std::size_t begin, std::size_t end)>& work);

/// Runs `work` on another thread until this object is destroyed, unless there may be only one. It is for getting a Lazy
/// value ready early, so its failure is ignored: whoever needs the value meets the same one.
class HeadStart {
public:
    HeadStart(bool isWorthwhile, const std::function<void()>& work);

private:
    std::optional<Thread> thread_;
};

/// A grain for items of very uneven size, such as images: one at a time, unless they are many.
inline std::size_t grainFor(std::size_t count) {
    constexpr std::size_t kChunks = 16;
    return count / kChunks + 1;
}

template <typename Work>
void parallelFor(std::size_t count, std::size_t grain, Work&& work) {
    const auto run = [&](std::size_t, std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index)
            work(index);
    };
    if (count <= grain)
        run(0, 0, count);
    else
        forEachChunk(count, grain, run);
}

/// Calls `work(index, results)`, which appends to `results`, and returns all of them in the order of their indexes.
template <typename T, typename Work>
std::vector<T> parallelCollect(std::size_t count, std::size_t grain, Work&& work) {
    std::vector<std::vector<T>> chunks((count + grain - 1) / grain);
    forEachChunk(count, grain, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index)
            work(index, chunks[chunk]);
    });
    std::size_t total = 0;
    for (const auto& chunk : chunks)
        total += chunk.size();
    std::vector<T> all;
    all.reserve(total);
    for (auto& chunk : chunks) {
        std::move(chunk.begin(), chunk.end(), std::back_inserter(all));
        chunk = std::vector<T>();
    }
    return all;
}

} // namespace catscan
