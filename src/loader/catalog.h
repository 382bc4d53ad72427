#pragma once

#include "loader/graph_builder.h"

#include <catscan/inputs.h>

namespace catscan {

/// The files of code in the inputs, and the slices of them that were asked for.
class Catalog {
public:
    Catalog(const std::vector<std::string>& paths, Options options);

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const std::vector<FoundFile>& files() const { return files_; }
    /// The images named by `--dlopen`.
    [[nodiscard]] const std::vector<FoundFile>& opened() const { return opened_; }
    [[nodiscard]] LibrarySources& sources() { return sources_; }

    std::vector<const SliceBytes*> chosenSlices(const FoundFile& file);
    std::vector<ImagePtr> images();

    [[nodiscard]] std::vector<Problem> problems() const;
    [[nodiscard]] std::vector<std::string> openedFiles() const;

private:
    [[nodiscard]] std::vector<const SliceBytes*> choose(const std::vector<SliceBytes>& slices) const;
    std::vector<FoundFile> scan(Node& input);
    void addOpened(const std::string& path);
    void addDebugFiles();
    void checkInput(const std::string& path, std::span<const FoundFile> files);

    Options options_;
    std::shared_ptr<ProblemLog> log_ = std::make_shared<ProblemLog>();
    std::shared_ptr<FileTree> tree_ = std::make_shared<FileTree>();
    std::shared_ptr<DebugFiles> debugFiles_ = std::make_shared<DebugFiles>(tree_, log_);
    ImageStore store_{log_, debugFiles_};
    std::unique_ptr<SystemRoot> system_;
    LibrarySources sources_{*tree_, store_, *log_, options_};
    XCFrameworkChoice choice_;
    std::vector<FoundFile> files_;
    std::vector<FoundFile> opened_;
    std::vector<std::string> inputFiles_;
};

/// Decides which images start a process, and builds each.
std::vector<ImageGraph> planProcesses(Catalog& catalog);

} // namespace catscan
