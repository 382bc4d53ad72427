#include "support/files.h"

#include "support/format.h"

#include <array>
#include <fcntl.h>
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

std::string onTerminal(const std::string& command) {
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (terminal < 0 || grantpt(terminal) != 0 || unlockpt(terminal) != 0)
        throw std::runtime_error("cannot open a terminal");
    // The test holds the device open and marks the end itself, since systems differ in what closing it does.
    const std::string device = ptsname(terminal);
    const int held = open(device.c_str(), O_RDWR | O_NOCTTY);
    constexpr std::string_view kEnd = "(the end)";
    FILE* child = popen(fmt::format("{{ {}\nprintf '{}'; }} </dev/null >{} 2>&1", command, kEnd, device).c_str(), "r");
    std::string output;
    for (char letter = 0; child != nullptr && !output.ends_with(kEnd) && read(terminal, &letter, 1) == 1;)
        output += letter;
    if (child != nullptr)
        pclose(child);
    close(held);
    close(terminal);
    return output;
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
