#pragma once

#include <filesystem>
#include <string>

namespace catscan::test {

using Path = std::filesystem::path;

/// A path under testdata/.
Path testdata(const Path& relative);

std::string readFile(const Path& path);
/// Makes the folders too.
Path writeFile(const Path& path, std::string_view contents);

struct CommandResult {
    int code;
    std::string output;
};

/// Runs a shell command, and returns its standard output and error together.
CommandResult tryShell(const std::string& command);
/// What a command writes when its output is a terminal.
std::string onTerminal(const std::string& command);
/// The same, but throws if the command fails.
std::string shell(const std::string& command);
std::string forShell(const Path& path);

/// A folder that is removed with this object.
class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    Path operator/(const Path& relative) const { return path_ / relative; }
    [[nodiscard]] const Path& path() const { return path_; }

private:
    Path path_;
};

} // namespace catscan::test
