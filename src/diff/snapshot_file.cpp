#include "check/stored_json.h"
#include "diff/behaviour.h"
#include "input/file_contents.h"
#include "system/os_table.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <filesystem>

namespace catscan {
namespace {

constexpr unsigned kVersion = 1;

/// Most methods are the class's own and have no rival, and those are stored as bare selectors.
bool isPlainOwn(const ClassIdentity& cls, std::span<const MethodBehaviour> entries) {
    return entries.size() == 1 && entries[0].provider.category.empty() && entries[0].provider.image == cls.image;
}

void writeClass(Json& json, const ClassIdentity& cls, std::vector<MethodBehaviour> methods) {
    sortBySelector(methods);
    llvm::SmallVector<const MethodBehaviour*, 64> own;
    llvm::SmallVector<const MethodBehaviour*, 64> unattributed;
    llvm::SmallVector<std::span<const MethodBehaviour>, 16> others;
    for (std::size_t first = 0; first < methods.size();) {
        const auto entries = sameSelector(methods, first);
        if (isPlainOwn(cls, entries))
            (entries[0].provider.evidence == Provider::Evidence::Confirmed ? own : unattributed)
                .push_back(entries.data());
        else
            others.push_back(entries);
        first += entries.size();
    }
    const auto writeSelector = [&](const MethodBehaviour* method) {
        json.string(method->selector, signOf(method->side));
    };
    json.beginObject()
        .key("name")
        .string(cls.name)
        .key("image")
        .optional(cls.image)
        .key("superclass")
        .optional(cls.superclass);
    if (!own.empty())
        json.line(2).key("own").array(own, writeSelector);
    if (!unattributed.empty())
        json.line(2).key("unattributed").array(unattributed, writeSelector);
    if (!others.empty())
        json.key("methods").array(others, [&](std::span<const MethodBehaviour> entries) {
            const bool withTypes = std::ranges::any_of(entries, [&](const MethodBehaviour& entry) {
                return typesDiffer(entry.provider.types, entries[0].provider.types);
            });
            json.line(2).beginObject().key("method");
            writeSelector(entries.data());
            json.key("providers")
                .array(entries, [&](const MethodBehaviour& entry) { writeProvider(json, entry.provider, withTypes); })
                .endObject();
        });
    json.endObject();
}

void writeProcess(Output& out, Json& json, const ProcessBehaviour& process) {
    json.line()
        .beginObject()
        .key("name")
        .string(process.name)
        .key("arch")
        .string(process.arch)
        .key("os")
        .string(process.os);
    json.line().key("images").array(process.images, [&](const ProcessBehaviour::ImageName& image) {
        json.line().beginObject().key("role").string(image.role).key("name").string(image.name).endObject();
    });
    json.line().key("loads").array(process.loads, [&](const LoadBehaviour& load) {
        writeProvider(json.line().beginObject().key("class").string(load.className).key("provider"), load.provider,
                      false);
        json.endObject();
    });
    json.line().key("classes").arrayOfLines(out, process.classes.size(), [&](std::size_t index, Json& item) {
        writeClass(item, process.classes[index], process.methodsOf(index));
    });
    json.endObject();
}

class StoredBehaviour final : public ProcessBehaviour {
public:
    StoredBehaviour(std::shared_ptr<const StoredFile> file, const Stored& stored)
        : file_(std::move(file)), stored_(stored["classes"].items()) {
        name = stored["name"].name();
        arch = stored["arch"].name();
        os = stored["os"].name();
        for (const Stored& image : stored["images"].items())
            images.push_back({image["role"].name(), image["name"].name()});
        for (const Stored& load : stored["loads"].items())
            loads.push_back({load["class"].name(), readProvider(load["provider"])});
        const auto keyOf = [](const Stored& cls) { return std::pair(cls.text("name"), cls.text("image")); };
        if (!std::ranges::is_sorted(stored_, {}, keyOf))
            std::ranges::stable_sort(stored_, {}, keyOf);
        for (const Stored& cls : stored_) {
            cls.allowOnly({"name", "image", "superclass", "own", "unattributed", "methods"});
            classes.push_back({cls["name"].name(), cls.name("image"), cls.name("superclass")});
        }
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
    std::shared_ptr<const StoredFile> file_;
    Stored::Items stored_;
};

} // namespace

void Snapshot::write(const std::function<void(std::string_view)>& sink, const std::function<bool()>& isComplete) const {
    Output out(sink);
    Json json(out);
    json.beginObject().key("format").string("catscan-snapshot").key("version").number(kVersion).key("os").optional(os_);
    json.key("processes").array(processes_, [&](const auto& process) { writeProcess(out, json, *process); });
    json.line().key("complete").boolean(complete_ && isComplete()).endObject().lineBeforeEnd();
    out.flush();
}

Snapshot Snapshot::read(const std::string& path) {
    const auto file = StoredFile::read(path, "snapshot", kVersion);
    const Stored top(*file);
    Snapshot snapshot;
    snapshot.os_ = top.text("os");
    try {
        if (!snapshot.os_.empty())
            parseRelease(snapshot.os_, false);
    } catch (const Error&) {
        top["os"].fail("is not a release, such as ios18");
    }
    snapshot.complete_ = top["complete"].boolean();
    for (const Stored& process : top["processes"].items())
        snapshot.processes_.push_back(std::make_shared<StoredBehaviour>(file, process));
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
