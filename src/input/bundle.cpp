#include "input/bundle.h"

#include "input/plist_limits.h"
#include "support/format.h"

#include <llvm/ADT/StringRef.h>
#include <plist/plist.h>

#include <algorithm>
#include <array>

namespace catscan {
namespace {

using Plist = std::unique_ptr<void, decltype(&plist_free)>;

Plist parsePlist(const Node& file) {
    const FileContents contents = file.contents();
    std::string_view text = contents.bytes.view();
    if (text.starts_with("\xEF\xBB\xBF"))
        text.remove_prefix(3);
    const bool isBinary = text.starts_with("bplist00");
    try {
        requireModestPlist(Bytes(text), isBinary);
    } catch (const Error& error) {
        throw Error(file.path(), error.what());
    }
    plist_t root = nullptr;
    const std::string terminated(text);
    if (isBinary)
        plist_from_bin(terminated.data(), static_cast<std::uint32_t>(text.size()), &root);
    else
        plist_from_xml(terminated.data(), static_cast<std::uint32_t>(text.size()), &root);
    Plist plist(root, plist_free);
    if (!plist || plist_get_node_type(root) != PLIST_DICT)
        throw Error(file.path(), "is not a readable XML or binary property list");
    return plist;
}

Plist readInfoPlist(FileTree& tree, Node& bundle) {
    for (const char* place :
         {"Contents/Info.plist", "Info.plist", "Resources/Info.plist", "Versions/Current/Resources/Info.plist"})
        if (const Node* file = tree.resolve(bundle, place).node; file != nullptr && file->kind == Node::Kind::File)
            return parsePlist(*file);
    return {nullptr, plist_free};
}

std::string stringOf(plist_t node) {
    const char* text = plist_get_node_type(node) == PLIST_STRING ? plist_get_string_ptr(node, nullptr) : nullptr;
    return text != nullptr ? text : "";
}

std::vector<plist_t> itemsOf(plist_t array) {
    std::vector<plist_t> items(plist_array_get_size(array));
    for (std::uint32_t index = 0; index < items.size(); ++index)
        items[index] = plist_array_get_item(array, index);
    return items;
}

struct XCFrameworkLibrary {
    explicit XCFrameworkLibrary(plist_t entry) {
        const auto text = [&](const char* key) { return stringOf(plist_dict_get_item(entry, key)); };
        path = text("LibraryIdentifier") + '/' + text("LibraryPath");
        system = text("SupportedPlatform") == "xros" ? "visionos" : text("SupportedPlatform");
        variant = text("SupportedPlatformVariant");
        platform = variant == "maccatalyst" ? variant : system + (variant.empty() ? "" : '-' + variant);
        for (plist_t arch : itemsOf(plist_dict_get_item(entry, "SupportedArchitectures")))
            archs.push_back(stringOf(arch));
    }

    std::string path;
    std::string system;
    std::string variant;
    std::string platform;
    std::vector<std::string> archs;
};

} // namespace

bool hasBundleExtension(std::string_view name) {
    constexpr std::array kExtensions{".app", ".appex",  ".xctest",          ".framework", ".bundle",
                                     ".xpc", ".plugin", ".systemextension", ".prefPane",  ".saver"};
    return std::ranges::any_of(
        kExtensions, [&](const char* extension) { return llvm::StringRef(name).ends_with_insensitive(extension); });
}

bool hasContainerExtension(std::string_view name) {
    const auto has = [&](const char* extension) { return llvm::StringRef(name).ends_with_insensitive(extension); };
    return hasBundleExtension(name) || has(".xcframework") || has(".xcarchive") || has(".dSYM");
}

std::optional<std::string> declaredExecutable(FileTree& tree, Node& bundle) {
    const Plist plist = readInfoPlist(tree, bundle);
    const std::string name = plist ? stringOf(plist_dict_get_item(plist.get(), "CFBundleExecutable")) : "";
    return name.empty() ? std::nullopt : std::optional(name);
}

Resolution findExecutable(FileTree& tree, Node& bundle, std::string_view name) {
    Resolution failure;
    // Versions/ is tried before the top, where a zip made without symlinks holds a second copy.
    for (const char* folder : {"Contents/MacOS/", "Versions/Current/", "Versions/A/", "./"}) {
        const Resolution found = tree.resolve(bundle, folder + std::string(name));
        if (found.node != nullptr && found.node->kind == Node::Kind::File)
            return found;
        failure.outside |= found.outside;
    }
    return failure;
}

std::vector<XCFrameworkPart> chooseLibraries(FileTree& tree, Node& xcframework, const XCFrameworkChoice& choice) {
    const Plist plist = readInfoPlist(tree, xcframework);
    if (!plist)
        throw Error(xcframework.path(), "has no Info.plist to list its libraries");
    std::vector<XCFrameworkLibrary> matching;
    std::vector<std::string> offered;
    for (plist_t entry : itemsOf(plist_dict_get_item(plist.get(), "AvailableLibraries"))) {
        const XCFrameworkLibrary library(entry);
        offered.push_back(fmt::format("{} ({})", library.platform, joined(library.archs)));
        if ((choice.platform.empty() || choice.platform == "all" || choice.platform == library.platform) &&
            (choice.arch.empty() || std::ranges::count(library.archs, choice.arch) != 0))
            matching.push_back(library);
    }
    if (offered.empty())
        throw Error(xcframework.path(), "its Info.plist lists no libraries");
    if (matching.empty())
        throw Error(xcframework.path(), "has no library for that --platform and --arch; it has " + joined(offered));
    std::ranges::sort(matching, {}, [&](const XCFrameworkLibrary& library) {
        return std::tuple(library.system != choice.preferredPlatform, !library.variant.empty(), library.system != "ios",
                          library.variant != "simulator", library.path);
    });
    std::vector<XCFrameworkPart> chosen;
    for (const XCFrameworkLibrary& library : matching) {
        // A release belongs to one platform and its simulator.
        const bool suitsRelease =
            choice.preferredPlatform.empty() || library.platform.starts_with(choice.preferredPlatform);
        if (chosen.empty() || (choice.platform == "all" && suitsRelease))
            chosen.push_back({library.path, library.platform});
    }
    return chosen;
}

} // namespace catscan
