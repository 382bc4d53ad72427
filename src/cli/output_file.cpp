#include "cli/output_file.h"

#include "input/archive.h"
#include "input/file_contents.h"
#include "input/slices.h"

#include <algorithm>
#include <atomic>
#include <climits>
#include <fcntl.h>
#include <filesystem>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace catscan {
namespace {

namespace fs = std::filesystem;

/// A run writes one file at a time.
std::atomic<const char*> unfinishedPath = nullptr;

[[noreturn]] void failToWrite(const std::string& what) {
    throw Error(what, "cannot be written: " + std::generic_category().message(errno));
}

} // namespace

void writeAll(int descriptor, std::string_view bytes, const std::string& what) {
    while (!bytes.empty()) {
        // macOS refuses a larger write.
        const ssize_t written = ::write(descriptor, bytes.data(), std::min<std::size_t>(bytes.size(), INT_MAX));
        if (written >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno == EPIPE) {
            return;
        } else if (errno == EAGAIN) { // Node.js hands its children pipes that do not block.
            pollfd ready{descriptor, POLLOUT, 0};
            poll(&ready, 1, -1);
        } else if (errno != EINTR) {
            failToWrite(what);
        }
    }
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
    struct stat old{};
    const bool exists = stat(path_.c_str(), &old) == 0;
    if (exists && (!S_ISREG(old.st_mode) || path_.starts_with("/dev/std") || path_.starts_with("/dev/fd/") ||
                   path_.starts_with("/proc/"))) {
        descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    } else {
        std::error_code ignored;
        replaces_ = exists;
        target_ = exists ? fs::canonical(path_, ignored).native() : path_;
        temporary_ = fs::path(target_).replace_filename(".catscan-XXXXXX");
        const mode_t mask = umask(0);
        umask(mask);
        descriptor_ = mkstemp(temporary_.data());
        if (descriptor_ >= 0) {
            unfinishedPath = temporary_.c_str();
            fchmod(descriptor_, exists ? old.st_mode & 0777 : 0666 & ~mask);
        }
    }
    if (descriptor_ < 0)
        failToWrite(path_);
}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0)
        close(descriptor_);
    if (!temporary_.empty())
        removeUnfinished();
}

void OutputFile::removeUnfinished() {
    if (const char* path = unfinishedPath.exchange(nullptr))
        unlink(path);
}

void OutputFile::commit() {
    if (close(std::exchange(descriptor_, -1)) != 0 ||
        (!temporary_.empty() && rename(temporary_.c_str(), target_.c_str()) != 0))
        failToWrite(path_);
    unfinishedPath = nullptr;
    temporary_.clear();
}

void refuseToOverwrite(const std::string& output, const std::vector<std::string>& inputs) {
    std::error_code ignored;
    if (output.empty() || !fs::is_regular_file(output, ignored))
        return;
    const std::string real = fs::canonical(output, ignored);
    const auto isPartOf = [&](const std::string& input) {
        if (fs::equivalent(input, output, ignored))
            return true;
        if (!fs::is_directory(input, ignored) || !real.starts_with((fs::canonical(input, ignored) / "").native()))
            return false;
        // A folder can rightly hold catscan's earlier output beside what is read from it.
        const FileContents contents = mapFile(real);
        return real.ends_with(".plist") || mayHoldCode(contents.bytes.view()) || isZip(contents.bytes.view()) ||
               isGzip(contents.bytes.view());
    };
    // A sub-cache is named after its main file, which may be anywhere under an input, or found by `host`.
    if (std::ranges::any_of(inputs, isPartOf) || isSharedCache(mapFile(real).bytes.view()))
        throw Error(output, "is one of the inputs, and catscan will not overwrite it");
}

} // namespace catscan
