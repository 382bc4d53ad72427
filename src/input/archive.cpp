#include "input/archive.h"

#include "support/budget.h"
#include "support/limits.h"

#include <llvm/Support/MemoryBuffer.h>

namespace catscan {
namespace {

class StandardInput final : public Archive {
public:
    StandardInput() : Archive(nullptr, "standard input") { entries_ = {{"stdin", contents().bytes.size()}}; }

    std::string peek(const Entry& /*entry*/, unsigned count) override {
        return std::string(contents().bytes.view().substr(0, count));
    }
    FileContents inflate(const Entry& /*entry*/) override { return contents(); }

private:
    /// It can be read only once, and a command may open its inputs again.
    static const FileContents& contents() {
        static const FileContents all = [] {
            auto buffer = llvm::MemoryBuffer::getSTDIN();
            if (!buffer)
                throw Error("-", "cannot be read: " + buffer.getError().message());
            const std::shared_ptr<const llvm::MemoryBuffer> owner = std::move(*buffer);
            return FileContents{owner, Bytes(owner->getBuffer())};
        }();
        return all;
    }
};

} // namespace

struct Archive::Budgets {
    explicit Budgets(const std::string& subject)
        : inflatedBytes(limits::kInflatedBytes, subject + limits::overSize(limits::kInflatedBytes) + " to inflate"),
          members(limits::kZipMembers, subject + limits::over(limits::kZipMembers, "members")),
          nested(limits::kNestedZips, subject + limits::over(limits::kNestedZips, "zips inside it")) {}

    Budget inflatedBytes;
    Budget members;
    Budget nested;
};

Archive::Archive(const Archive* outer, std::string_view kind)
    : kind_(kind),
      budgets_(outer != nullptr ? outer->budgets_ : std::make_shared<Budgets>(fmt::format("the {} ", kind))) {
    budgets_->nested.charge(outer != nullptr ? 1 : 0);
}

void Archive::countMembers(std::uint64_t count) const {
    budgets_->members.charge(count);
}

void Archive::countInflated(const Entry& entry) const {
    if (entry.size > limits::kFileBytes)
        throw Error(fmt::format("the {} member {}", kind_, limits::overSize(limits::kFileBytes)));
    budgets_->inflatedBytes.charge(entry.size);
}

bool isGzip(std::string_view head) {
    return head.starts_with("\x1F\x8B");
}

std::unique_ptr<Archive> openArchive(FileContents contents, const Archive* outer) {
    return isGzip(contents.bytes.view()) ? openTarball(contents, outer) : openZip(std::move(contents), outer);
}

std::unique_ptr<Archive> openStandardInput() {
    return std::make_unique<StandardInput>();
}

} // namespace catscan
