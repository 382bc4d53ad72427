#include "input/scanner.h"

#include "input/slices.h"
#include "support/format.h"
#include "support/limits.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>

namespace catscan {
namespace {

/// Apps hold thousands of these. A library that hides under such a name is still found by the link to it.
bool isResource(const Node& file) {
    constexpr std::array kExtensions{".png", ".jpg", ".nib", ".strings", ".plist",    ".json",
                                     ".h",   ".car", ".js",  ".webp",    ".swiftdoc", ".html",
                                     ".ttf", ".mp3", ".css", ".m",       ".svg",      ".xml"};
    return std::ranges::any_of(kExtensions, [&](const char* extension) { return file.hasExtension(extension); });
}

/// Finder keeps extended attributes in these when it zips or copies to another file system.
bool isFinderLitter(const Node& node) {
    return node.name == "__MACOSX" || node.name.starts_with("._") || node.name == ".DS_Store";
}

bool hasName(const Node& node, std::string_view name) {
    return llvm::StringRef(node.name).equals_insensitive(name);
}

/// An .ipa and an .xcarchive have these beside the app. They hold copies of it, or of Apple's code, that never run.
bool isForTheAppStore(const Node& node) {
    constexpr std::array kNames{"SwiftSupport",
                                "WatchKitSupport",
                                "WatchKitSupport2",
                                "MessagesApplicationSupport",
                                "MessagesApplicationExtensionSupport",
                                "Submissions"};
    return std::ranges::any_of(kNames, [&](const char* name) { return hasName(node, name); });
}

bool isScript(const Node& executable) {
    try {
        return executable.head().starts_with("#!");
    } catch (const Error&) {
        return false; // Opening it will say why, and the rest of its bundle is still read.
    }
}

/// A bare executable finds its libraries as a bundle's would, or up to one folder above its own (`../lib`).
Node* reachOf(Node& file) {
    Node* reach =
        file.parent->parent != nullptr && file.parent->parent->parent != nullptr ? file.parent->parent : file.parent;
    for (Node* folder = file.parent; folder != nullptr; folder = folder->parent)
        if (hasBundleExtension(folder->name) && reach->isUnder(folder))
            reach = folder;
    return reach;
}

/// An extension that is named by itself still finds the frameworks of the app that it lies in.
Node* appAround(const Node& bundle) {
    Node* app = nullptr;
    for (Node* folder = bundle.parent; folder != nullptr; folder = folder->parent)
        if (folder->hasExtension(".app"))
            app = folder;
    return app;
}

bool hasLibraryExtension(const Node& file) {
    constexpr std::array kExtensions{".a", ".o", ".dylib", ".so", ".ipa", ".xcframework.zip", ".framework.zip"};
    return std::ranges::any_of(kExtensions, [&](const char* extension) { return file.hasExtension(extension); });
}

class Scanner {
public:
    Scanner(FileTree& tree, const XCFrameworkChoice& choice, bool skipsIpas, ProblemLog& log)
        : tree_(tree), choice_(choice), skipsIpas_(skipsIpas), log_(log) {}

    Scan run(Node& input) {
        if (input.hasExtension(".dSYM"))
            log_.add(Problem::Kind::Unreadable, input.path(),
                     "is a dSYM, which holds no tables; give the binary, and this with --dsym");
        else
            visit(input, {.named = true});
        return std::move(scan_);
    }

private:
    struct Place {
        Node* outermost = nullptr;
        Node* app = nullptr;
        Node* executable = nullptr; ///< Already added, for the innermost bundle.
        unsigned containers = 0;
        unsigned depth = 0;
        bool named = false;
        bool isInNamedFolder = false;
        bool isInContainer = false;
        std::string platform;
    };

    void visit(Node& node, Place place) {
        try {
            if (++place.depth > limits::kFolderDepth)
                throw Error(fmt::format("folders are nested past the limit of {}", limits::kFolderDepth));
            if (node.kind == Node::Kind::Folder)
                visitFolder(node, place);
            else if (node.kind == Node::Kind::File)
                visitFile(node, place);
            else if (node.kind == Node::Kind::Symlink)
                visitSymlink(node);
        } catch (const Error& error) {
            log_.add(error, node.path());
        }
    }

    static void enterContainer(Place& place) {
        if (++place.containers > limits::kNestedContainers)
            throw Error(fmt::format("containers are nested past the limit of {}", limits::kNestedContainers));
    }

