#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace catscan {

/// Writes all of it. A reader that has gone away is not an error; anything else throws, naming `what`.
void writeAll(int descriptor, std::string_view bytes, const std::string& what);

/// A file that takes its name only once it is whole, so that a failure leaves any old one as it was.
class OutputFile {
public:
    explicit OutputFile(std::string path);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    [[nodiscard]] bool replacesAFile() const { return replaces_; }
    void write(std::string_view bytes) { writeAll(descriptor_, bytes, path_); }
    void commit();
    /// For a signal handler: deletes the temporary file, if one is being written.
    static void removeUnfinished();

private:
    std::string path_;
    std::string target_;    ///< With symlinks followed.
    std::string temporary_; ///< Empty for a device or pipe, which is written in place.
    int descriptor_ = -1;
    bool replaces_ = false;
};

/// Throws if `output` is one of `inputs`, or is code or a file of a bundle that is one.
void refuseToOverwrite(const std::string& output, const std::vector<std::string>& inputs);

} // namespace catscan
