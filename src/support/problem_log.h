#pragma once

#include <catscan/error.h>

#include <mutex>
#include <set>
#include <vector>

namespace catscan {

/// Collects problems from several threads, in an order that does not depend on them.
class ProblemLog {
public:
    ProblemLog() = default;
    /// A log for one image, which names it in every problem and keeps only the first few by address.
    ProblemLog(std::string file, std::string arch);

    void add(Problem problem);
    void add(Problem::Kind kind, std::string file, std::string cause);
    /// Adds an error that came from reading `file`.
    void add(const Error& error, const std::string& file, const std::string& arch = {});
    [[nodiscard]] std::vector<Problem> problems() const;

    /// Runs `read`. If it throws, logs why and returns false.
    template <typename Read>
    bool attempt(Read&& read) {
        try {
            read();
            return true;
        } catch (const Error& error) {
            add(error.problem());
            return false;
        }
    }

private:
    std::string file_;
    std::string arch_;
    std::size_t capacity_ = SIZE_MAX;
    mutable std::mutex mutex_;
    std::set<Problem> problems_;
    bool overflowed_ = false;
};

} // namespace catscan
