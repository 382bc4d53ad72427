#include "support/problem_log.h"

#include "support/format.h"

namespace catscan {

std::string Problem::message() const {
    std::string text = file;
    if (!arch.empty())
        text += fmt::format(" ({})", arch);
    if (!text.empty())
        text += ": ";
    if (!structure.empty()) {
        text += field.empty() ? structure : fmt::format("{}.{}", structure, field);
        text += address ? fmt::format(" at {:#x}: ", *address) : ": ";
    }
    return text + cause;
}

ProblemLog::ProblemLog(std::string file, std::string arch)
    : file_(std::move(file)), arch_(std::move(arch)), capacity_(10) {}

void ProblemLog::add(Problem problem) {
    if (problem.file.empty()) {
        problem.file = file_;
        problem.arch = arch_;
    }
    const std::scoped_lock lock(mutex_);
    problems_.insert(std::move(problem));
    if (problems_.size() > capacity_) {
        problems_.erase(std::prev(problems_.end()));
        overflowed_ = true;
    }
}

void ProblemLog::add(Problem::Kind kind, std::string file, std::string cause) {
    add({.kind = kind, .file = std::move(file), .cause = std::move(cause)});
}

void ProblemLog::add(const Error& error, const std::string& file, const std::string& arch) {
    Problem problem = error.problem();
    if (problem.file.empty()) {
        problem.file = file;
        problem.arch = arch;
    }
    add(std::move(problem));
}

std::vector<Problem> ProblemLog::problems() const {
    const std::scoped_lock lock(mutex_);
    std::vector<Problem> all(problems_.begin(), problems_.end());
    if (overflowed_)
        all.push_back({.file = file_, .arch = arch_, .cause = "has more damage than is listed here"});
    return all;
}

} // namespace catscan
