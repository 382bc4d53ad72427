#pragma once

#include <functional>
#include <pthread.h>

namespace catscan {

/// A thread that is joined when it is destroyed. std::thread cannot be told its stack size or where to start.
class Thread {
public:
    /// The caller has taken a core for it, which it releases. `work` must not throw. It is not run if the system
    /// refuses another thread.
    explicit Thread(std::function<void()> work);
    ~Thread();
    Thread(const Thread&) = delete;
    Thread& operator=(const Thread&) = delete;

private:
    static void* run(void* self);

    std::function<void()> work_;
    pthread_t handle_{};
    bool isStarted_ = false;
};

} // namespace catscan
