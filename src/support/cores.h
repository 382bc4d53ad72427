// Counts the cores that no thread is using, so that work can be split at any depth without crowding them.
#pragma once

#include <cstddef>

namespace catscan::cores {

/// `CATSCAN_THREADS`, or else the machine's.
std::size_t limit();
bool isAnyFree();

/// Takes one if it is free.
bool tryTake();
/// Takes one even if that leaves a debt.
void take();
void release();

/// Lets others have this thread's core while it waits.
struct Loan {
    Loan() { release(); }
    ~Loan() { take(); }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
};

} // namespace catscan::cores
