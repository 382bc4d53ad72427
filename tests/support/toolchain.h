// Builds real Mach-O files from Objective-C with clang and lld, or with Apple's linker. No SDK is needed.
#pragma once

#include "support/files.h"

#include <vector>

namespace catscan::test {

/// The path of one of LLVM's programs.
std::string llvmTool(std::string_view name);
/// Apple's linker, from $LD64; empty if that is not set.
std::string appleLinker();

struct Encoding {
    std::string arch = "arm64";
    std::string platform = "macos";
    std::string version = "13.0";
    bool chained = false;
    bool relativeMethods = false;
    bool mergeCategories = false;
    bool useAppleLinker = false;
    std::string compilerFlags;
};

class Toolchain {
public:
    /// Everything is written under `folder`, and every name is relative to it.
    Toolchain(Path folder, Encoding encoding);

    Path compile(const Path& source, const Path& output, std::string_view flags = {}) const;
    /// Saves the source as NAME.m, after testdata/include/objc.h, and compiles it to obj/NAME.o.
    Path object(const std::string& name, std::string_view source, std::string_view flags = {}) const;
    Path archive(const Path& name, const std::vector<Path>& members) const;

    /// `inputs` are objects, archives, libraries and linker flags, in order. libobjc, libSystem and Foundation follow.
    Path link(const Path& name, std::string_view kindFlags, const std::vector<Path>& inputs,
              bool withFoundation = true) const;
    /// Finds libraries beside itself and in Frameworks/.
    Path executable(const Path& name, std::vector<Path> inputs) const;
    /// Its install name is @rpath/ and its file name, with the framework's folder if it is in one.
    Path dylib(const Path& name, const std::vector<Path>& inputs, const std::string& installName = {}) const;

    [[nodiscard]] const Path& folder() const { return folder_; }

private:
    void writeStub(std::string_view name, std::string_view installName, std::string_view exports) const;

    Path folder_;
    Encoding encoding_;
};

/// A copy without local symbols or debug information.
Path stripped(const Path& image, const Path& output);

} // namespace catscan::test
