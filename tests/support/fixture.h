// What every test uses: the command line, run in process, and short ways to look at its JSON.
#pragma once

#include "support/format.h"
#include "support/toolchain.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace catscan::test {

using namespace testing;
namespace fs = std::filesystem;

using Doc = nlohmann::json;
using Words = std::vector<std::string>;

struct Result {
    int code = 0;
    std::string out;
    std::string err;
};

Result cli(const Words& words);
/// Runs with `--format json`, and expects this exit code.
Doc ask(Words words, int code = 0);
/// The first process of that.
Doc askProcess(const Words& words, int code = 0);
/// Expects exit code 2 and valid JSON, and returns the standard error.
std::string refusal(Words words);

/// The first item whose member `key` is `value`. Throws if there is none.
Doc where(const Doc& items, const char* key, const Doc& value);
/// For each item, these members joined by spaces, with "-" for null and "(absent)" for a missing one. "a/b" is a member
/// of a member.
Words columns(const Doc& items, const Words& keys);

/// The answer to a message. `words` are the inputs and options.
Doc answer(Words words, const std::string& message, int code = 0);
/// "IMAGE CATEGORY" of its winner.
std::string winner(const Words& words, const std::string& message);
/// "RULE SEVERITY CLASS SELECTOR" of each finding of `check`, whatever its exit code.
Words findings(Words words);

/// `@implementation CLASS (NAME)` with these members; by default `-test`.
std::string category(std::string_view cls, std::string_view name, std::string_view members = "- (void)test SAY");
/// Root and Foo, with these members.
std::string classFoo(std::string_view members = "");
std::string replaced(std::string text, std::string_view from, std::string_view to);

class Fixture : public Test {
protected:
    /// Tools that build into a subfolder.
    [[nodiscard]] Toolchain in(const Path& name, const Encoding& encoding = {}) const {
        return {folder / name, encoding};
    }
    /// An executable, App, of these sources in link order, built in a subfolder.
    [[nodiscard]] std::string app(const Path& name, const Words& sources, const Encoding& encoding = {},
                                  const std::vector<Path>& flags = {}) const;

    TemporaryFolder folder;
    Toolchain tools{folder / "build", {}};
};

/// Changes bytes of a thin 64-bit Mach-O file, for what lld cannot write and for damage.
class Patch {
public:
    explicit Patch(const Path& file) : bytes(readFile(file)), path_(file) {}

    template <typename T>
    [[nodiscard]] T get(std::size_t offset) const {
        T value;
        bytes.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
        return value;
    }
    template <typename T>
    Patch& set(std::size_t offset, T value) {
        bytes.replace(offset, sizeof value, reinterpret_cast<const char*>(&value), sizeof value);
        return *this;
    }
    /// The offset of the first load command of this kind that contains `text`.
    [[nodiscard]] std::size_t command(std::uint32_t kind, std::string_view text = {}) const;
    /// The file offset of a section's contents, or of a symbol.
    [[nodiscard]] std::size_t section(std::string_view name) const;
    [[nodiscard]] std::size_t symbol(const std::string& name) const;
    /// Turns the LC_LOAD_DYLIB of a library into another command. lld has no -upward_library, and miscounts the
    /// ordinals after a -reexport_library.
    Patch& retag(std::string_view installName, std::uint32_t kind);
    std::string save() const { return writeFile(path_, bytes); }

    std::string bytes;

private:
    Path path_;
};

/// The address that llvm-nm gives a symbol.
std::uint64_t addressOf(const Path& image, const std::string& symbol);

/// The recorded cases in a folder of testdata.
Words caseNames(const char* kind);
/// Builds one of them, and returns its executable.
Path buildCase(const std::string& name, const Path& folder, const Encoding& encoding, const char* kind = "conformance");

} // namespace catscan::test
