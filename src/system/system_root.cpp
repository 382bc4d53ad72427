#include "system/system_root.h"

#include "image/image_store.h"
#include "system/index_reader.h"

#include <filesystem>

namespace catscan {
namespace {

class SystemFolder final : public SystemRoot {
public:
    SystemFolder(const std::string& path, const std::shared_ptr<ProblemLog>& log)
        : root_(tree_.grant(path)), store_(log, nullptr, &root_) {
        tree_.changeRoot(root_);
    }

    ImagePtr find(const std::string& path, std::string_view arch) override {
        Node* file = tree_.resolve(root_, path).node;
        // An SDK has stubs where a runtime has libraries, and those are no more use than nothing.
        if (file == nullptr || file->kind != Node::Kind::File || store_.slices(*file, false).empty())
            return nullptr;
        const SliceBytes* slice = store_.sliceFor(*file, arch);
        if (slice == nullptr || !isLibrary(*slice))
            return nullptr;
        const std::vector<ImagePtr>& found = store_.images(*file, *slice);
        return found.empty() ? nullptr : found.front();
    }

    [[nodiscard]] std::vector<const Image*> images() const override { return store_.allImages(); }

private:
    FileTree tree_;
    Node& root_;
    ImageStore store_;
};

} // namespace

std::unique_ptr<SystemRoot> openSystemRoot(const std::string& path, const std::shared_ptr<ProblemLog>& log) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored))
        return std::make_unique<SystemFolder>(path, log);
    return openIndex(mapFile(path), path);
}

} // namespace catscan
