#include "check/stored_json.h"
#include "diff/behaviour.h"
#include "diff/snapshot_format.h"
#include "support/parallel.h"

#include <catscan/snapshot.h>

#include <llvm/Support/xxhash.h>

namespace catscan {
namespace {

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

/// Writes processes one after another, and remembers their parts so as to write each once.
class ProcessWriter {
public:
    ProcessWriter(Output& out, Json& json) : out_(out), json_(json) {}

    /// `isAlone` if it is the only process of its product, so that no other will share its parts.
    void write(const ProcessBehaviour& process, bool isAlone) {
        json_.line().beginObject().key("name").string(process.name).key("arch").string(process.arch);
        json_.key("platform")
            .optional(process.platform)
            .key("os")
            .string(process.os)
            .key("system")
            .boolean(process.hasSystem);
        json_.line().key("images").array(process.images, [&](const ProcessBehaviour::ImageName& image) {
            json_.line().beginObject().key("role").string(image.role).key("name").string(image.name).endObject();
        });
        writeLaunch(process);
        json_.line().key("parts").beginArray();
        for (const auto& [key, classes] : partsOf(process))
            writePart(process, key, classes, isAlone);
        json_.endArray().endObject();
        ++processNumber_;
    }

private:
    static std::map<PartKey, std::vector<std::size_t>> partsOf(const ProcessBehaviour& process) {
        std::map<PartKey, std::vector<std::size_t>> parts;
        for (const ProcessBehaviour::ImageName& image : process.images)
            parts.try_emplace({image.role, ""});
        for (std::size_t index = 0; index < process.classes.size(); ++index) {
            const ClassIdentity& cls = process.classes[index];
            parts[{cls.image, cls.isExtendedElsewhere ? cls.name : ""}].push_back(index);
        }
        return parts;
    }

    void writeLaunch(const ProcessBehaviour& process) {
        const auto endWithProvider = [&](const Provider& provider) {
            writeProvider(json_.key("provider"), provider, false);
            json_.endObject();
        };
        json_.line().key("loads").array(process.loads, [&](const LoadBehaviour& load) {
            json_.line().beginObject().key("class").string(load.className);
            endWithProvider(load.provider);
        });
        if (process.initializers)
            json_.line().key("initializers").array(*process.initializers, [&](const InitializerBehaviour& initializer) {
                json_.line().beginObject().key("name").optional(initializer.name);
                endWithProvider(initializer.provider);
            });
        if (process.swizzles)
            json_.line().key("swizzles").array(*process.swizzles, [&](const SwizzleBehaviour& swizzle) {
                json_.line()
                    .beginObject()
                    .key("class")
                    .optional(swizzle.className)
                    .key("method")
                    .string(swizzle.selector, signOf(swizzle.side));
                json_.key("when")
                    .string(nameOf(swizzle.when))
                    .key("by")
                    .optional(swizzle.by)
                    .key("image")
                    .string(swizzle.provider.image);
                json_.key("helper").optional(swizzle.provider.category);
                writeHash(json_.key("code"), swizzle.provider.code);
                json_.endObject();
            });
        json_.line().key("swizzles_are_whole").boolean(process.gaps.empty());
    }

    static void writeContents(Output& out, const ProcessBehaviour& process, const PartKey& key,
                              const std::vector<std::size_t>& classes) {
        Json json(out, true);
        if (const auto selectors = key.second.empty() ? process.selectorsReferredToBy(key.first) : std::nullopt)
            json.line().key("refers_to").array(*selectors, [&](std::string_view selector) {
                json.line(1).string(selector);
            });
        json.key("classes").arrayOfLines(out, classes.size(), [&](std::size_t index, Json& item) {
            writeClass(item, process.classes[classes[index]], process.methodsOf(classes[index]));
        });
    }

    void writePart(const ProcessBehaviour& process, const PartKey& key, const std::vector<std::size_t>& classes,
                   bool isAlone) {
        json_.line().beginObject().key("image").optional(key.first);
        if (!key.second.empty())
            json_.key("class").string(key.second);
        if (isAlone) {
            writeContents(out_, process, key, classes);
        } else {
            std::string text;
            Output contents([&](std::string_view bytes) { text += bytes; });
            writeContents(contents, process, key, classes);
            contents.flush();
            const auto [first, isNew] = written_.try_emplace(
                {std::string(key.first), std::string(key.second), llvm::xxh3_64bits(text)}, processNumber_);
            if (isNew)
                out_.append(text);
            else
                json_.key("same_as_in_process").number(first->second);
            out_.flush();
        }
        json_.endObject();
    }

    Output& out_;
    Json& json_;
    std::size_t processNumber_ = 1;
    std::map<std::tuple<std::string, std::string, std::uint64_t>, std::size_t> written_;
};

} // namespace

void Snapshot::write(const std::function<void(std::string_view)>& sink, const std::function<bool()>& isComplete) const {
    write([&](const auto& add) { add(*this); }, os_, sink, [&] { return complete_ && isComplete(); });
}

void Snapshot::write(const std::function<void(const std::function<void(const Snapshot&)>&)>& forEachPart,
                     std::string_view os, const std::function<void(std::string_view)>& sink,
                     const std::function<bool()>& isComplete) {
    Output out(sink);
    Json json(out);
    json.beginObject()
        .key("format")
        .string("catscan-snapshot")
        .key("version")
        .number(kSnapshotVersion)
        .key("os")
        .optional(os);
    json.key("processes").beginArray();
    ProcessWriter writer(out, json);
    forEachPart([&](const Snapshot& part) {
        for (const auto& process : part.processes_)
            writer.write(*process, part.processes_.size() == 1);
    });
    json.endArray().line().key("complete").boolean(isComplete()).endObject().lineBeforeEnd();
    out.flush();
}

} // namespace catscan
