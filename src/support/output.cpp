#include "support/output.h"

#include "support/parallel.h"

#include <algorithm>
#include <charconv>
#include <condition_variable>
#include <map>
#include <mutex>

namespace catscan {
namespace {

constexpr std::size_t kItemsPerChunk = 64;
constexpr std::size_t kFlushBytes = std::size_t{32} * 1024;
/// How far formatting may run ahead of a slow reader, or of one long chunk.
constexpr std::size_t kChunksAhead = 16;

} // namespace

void Buffer::grow(std::size_t count) {
    capacity_ = std::max({capacity_ * 2, size_ + count, std::size_t{256}});
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::copy_n(data_.get(), size_, larger.get());
    data_ = std::move(larger);
}

void Buffer::appendDecimal(std::uint64_t number) {
    char* start = extend(20);
    size_ = static_cast<std::size_t>(std::to_chars(start, start + 20, number).ptr - data_.get());
}

void Buffer::appendHex(std::uint64_t number) {
    append("0x");
    char* start = extend(16);
    size_ = static_cast<std::size_t>(std::to_chars(start, start + 16, number, 16).ptr - data_.get());
}

void Output::flush() {
    if (size() != 0)
        sink_(view());
    clear();
}

/// Whichever thread finishes the chunk that is due writes it, and any that are waiting behind it.
void Output::writeEach(std::size_t count, const std::function<void(std::size_t, Buffer&)>& write) {
    if (count <= kItemsPerChunk) {
        for (std::size_t index = 0; index < count; ++index) {
            write(index, *this);
            if (size() >= kFlushBytes)
                flush();
        }
        return;
    }
    std::mutex mutex;
    std::condition_variable advanced;
    std::map<std::size_t, Buffer> waiting;
    std::vector<Buffer> spare;
    std::size_t due = 0;
    bool failed = false;
    forEachChunk(count, kItemsPerChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
        std::unique_lock lock(mutex);
        advanced.wait(lock, [&] { return chunk < due + kChunksAhead || failed; });
        try {
            Buffer buffer;
            if (!spare.empty()) {
                buffer = std::move(spare.back());
                spare.pop_back();
            }
            lock.unlock();
            for (std::size_t index = begin; index < end; ++index)
                write(index, buffer);
            lock.lock();
            waiting.emplace(chunk, std::move(buffer));
            for (auto next = waiting.extract(due); next && !failed; next = waiting.extract(++due)) {
                lock.unlock();
                if (size() + next.mapped().size() < kFlushBytes) {
                    append(next.mapped().view());
                } else {
                    flush();
                    sink_(next.mapped().view());
                }
                next.mapped().clear();
                lock.lock();
                spare.push_back(std::move(next.mapped()));
            }
        } catch (...) {
            if (!lock)
                lock.lock();
            failed = true;
            advanced.notify_all();
            throw;
        }
        advanced.notify_all();
    });
}

} // namespace catscan
