#include "support/files.h"

#include "support/format.h"

#include <array>
#include <fstream>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

namespace catscan::test {

Path testdata(const Path& relative) {
    return Path(CATSCAN_SOURCE_DIR) / "testdata" / relative;
}

std::string readFile(const Path& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file)
        throw std::runtime_error("cannot read " + path.string());
    std::ostringstream contents;
    contents << file.rdbuf();
    return contents.str();
}

Path writeFile(const Path& path, std::string_view contents) {
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary).write(contents.data(), static_cast<std::streamsize>(contents.size()));
    return path;
}

CommandResult tryShell(const std::string& command) {
    FILE* pipe = popen(fmt::format("{{ {}\n}} 2>&1", command).c_str(), "r");
    if (pipe == nullptr)
        throw std::runtime_error("cannot run " + command);
    std::string output;
    std::array<char, 4096> block{};
    while (const std::size_t size = std::fread(block.data(), 1, block.size(), pipe))
        output.append(block.data(), size);
    const int status = pclose(pipe);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, output};
}

std::string shell(const std::string& command) {
    CommandResult result = tryShell(command);
    if (result.code != 0)
        throw std::runtime_error(fmt::format("failed with {}: {}\n{}", result.code, command, result.output));
    return std::move(result.output);
}

std::string forShell(const Path& path) {
    return shellQuoted(path.native());
}

TemporaryFolder::TemporaryFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "catscan-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr)
        throw std::runtime_error("cannot make a temporary folder");
    path_ = std::filesystem::canonical(pattern);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

} // namespace catscan::test
