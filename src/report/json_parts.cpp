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
    constexpr std::array<std::string_view, 5> kNames{"list", "symbol", "link-map", "unknown", "declaration"};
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
    json.key("selector").name(entry.method.selector).key("side").string(nameOf(entry.side));
    json.key("types").name(entry.method.origin == Origin::Declaration ? kUnreadable : entry.method.types);
    json.key("confirmed").boolean(entry.method.confirmed);
    if (entry.method.since != Version())
        json.key("since").string(entry.method.since.text());
    if (!entry.image->info().isSystem)
        json.key("imp").number(entry.method.imp);
}

void writeProcessJson(Json& json, const Process& process) {
    const OSRelease& os = process.os();
    json.key("name").string(process.name()).key("arch").string(process.arch()).key("os").string(os.name());
    json.key("objc4")
        .string(os.objc4)
        .key("dyld")
        .string(os.loaderName())
        .key("platform")
        .string(process.platformName());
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

void writeLocatedEntry(Json& json, const MethodEntry& entry) {
    writeEntry(json, entry);
    writeSource(json, entry.image->sourceOf(*entry.owner, entry.method));
}

void writeImp(Json& json, const Imp& imp) {
    if (imp.kind == Imp::Kind::Unknown) {
        json.null();
        return;
    }
    json.beginObject().key("kind").string(
        std::array{"", "method", "function", "block"}[static_cast<std::size_t>(imp.kind)]);
    json.key("image").optional(imp.imageName).key("name").string(imp.name());
    if (imp.kind == Imp::Kind::Method) {
        writeDisplayName(json.key("class").name(imp.className), imp.className).key("category").optional(imp.category);
        json.key("side").string(nameOf(imp.side)).key("selector").name(imp.selector);
        if (imp.isAssumed)
            json.key("assumed").boolean(true);
    } else {
        json.key("symbol").optional(imp.symbol());
    }
    if (!imp.isOutsideInputs())
        json.key("imp").number(imp.address);
    json.endObject();
}

void writeAfterLaunch(Json& json, const AfterLaunch& after) {
    writeImp(json.beginObject().key("runs"), after.chain.empty() ? Imp() : after.chain.front());
    json.key("chain").array(after.chain, [&](const Imp& imp) { writeImp(json, imp); });
    json.key("ends").string(nameOf(after.ends)).key("unrecognized").optional(after.unrecognized);
    json.key("swizzled")
        .boolean(after.isSwizzled)
        .key("certain")
        .boolean(after.certain)
        .key("notes")
        .strings(after.caveats)
        .endObject();
}

void writeSwizzle(Json& json, const Swizzle& swizzle) {
    json.beginObject()
        .key("class")
        .optional(swizzle.className)
        .key("display_name")
        .optional(displayName(swizzle.className));
    json.key("side").optional(swizzle.side ? nameOf(*swizzle.side) : "").key("selector").optional(swizzle.selector);
    json.key("operation").string(nameOf(swizzle.operation)).key("helper_selector").optional(swizzle.helperSelector);
    writeImp(json.key("replacement"), swizzle.replacement);
    writeImp(json.key("replaced"), swizzle.replaced.value_or(Imp()));
    json.key("by").beginObject().key("image").string(swizzle.by.image->info().name).key("name").string(swizzle.by.name);
    writeSource(json, swizzle.by.source());
    json.endObject()
        .key("when")
        .string(nameOf(swizzle.when))
        .key("conditional")
        .boolean(swizzle.isConditional)
        .endObject();
}

void writeSender(Json& json, const Sender& sender) {
    const Source source = sender.source();
    const ImageInfo& image = sender.image->info();
    json.beginObject()
        .key("image")
        .string(image.name)
        .key("object")
        .optional(image.kind == ImageKind::Object ? image.name : source.object);
    writeSource(json, {.file = source.file, .line = source.line});
    json.key("function").optional(sender.functionName()).key("address").number(sender.address);
    json.key("kind").string(sender.kind == Sender::Kind::Send ? "send" : "reference");
    json.key("as_string").boolean(sender.kind == Sender::Kind::String).endObject();
}

} // namespace catscan
