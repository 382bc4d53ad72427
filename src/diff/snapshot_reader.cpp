#include "check/stored_json.h"
#include "diff/behaviour.h"
#include "diff/snapshot_format.h"
#include "input/file_contents.h"
#include "support/budget.h"
#include "system/os_table.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <filesystem>

namespace catscan {
namespace {

std::string_view releaseIn(const Stored& stored) {
    try {
        if (!stored.text("os").empty())
            parseRelease(stored.text("os"), false);
    } catch (const Error&) {
        stored["os"].fail("is not a release, such as ios18");
    }
    return stored.text("os");
}

/// For each process so far, its parts.
using Parts = std::vector<std::map<PartKey, Stored>>;

class StoredBehaviour final : public ProcessBehaviour {
public:
    StoredBehaviour(std::shared_ptr<const StoredFile> file, const Stored& stored, Parts& parts)
        : file_(std::move(file)) {
        name = stored["name"].name();
        arch = stored["arch"].name();
        os = releaseIn(stored);
        if (os.empty())
            stored.fail("has no \"os\"");
        platform = stored.name("platform");
        hasSystem = stored.find("system") && stored["system"].boolean();
        for (const Stored& image : stored["images"].items())
            images.push_back({image["role"].name(), image["name"].name()});
        readLaunch(stored);

        std::vector<std::pair<ClassIdentity, Stored>> all;
        const auto addClasses = [&](const Stored& list, bool areExtendedElsewhere) {
            for (const Stored& cls : list.items()) {
                cls.allowOnly({"name", "image", "superclass", "own", "unattributed", "methods"});
                all.push_back(
                    {{cls["name"].name(), cls.name("image"), cls.name("superclass"), areExtendedElsewhere}, cls});
            }
        };
        parts.emplace_back();
        if (stored.find("parts"))
            for (const Stored& part : stored["parts"].items())
                addClasses(addPart(part, parts)["classes"], part.find("class").has_value());
        else
            addClasses(stored["classes"], false);
        std::ranges::stable_sort(all, {},
                                 [](const auto& entry) { return std::pair(entry.first.name, entry.first.image); });
        for (const auto& [identity, cls] : all) {
            classes.push_back(identity);
            stored_.push_back(cls);
        }
    }

    [[nodiscard]] std::optional<std::vector<std::string_view>>
    selectorsReferredToBy(std::string_view role) const override {
        const auto list = referred_.find(role);
        if (list == referred_.end())
            return std::nullopt;
        std::vector<std::string_view> selectors;
        for (const Stored& selector : list->second.items())
            selectors.push_back(selector.string());
        return selectors;
    }

    [[nodiscard]] std::vector<MethodBehaviour> methodsOf(std::size_t index) const override {
        const Stored& cls = stored_[index];
        std::vector<MethodBehaviour> methods;
        const auto add = [&](const Stored& method, const Provider& provider) {
            const auto [side, selector] = readSignedSelector(cls, method.string());
            methods.push_back({side, selector, provider});
        };
        for (const Stored& method : cls.items("own"))
            add(method, {.image = classes[index].image});
        for (const Stored& method : cls.items("unattributed"))
            add(method, {.image = classes[index].image, .evidence = Provider::Evidence::Assumed});
        for (const Stored& entry : cls.items("methods")) {
            const Stored method = entry["method"];
            for (const Stored& provider : entry["providers"].items())
                add(method, readProvider(provider));
        }
        return methods;
    }

private:
    void readLaunch(const Stored& stored) {
        for (const Stored& load : stored["loads"].items())
            loads.push_back({load["class"].name(), readProvider(load["provider"])});
        if (!stored.find("swizzles"))
            return;
        initializers.emplace();
        for (const Stored& initializer : stored["initializers"].items())
            initializers->push_back({initializer.name("name"), readProvider(initializer["provider"])});
        swizzles.emplace();
        for (const Stored& swizzle : stored["swizzles"].items()) {
            const auto [side, selector] = readSignedSelector(swizzle, swizzle["method"].name());
            const std::string_view when = swizzle["when"].string();
            if (when != "launch" && when != "later")
                swizzle["when"].fail("must be launch or later");
            swizzles->push_back(
                {swizzle.name("class"),
                 side,
                 selector,
                 when == "launch" ? Swizzle::When::Launch : Swizzle::When::Later,
                 swizzle.name("by"),
                 {.image = swizzle["image"].name(), .category = swizzle.name("helper"), .code = swizzle.hash("code")}});
        }
        if (!stored["swizzles_are_whole"].boolean())
            gaps.emplace_back("some code was not followed when the snapshot was taken, and may swizzle");
    }

    /// Returns where its contents are.
    Stored addPart(const Stored& part, Parts& parts) {
        const PartKey key{part.name("image"), part.name("class")};
        Stored contents = part;
        if (const auto same = part.find("same_as_in_process")) {
            if (same->count() >= parts.size() || !parts[same->count() - 1].contains(key))
                same->fail("names no earlier process that has this part");
            contents = parts[same->count() - 1].at(key);
        }
        if (!parts.back().emplace(key, contents).second)
            part.fail("is there twice");
        if (const auto selectors = contents.find("refers_to"))
            referred_.emplace(key.first, *selectors);
        return contents;
    }

    std::shared_ptr<const StoredFile> file_;
    std::vector<Stored> stored_;
    std::map<std::string_view, Stored> referred_;
};

} // namespace

Snapshot Snapshot::read(const std::string& path) {
    const auto file = StoredFile::read(path, "snapshot", kSnapshotVersion);
    const Stored top(*file);
    Snapshot snapshot;
    snapshot.os_ = releaseIn(top);
    snapshot.complete_ = top["complete"].boolean();
    Parts parts;
    // Processes that name an earlier one's parts would otherwise multiply the file.
    const Budget classes(limits::kRepeatedRecords + file->json.after(0),
                         "what its processes share " + limits::over(limits::kRepeatedRecords, "records"));
    for (const Stored& process : top["processes"].items())
        classes.charge(
            snapshot.processes_.emplace_back(std::make_shared<StoredBehaviour>(file, process, parts))->classes.size());
    return snapshot;
}

bool Snapshot::isSnapshotFile(const std::string& path) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored))
        return std::filesystem::is_fifo(path,
                                        ignored); // As in <(git show main:app.snapshot); binaries cannot be piped.
    const FileContents contents = readTextFile(path);
    const std::string_view head = contents.bytes.view().substr(0, 4096);
    const std::size_t start = head.find_first_not_of(" \t\r\n");
    return start != std::string_view::npos && head[start] == '{' &&
           head.find("tapi_tbd_version") == std::string_view::npos;
}

} // namespace catscan