    void visitFile(Node& file, Place place) {
        const bool isListedApart = skipsIpas_ && !file.inArchive() && file.hasExtension(".ipa") && !place.isInContainer;
        if (&file == place.executable || isListedApart || (!place.named && isResource(file)))
            return;
        const std::string head = file.head();
        // A zip inside a bundle is one of its resources.
        const bool mayBeContainer =
            place.outermost == nullptr && (file.hasExtension(".zip") || file.hasExtension(".ipa"));
        const bool mayBeTarball =
            place.outermost == nullptr && (file.hasExtension(".tar.gz") || file.hasExtension(".tgz"));
        if ((isZip(head) && (place.named || mayBeContainer)) || (isGzip(head) && (place.named || mayBeTarball))) {
            enterContainer(place);
            visitZip(tree_.mount(file), place);
        } else if (mayHoldCode(head) || (isSharedCache(head) && isMainCacheName(file.name)) ||
                   (place.named && !file.inArchive())) {
            scan_.files.push_back({.file = &file,
                                   .outermost = place.outermost,
                                   .reach = place.named && !file.inArchive() ? reachOf(file) : nullptr,
                                   .named = place.named,
                                   .required = place.named,
                                   .isInNamedFolder = place.isInNamedFolder,
                                   .platform = place.platform});
        } else if (isGitLfsPointer(head) && hasLibraryExtension(file)) {
            throw Error(std::string(kGitLfsPointer));
        } else if (mayBeContainer && file.hasExtension(".ipa")) {
            throw Error("is not a zip, as an .ipa is; it is damaged, or was not downloaded");
        } else if (file.hasExtension(".dylib")) {
            log_.add(Problem::Kind::Warning, file.path(), "is not a Mach-O file, despite its name; passed over");
        }
    }

    /// A zip of one thing stands for that thing.
    void visitZip(Node& top, Place place) {
        std::vector<Node*> entries = tree_.list(top);
        std::erase_if(entries, [](const Node* entry) { return isFinderLitter(*entry); });
        visit(entries.size() == 1 ? *entries.front() : top, place);
    }

    /// What a symlink leads to inside the inputs is scanned where it really is.
    void visitSymlink(Node& link) {
        if (!isResource(link) && tree_.resolve(*link.parent, link.name).outside)
            log_.add(Problem::Kind::Warning, link.path(), "is a symlink that leads outside the inputs; not followed");
    }

    void visitFolder(Node& folder, Place place) {
        if (folder.hasExtension(".dSYM")) {
            scan_.dsyms.push_back(&folder);
            return;
        }
        place.isInContainer |=
            hasContainerExtension(folder.name) || (skipsIpas_ && tree_.resolve(folder, "Info.plist").node != nullptr);
        if (folder.hasExtension(".xcframework") && !isWrapper(folder)) {
            visitXCFramework(folder, place);
            return;
        }
        if ((hasBundleExtension(folder.name) && !isWrapper(folder)) ||
            (place.named && !folder.hasExtension(".xcarchive") && declaresExecutable(folder)))
            enterBundle(folder, place);
        place.isInNamedFolder = std::exchange(place.named, false) && place.outermost == nullptr;
        const std::vector<Node*> entries = tree_.list(folder);
        const auto holds = [&](std::string_view name) {
            return std::ranges::any_of(entries, [&](const Node* entry) { return hasName(*entry, name); });
        };
        const bool isPackage = holds("Payload") || holds("Products");
        for (Node* entry : entries) {
            const bool neverRuns = isPackage && isForTheAppStore(*entry);
            if (Node* original = originalOf(*entry, place))
                tree_.alias(*entry, *original);
            else if (!isFinderLitter(*entry) && !neverRuns)
                visit(*entry, place);
        }
    }

    /// The top of Foo.app.zip has a bundle's name, but usually only holds the bundle.
    bool isWrapper(Node& folder) {
        return folder.parent == nullptr && tree_.resolve(folder, "Info.plist").node == nullptr &&
               tree_.resolve(folder, "Contents").node == nullptr;
    }

    /// A versioned framework that was copied or zipped without its symlinks holds its code three times.
    Node* originalOf(const Node& entry, const Place& place) {
        Node* version = place.executable != nullptr ? place.executable->parent : nullptr;
        if (version == nullptr || version->parent == nullptr || version->parent->name != "Versions" ||
            entry.kind == Node::Kind::Symlink)
            return nullptr;
        if (entry.parent == version->parent)
            return &entry != version && version->name == "Current" && tree_.list(*version->parent).size() == 2
                       ? version
                       : nullptr;
        Node* inVersion = entry.parent == version->parent->parent ? tree_.resolve(*version, entry.name).node : nullptr;
        return inVersion != nullptr && inVersion->parent == version && inVersion->kind == entry.kind ? inVersion
                                                                                                     : nullptr;
    }

