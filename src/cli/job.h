#pragma once

#include "cli/arguments.h"
#include "cli/output_file.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "report/report.h"

#include <deque>

namespace catscan {

void printProblem(const Console& console, const Problem& problem);

/// One run of a command: its inputs, its output, and its problems.
class Job {
public:
    Job(Arguments parsed, const Console& console);

    /// Opens inputs, whose problems become this job's.
    Inputs& open(const std::vector<std::string>& paths, Options options);
    Inputs& open() { return open(arguments.inputs, arguments.options); }
    /// Holds a large result until the job ends. The program exits before then, which saves freeing it.
    template <typename T>
    T& keep(T value) {
        const auto kept = std::make_shared<T>(std::move(value));
        kept_.push_back(kept);
        return *kept;
    }
    void add(Problem problem) { problems_.push_back(std::move(problem)); }
    [[nodiscard]] std::vector<Problem> problems() const;
    [[nodiscard]] bool isWhole() const { return !hasUnreadable(problems()); }

    [[nodiscard]] bool isFormat(std::string_view name) const { return arguments.format == name; }
    [[nodiscard]] Report report();
    /// The document's members go between these.
    template <typename Write>
    void writeJson(Write write) {
        Json json(out_);
        beginDocument(json);
        write(json);
        endDocument(json, problems());
    }
    /// Writes to the output at once, past the report's buffer.
    void write(std::string_view bytes);
    /// For the standard output, once the `-o` file has its name.
    void printOnceWritten(std::string receipt) { receipt_ = std::move(receipt); }
    void refuseToOverwriteInputs(const std::string& path) const;

    /// Keeps an existing `-o` file as it is, for a result that must not take its place.
    void keepOldOutput() { keepOldOutput_ = true; }
    /// Ends the output, prints the problems, and returns the exit code: `code`, unless something was unreadable.
    int finish(int code);
    /// Ends a job that threw.
    int fail(const Problem& problem);

    Arguments arguments;

private:
    void print(std::string_view bytes);
    int printProblems(int code);

    const Console& console_;
    std::optional<ProgressLine> progress_;
    std::optional<OutputFile> file_;
    Output out_;
    std::string receipt_;
    bool wroteAny_ = false;
    bool keepOldOutput_ = false;
    std::deque<Inputs> inputs_;
    std::vector<Problem> problems_;
    std::vector<std::shared_ptr<void>> kept_;
};

/// Runs the job's command, and returns its exit code if all was readable.
int runCommand(Job& job);

} // namespace catscan
