#pragma once

#include "cli/arguments.h"
#include "cli/output_file.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "report/report.h"
#include "support/naming.h"

#include <deque>

namespace catscan {

void printProblem(const Console& console, const Problem& problem);

/// One run of a command: its inputs, its output, and its problems.
class Job {
public:
    Job(Arguments parsed, const Console& console);

    /// Opens inputs, whose problems become this job's.
    Inputs& open(const std::vector<std::string>& paths, Options options);
    /// Opens the job's own inputs. Those that are separate products are opened one at a time, and closed after `visit`.
    void forEachProduct(const std::function<void(Inputs&)>& visit);
    void forEachProcess(const std::function<void(const Process&)>& visit);
    [[nodiscard]] bool hasSeveralProducts() const { return hasSeveralProducts_; }
    void keepProductsTogether() { keepsProductsTogether_ = true; }
    /// Holds a large result until the job ends. The program exits before then, which saves freeing it.
    template <typename T>
    T& keep(T value) {
        const auto kept = std::make_shared<T>(std::move(value));
        kept_.push_back(kept);
        return *kept;
    }
    void add(Problem problem) { problems_.push_back(std::move(problem)); }
    void warn(std::string file, std::string cause) {
        add({.kind = Problem::Kind::Warning, .file = std::move(file), .cause = std::move(cause)});
    }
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
    /// A document of `processes`, to each of which `write` adds members.
    void writeJsonOfEachProcess(const std::function<void(Json&, const Process&)>& write);
    /// With a blank line between them.
    void writeTextOfEachProcess(const std::function<void(const Process&)>& write);

    /// Writes to the output at once, past the report's buffer.
    void write(std::string_view bytes);
    /// For the commands whose `-o` file has a format of its own, `--format` is that of a receipt. It goes to the
    /// standard output once the file has its name.
    void printReceipt(const std::string& text = {}, const std::function<void(Json&)>& addMembers = {});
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
    bool hasSeveralProducts_ = false;
    bool keepsProductsTogether_ = false;
    bool anyClosedImage_ = false;
    std::vector<std::string> closedFiles_;
    std::deque<Inputs> inputs_;
    std::vector<Problem> problems_;
    std::vector<std::shared_ptr<void>> kept_;
};

} // namespace catscan