    bool declaresExecutable(Node& folder) {
        const auto name = executableName(folder);
        return name && findExecutable(tree_, folder, *name).node != nullptr;
    }

    std::optional<std::string> executableName(Node& bundle) {
        try {
            return declaredExecutable(tree_, bundle);
        } catch (const Error& error) {
            // Every file of code is found without it, so the results stay whole.
            const Problem& problem = error.problem();
            log_.add(Problem::Kind::Warning, problem.file.empty() ? bundle.path() : problem.file, problem.cause);
            return std::nullopt;
        }
    }

    void enterBundle(Node& bundle, Place& place) {
        enterContainer(place);
        const auto declared = executableName(bundle);
        const std::string stem = bundle.name.substr(0, bundle.name.rfind('.'));
        Resolution found = findExecutable(tree_, bundle, declared.value_or(stem));
        if (found.node == nullptr && !found.outside)
            found = findExecutable(tree_, bundle, stem);
        Node* host = bundle.hasExtension(".xctest") ? place.app : nullptr;
        if (bundle.hasExtension(".app") ||
            !hasBundleExtension(bundle.name)) // An app can be zipped from inside, or renamed.
            place.app = &bundle;
        if (found.node == nullptr) {
            reportNoExecutable(bundle, declared, found.outside);
            if (place.outermost == nullptr && bundle.hasExtension(".app"))
                place.outermost = &bundle;
            return;
        }
        if (place.outermost == nullptr)
            place.outermost = &bundle;
        place.executable = found.node;
        if (!isScript(*found.node))
            scan_.files.push_back({.file = found.node,
                                   .bundle = &bundle,
                                   .outermost = place.outermost,
                                   .hostApp = host,
                                   .reach = place.named ? appAround(bundle) : nullptr,
                                   .named = place.named,
                                   .required = true,
                                   .isInNamedFolder = place.isInNamedFolder,
                                   .platform = place.platform});
    }

    /// Resource bundles and frameworks that were linked statically rightly have none.
    void reportNoExecutable(const Node& bundle, const std::optional<std::string>& declared, bool outside) {
        const bool runs =
            bundle.hasExtension(".app") || bundle.hasExtension(".appex") || bundle.hasExtension(".xctest");
        if (outside)
            log_.add(Problem::Kind::Unreadable, bundle.path(), "its executable lies outside the inputs; not read");
        else if (runs && declared)
            log_.add(Problem::Kind::Unreadable, bundle.path(),
                     fmt::format("its executable, {}, is missing", *declared));
    }

    void visitXCFramework(Node& folder, Place place) {
        enterContainer(place);
        for (const XCFrameworkPart& part : chooseLibraries(tree_, folder, choice_)) {
            Node* library = tree_.resolve(folder, part.path).node;
            if (library == nullptr || library == &folder || !library->isUnder(&folder)) {
                log_.add(Problem::Kind::Unreadable, folder.path(), fmt::format("its library {} is missing", part.path));
                continue;
            }
            place.platform = part.platform;
            visit(*library, place);
            if (Node* dsyms = tree_.resolve(*library->parent, "dSYMs").node;
                dsyms != nullptr && dsyms->parent == library->parent)
                visit(*dsyms, {.containers = place.containers, .depth = place.depth});
        }
    }

    FileTree& tree_;
    const XCFrameworkChoice& choice_;
    bool skipsIpas_;
    ProblemLog& log_;
    Scan scan_;
};

} // namespace

Scan scanInput(FileTree& tree, Node& input, const XCFrameworkChoice& choice, bool skipsIpas, ProblemLog& log) {
    return Scanner(tree, choice, skipsIpas, log).run(input);
}

Scan scanSystemRoot(FileTree& tree, Node& root, ProblemLog& log) {
    Scan scan;
    for (std::deque<Node*> pending{&root}; !pending.empty(); pending.pop_front()) {
        Node& node = *pending.front();
        try {
            if (node.kind == Node::Kind::Folder && !node.hasExtension(".dSYM"))
                std::ranges::copy(tree.list(node), std::back_inserter(pending));
            else if (node.kind == Node::Kind::Symlink)
                scan.symlinks.push_back(&node);
            else if (node.kind == Node::Kind::File && !isResource(node) && mayHoldCode(node.head()))
                scan.files.push_back({&node});
        } catch (const Error& error) {
            log.add(error, node.path());
        }
    }
    return scan;
}

} // namespace catscan
