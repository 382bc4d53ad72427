#include "support/thread.h"

#include "support/cores.h"

#include <sched.h>

namespace catscan {
namespace {

/// The limits on nesting assume a main thread's stack. macOS gives any other a sixteenth of that.
constexpr std::size_t kStackBytes = std::size_t{8} << 20;

#ifdef __GLIBC__
/// Those that the process may use.
const cpu_set_t& allowedCores() {
    static const cpu_set_t cores = [] {
        cpu_set_t set{};
        sched_getaffinity(0, sizeof set, &set);
        return set;
    }();
    return cores;
}

/// In a virtual machine, Linux queues a new thread behind its maker for milliseconds, though another core is idle.
void startOnAnotherCore(pthread_attr_t& attributes) {
    cpu_set_t others = allowedCores();
    CPU_CLR(sched_getcpu(), &others);
    if (CPU_COUNT(&others) > 0)
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
}

void allowEveryCore() {
    sched_setaffinity(0, sizeof(cpu_set_t), &allowedCores());
}
#else
void startOnAnotherCore(pthread_attr_t& /*attributes*/) {}
void allowEveryCore() {}
#endif

} // namespace

Thread::Thread(std::function<void()> work) : work_(std::move(work)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    startOnAnotherCore(attributes);
    isStarted_ = pthread_create(&handle_, &attributes, run, this) == 0;
    pthread_attr_destroy(&attributes);
    if (!isStarted_)
        cores::release();
}

Thread::~Thread() {
    if (!isStarted_)
        return;
    const cores::Loan loan;
    pthread_join(handle_, nullptr);
}

void* Thread::run(void* self) {
    allowEveryCore();
    static_cast<Thread*>(self)->work_();
    cores::release();
    return nullptr;
}

} // namespace catscan
