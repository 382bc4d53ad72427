#pragma once

#include "launch/hooks.h"
#include "launch/memory.h"

#include <deque>
#include <mutex>
#include <set>

namespace catscan {

/// What running one function with unknown arguments showed.
struct Run {
    CodeAddress function;
    std::vector<Hook> hooks;
    bool changesMethods = false;
    std::set<CodeAddress> leads;              ///< Those that it called, itself included.
    llvm::DenseSet<CodeAddress> otherCallees; ///< Whether or not it entered them.
    std::uint64_t steps = 0;
    bool isExhausted = false;
};

/// Runs functions that nothing is known to call, on any number of threads. The hooks point into it.
class HookRunner {
public:
    explicit HookRunner(const Runtime& runtime) : runtime_(runtime) {}

    /// It enters each of the `leads` that it meets, and small helpers.
    Run run(CodeAddress function, const std::set<CodeAddress>& leads, std::uint64_t steps);

private:
    /// What one thread needs. No run leaves anything in it that changes the hooks that another finds.
    struct Workspace {
        explicit Workspace(const Runtime& runtime);

        Program program;
        Memory memory;
    };

    void markHooksOnSelf(Program& program, Run& run) const;

    const Runtime& runtime_;
    Lazy<llvm::DenseSet<const RuntimeClass*>> superclasses_;
    std::mutex mutex_;
    std::deque<Workspace> workspaces_;
    llvm::SmallVector<Workspace*> idle_;
};

} // namespace catscan
