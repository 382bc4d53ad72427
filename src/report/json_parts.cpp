#include "report/json_parts.h"

#include <algorithm>

namespace catscan {
namespace {

void writeProblem(Json& json, const Problem& problem) {
    json.line().beginObject().key("kind").string(
        std::array{"unreadable", "not-found", "warning"}[static_cast<std::size_t>(problem.kind)]);
    json.key("file").optional(problem.file).key("arch").optional(problem.arch).key("message").string(problem.message());
    if (!problem.structure.empty())
        json.key("structure").string(problem.structure).key("field").optional(problem.field);
    if (problem.address)
        json.key("address").number(*problem.address);
    json.endObject();
}

void writeImageNames(Json& json, const std::vector<const Image*>& images) {
    json.array(images, [&](const Image* image) { json.string(image->info().name); });
}

} // namespace

std::string_view nameOf(Origin origin) {
    constexpr std::array<std::string_view, 4> kNames{"list", "symbol", "link-map", "unknown"};
    return kNames[static_cast<std::size_t>(origin)];
}

std::string_view nameOf(Side side) {
    return side == Side::Instance ? "instance" : "class";
}

void beginDocument(Json& json) {
    json.beginObject().key("schema_version").number(1);
}

void endDocument(Json& json, std::span<const Problem> problems) {
    for (const bool warnings : {false, true})
        (warnings ? json.key("warnings") : json.line().key("problems")).array(problems, [&](const Problem& problem) {
            if ((problem.kind == Problem::Kind::Warning) == warnings)
                writeProblem(json, problem);
        });
    json.endObject().lineBeforeEnd();
}

void writeSource(Json& json, const Source& source) {
    if (!source.object.empty())
        json.key("object").string(source.object);
    if (!source.file.empty())
        json.key("file").string(source.file);
    if (source.line != 0)
        json.key("line").number(source.line);
}

void writeEntry(Json& json, const MethodEntry& entry) {
    json.key("image").string(entry.image->info().name).key("class").name(entry.owner->className);
    writeOrigin(writeDisplayName(json, entry.owner->className), entry.method);
    json.key("side").string(nameOf(entry.side)).key("types").name(entry.method.types);
    if (!entry.image->info().isSystem)
        json.key("imp").number(entry.method.imp);
}

void writeProcess(Json& json, const Process& process) {
    const OSRelease& os = process.os();
    json.key("name").string(process.name()).key("arch").string(process.arch()).key("os").string(os.name());
    json.key("objc4")
        .string(os.objc4)
        .key("dyld")
        .string(os.loaderName())
        .key("platform")
        .string(process.target().platformName());
    json.key("prediction").boolean(process.isPrediction());
    json.key("images").array(process.images(), [&](const Image* image) {
        json.beginObject().key("name").string(image->info().name).key("system").boolean(image->info().isSystem);
        json.key("class_count")
            .number(image->classCount())
            .key("category_count")
            .number(image->categories().size())
            .endObject();
    });
    writeImageNames(json.key("never_loaded"), process.neverLoaded());
    writeImageNames(json.key("delayed"), process.delayed());
    json.key("unread_libraries").array(process.unreadLibraries(), [&](const UnreadLibrary& library) {
        json.beginObject().key("install_name").string(library.installName);
        json.key("kind")
            .string(std::array{"system", "not-found", "missing-weak"}[static_cast<std::size_t>(library.kind)])
            .endObject();
    });
}

void writeProcessesJson(Json& json, Processes processes) {
    json.key("processes").array(processes, [&](const auto& process) {
        writeProcess(json.line().beginObject(), *process);
        json.endObject();
    });
}

} // namespace catscan
