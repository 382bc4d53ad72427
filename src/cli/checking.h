// What `check`, the overview and `report` share.
#pragma once

#include "cli/job.h"

namespace catscan {

/// A mistyped filter would otherwise pass a gate without a word.
class IdleFilters {
public:
    explicit IdleFilters(const Filter& filter) : filter_(filter) {}

    void look(const Process& process);
    void warn(Job& job) const;

private:
    const Filter& filter_;
    bool anyClass_ = false;
    bool anyImage_ = false;
};

/// Checks the job's inputs, and applies or writes its baseline. `onProcess` sees each process while it is open.
Checked runCheck(Job& job, const std::function<void(const Process&)>& onProcess);

/// Does that, and writes the JSON.
Checked runCheckAsJson(Job& job);

} // namespace catscan
