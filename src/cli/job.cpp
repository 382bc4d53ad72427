#include "cli/job.h"

#include "cli/command.h"
#include "report/text.h"
#include "support/format.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

namespace catscan {
namespace {

constexpr int kFailure = 2;

bool wantsColour(bool isTerminal) {
    const char* refusal = std::getenv("NO_COLOR");
    const char* terminal = std::getenv("TERM");
    return isTerminal && (refusal == nullptr || *refusal == '\0') &&
           (terminal == nullptr || std::string_view(terminal) != "dumb");
}

} // namespace

void printProblem(const Console& console, const Problem& problem) {
    Buffer line;
    Text text(line, wantsColour(console.errIsTerminal));
    text << "catscan: ";
    if (problem.kind == Problem::Kind::Unreadable)
        text << Style::Bad << "error";
    else
        text << Style::Warning << (problem.kind == Problem::Kind::Warning ? "warning" : "note");
    (text << Style::Plain << ": " << problem.message()).endLine();
    console.err(line.view());
}

Job::Job(Arguments parsed, const Console& console)
    : arguments(std::move(parsed)), console_(console), out_([this](std::string_view bytes) { write(bytes); }) {
    if (arguments.output == "-")
        arguments.output.clear();
    if (console.errIsTerminal) {
        progress_.emplace(console.err);
        arguments.options.progress = [line = &*progress_](std::string_view stage) { line->update(stage); };
    }
}

Inputs& Job::open(const std::vector<std::string>& paths, Options options) {
    Inputs& opened = inputs_.emplace_back(paths, std::move(options));
    if (progress_)
        progress_->update("analysing");
    return opened;
}

void Job::forEachProduct(const std::function<void(Inputs&)>& visit) {
    const std::vector<Product> products = keepsProductsTogether_
                                              ? std::vector{Product{arguments.inputs, arguments.options}}
                                              : separateProducts(arguments.inputs, arguments.options);
    hasSeveralProducts_ = products.size() > 1;
    for (const Product& product : products) {
        const std::size_t first = inputs_.size();
        visit(open(product.paths, product.options));
        for (; hasSeveralProducts_ && inputs_.size() > first; inputs_.pop_back()) {
            llvm::append_range(problems_, inputs_.back().problems());
            llvm::append_range(closedFiles_, inputs_.back().openedFiles());
            anyClosedImage_ |= !inputs_.back().images().empty();
        }
    }
}

void Job::forEachProcess(const std::function<void(const Process&)>& visit) {
    forEachProduct([&](Inputs& inputs) {
        for (const auto& process : inputs.processes())
            visit(*process);
    });
}

void Job::writeJsonOfEachProcess(const std::function<void(Json&, const Process&)>& write) {
    writeJson([&](Json& json) {
        json.key("processes").beginArray();
        forEachProcess([&](const Process& process) {
            writeProcessJson(json.line().beginObject(), process);
            write(json, process);
            json.endObject();
        });
        json.endArray();
    });
}

void Job::writeTextOfEachProcess(const std::function<void(const Process&)>& write) {
    bool isFirst = true;
    forEachProcess([&](const Process& process) {
        if (!std::exchange(isFirst, false))
            out_.append('\n');
        write(process);
    });
}

void Job::printReceipt(const std::string& text, const std::function<void(Json&)>& addMembers) {
    Buffer buffer;
    if (isFormat("json")) {
        Json json(buffer);
        beginDocument(json);
        json.key("output").string(arguments.output);
        if (addMembers)
            addMembers(json);
        endDocument(json, problems());
    } else if (!text.empty()) {
        (Text(buffer, false) << text).endLine();
    }
    receipt_ = buffer.view();
}

std::vector<Problem> Job::problems() const {
    std::vector<Problem> all = problems_;
    for (const Inputs& inputs : inputs_)
        std::ranges::move(inputs.problems(), std::back_inserter(all));
    std::sort(all.begin(), all.end());
    // `diff` offers each dSYM to both builds, and it is unused only if neither takes it.
    const auto isFromOneSide = [&, sorted = all](const Problem& problem) {
        return problem.kind == Problem::Kind::Warning &&
               std::ranges::count(arguments.options.dsyms, problem.file) != 0 &&
               std::ranges::count(sorted, problem) == 1;
    };
    if (arguments.command->name == std::string_view("diff") && inputs_.size() == 2)
        std::erase_if(all, isFromOneSide);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
}

Report Job::report() {
    return {out_, arguments.check.filter, arguments.output.empty() && wantsColour(console_.outIsTerminal),
            arguments.allClasses, arguments.verbose};
}

void Job::refuseToOverwriteInputs(const std::string& path) const {
    if (path.empty())
        return;
    const Options& options = arguments.options;
    std::vector<std::string> paths = closedFiles_;
    if (&path != &arguments.writeBaseline)
        paths.insert(paths.end(), {arguments.baseline, arguments.writeBaseline});
    for (const auto* more : {&arguments.inputs, &arguments.systems, &arguments.linkedFrom, &options.dlopen,
                             &options.dsyms, &options.linkMaps, &options.searchPaths})
        paths.insert(paths.end(), more->begin(), more->end());
    for (const Inputs& inputs : inputs_)
        std::ranges::move(inputs.openedFiles(), std::back_inserter(paths));
    refuseToOverwrite(path, paths);
}

void Job::print(std::string_view bytes) {
    if (progress_ && console_.outIsTerminal)
        progress_->stop();
    wroteAny_ = true;
    console_.out(bytes);
}

void Job::write(std::string_view bytes) {
    if (arguments.output.empty()) {
        print(bytes);
        return;
    }
    if (!file_)
        file_.emplace(arguments.output);
    file_->write(bytes);
}

int Job::finish(int code) {
    out_.flush();
    if (!arguments.output.empty()) {
        if (!file_)
            file_.emplace(arguments.output);
        refuseToOverwriteInputs(arguments.output);
        const bool readNothing = (hasSeveralProducts_ || !inputs_.empty()) && !anyClosedImage_ &&
                                 std::ranges::all_of(inputs_, [](Inputs& inputs) { return inputs.images().empty(); });
        if (file_->replacesAFile() && (keepOldOutput_ || (readNothing && !isWhole())))
            warn(arguments.output, "is left as it was, because the inputs could not be read");
        else
            file_->commit();
        print(receipt_);
    }
    return printProblems(code);
}

int Job::fail(const Problem& problem) {
    add(problem);
    problems_.back().kind = Problem::Kind::Unreadable;
    if (isFormat("json") && arguments.output.empty() && !wroteAny_) {
        out_.clear();
        writeJson([](Json&) {});
        try {
            out_.flush();
        } catch (const Error& error) {
            add(error.problem());
        }
    }
    return printProblems(kFailure);
}

int Job::printProblems(int code) {
    file_.reset();
    if (progress_)
        progress_->stop();
    const std::vector<Problem> all = problems();
    // A library that several images or slices lack is noted once.
    std::set<std::string> noted;
    for (const Problem& problem : all)
        if (problem.kind != Problem::Kind::NotFound || noted.insert(problem.cause).second)
            printProblem(console_, problem);
    if (hasUnreadable(all))
        code = kFailure;
    if (console_.finished)
        console_.finished(code);
    return code;
}

int run(std::vector<std::string> words, const Console& console) {
    std::optional<Job> job;
    Problem problem;
    try {
        Arguments arguments = parseArguments(std::move(words));
        if (arguments.reply) {
            console.out(*arguments.reply);
            return 0;
        }
        job.emplace(std::move(arguments), console);
        job->refuseToOverwriteInputs(job->arguments.output);
        return job->finish(job->arguments.command->run(*job));
    } catch (const Error& error) {
        problem = error.problem();
    } catch (const std::bad_alloc&) {
        problem = {.file = job ? joined(job->arguments.inputs) : "",
                   .cause = "there is not enough memory to analyse it"};
    }
    if (job)
        return job->fail(problem);
    printProblem(console, problem);
    return kFailure;
}

} // namespace catscan
