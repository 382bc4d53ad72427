#include "report/process_text.h"

#include "support/format.h"

#include <algorithm>

namespace catscan {
namespace {

void writeNames(Text& text, std::string_view label, const std::vector<std::string_view>& names) {
    constexpr std::size_t kMostNames = 6;
    if (names.empty())
        return;
    text << Style::Dim << "  " << label << ": " << joined(names | std::views::take(kMostNames));
    if (names.size() > kMostNames)
        text << " and " << names.size() - kMostNames << " more (all are in --format json)";
    (text << Style::Plain).endLine();
}

std::vector<std::string_view> namesOf(const std::vector<const Image*>& images) {
    std::vector<std::string_view> names;
    names.reserve(images.size());
    for (const Image* image : images)
        names.push_back(image->info().name);
    return names;
}

} // namespace

void writeHeading(Text& text, const Process& process) {
    const OSRelease& os = process.os();
    text << Style::Bold << process.name() << Style::Plain << "  " << process.arch();
    if (process.target().simulator)
        text << " simulator";
    (text << ", as on " << os.displayName() << " (objc4-" << os.objc4 << ", " << os.loaderName() << ")").endLine();
    if (process.isPrediction())
        (text << Style::Dim << "  a prediction: as if an app linked all of this, in the order given" << Style::Plain)
            .endLine();
    const std::vector<UnreadLibrary> unread = process.unreadLibraries();
    for (const auto& [kind, label] : {std::pair(UnreadLibrary::Kind::NotFound, "not read"),
                                      std::pair(UnreadLibrary::Kind::MissingWeak, "weakly linked and missing")}) {
        std::vector<std::string_view> names;
        for (const UnreadLibrary& library : unread)
            if (library.kind == kind)
                names.push_back(leafName(library.installName));
        writeNames(text, label, names);
    }
    const std::vector<std::string> assumptions = process.assumptions();
    if (assumptions.empty())
        writeNames(text, "embedded but never loaded", namesOf(process.neverLoaded()));
    for (const std::string& assumption : assumptions)
        (text << Style::Dim << "  " << assumption << Style::Plain).endLine();
    writeNames(text, "delayed until something opens it", namesOf(process.delayed()));
    const std::vector<const Image*> images = process.images();
    if (std::ranges::none_of(images, [](const Image* image) {
            return image->classCount() > 0 || !image->categories().empty() || !image->problems().empty();
        }))
        (text << "  no Objective-C classes or categories").endLine();
}

void writeNote(Text& text, std::string_view note, std::string_view indent) {
    (text << indent << Style::Dim << "note: " << note << Style::Plain).endLine();
}

std::string placeOf(const Image& image, const Source& source) {
    const std::string place = source.text();
    return place.empty() ? image.info().name : fmt::format("{} ({})", image.info().name, place);
}

std::string originRemark(const Implementation& owner, const Method& method) {
    if (method.origin == Origin::Unknown)
        return "origin unknown";
    return method.category == owner.categoryName
               ? ""
               : "merged from " + implementationName(owner.className, method.category);
}

void writeOrigin(Text& text, const Implementation& owner, const Method& method, std::size_t column) {
    if (const std::string remark = originRemark(owner, method); !remark.empty())
        text.tab(column) << remark;
}

} // namespace catscan
