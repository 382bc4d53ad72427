// Builds what a conformance case's case.json describes. testdata/README.md has the format.
#include "support/fixture.h"

#include <llvm/BinaryFormat/MachO.h>

namespace catscan::test {
namespace {

class CaseBuilder {
public:
    CaseBuilder(Path sources, const Path& folder, const Encoding& encoding)
        : sources_(std::move(sources)), images_(Doc::parse(readFile(sources_ / "case.json")).at("images")),
          folder_(folder), encoding_(encoding) {}

    void buildAll() {
        for (const Doc& image : images_)
            build(image.at("name"));
        for (const Doc& image : images_)
            if (image.value("missing", false))
                fs::remove(folder_ / image.at("name").get<std::string>());
    }

private:
    static Words listOf(const Doc& image, const char* key) { return image.value(key, Words()); }

    Path compile(const Toolchain& tools, const std::string& source) const {
        const Path object = Path("obj") / (source + ".o");
        const bool anyMerging =
            std::ranges::any_of(images_, [](const Doc& image) { return image.value("merge_categories", false); });
        return exists(folder_ / object)
                   ? folder_ / object
                   : tools.compile(sources_ / source, object, anyMerging && !encoding_.useAppleLinker ? "-Wa,-L" : "");
    }

    /// Links an image's own code, and `libraries` after it.
    Path link(const Doc& image, const Path& output, const std::vector<Path>& libraries) const {
        Encoding encoding = encoding_;
        encoding.mergeCategories = image.value("merge_categories", false);
        const Toolchain tools(folder_, encoding);
        const Words flags = listOf(image, "ldflags");
        std::vector<Path> inputs(flags.begin(), flags.end());
        for (const std::string& source : listOf(image, "sources")) {
            std::vector<Path> members;
            for (const std::string& member : listOf(image.value("archives", Doc::object()), source.c_str()))
                members.push_back(compile(tools, member));
            inputs.push_back(members.empty() ? compile(tools, source) : tools.archive(Path("obj") / source, members));
        }
        inputs.insert(inputs.end(), libraries.begin(), libraries.end());
        const std::string kind = image.at("kind");
        return tools.link(output,
                          kind == "executable" ? "-execute -rpath @executable_path"
                          : kind == "bundle"   ? "-bundle"
                                               : "-dylib -rpath @loader_path -install_name @rpath/" +
                                                   image.at("name").get<std::string>(),
                          inputs, false);
    }

    Path build(const std::string& name) {
        if (exists(folder_ / name))
            return folder_ / name;
        const Doc image = where(images_, "name", name);
        const auto is = [&](const char* key, const std::string& library) {
            return std::ranges::count(listOf(image, key), library) != 0;
        };
        const bool apple = encoding_.useAppleLinker;
        std::vector<Path> libraries;
        if (image.contains("bundle_loader"))
            libraries = {"-bundle_loader", build(image.at("bundle_loader"))};
        for (const std::string& library : listOf(image, "links")) {
            if (is("weak", library) && !is("upward", library))
                libraries.emplace_back("-weak_library");
            else if (apple && (is("upward", library) || is("reexport", library)))
                libraries.emplace_back(is("upward", library) ? "-upward_library" : "-reexport_library");
            // An upward dependency may itself depend on this image, so only its exports are linked against.
            libraries.push_back(is("upward", library)
                                    ? link(where(images_, "name", library), Path("obj") / (library + ".stub"),
                                           {"-undefined", "dynamic_lookup"})
                                    : build(library));
        }
        libraries.emplace_back("-L" + folder_.native()); // Where the linker finds what a library re-exports.
        Patch patch(link(image, name, libraries));
        for (const auto& [key, kind] : {std::pair("upward", llvm::MachO::LC_LOAD_UPWARD_DYLIB),
                                        std::pair("reexport", llvm::MachO::LC_REEXPORT_DYLIB)})
            for (const std::string& library : apple ? Words() : listOf(image, key))
                patch.retag("@rpath/" + library, kind);
        return patch.save();
    }

    Path sources_;
    Doc images_;
    Path folder_;
    Encoding encoding_;
};

} // namespace

Words caseNames(const char* kind) {
    Words names;
    for (const auto& entry : fs::directory_iterator(testdata(kind)))
        names.push_back(entry.path().filename());
    std::ranges::sort(names);
    return names;
}

Path buildCase(const std::string& name, const Path& folder, const Encoding& encoding, const char* kind) {
    CaseBuilder(testdata(kind) / name, folder, encoding).buildAll();
    return folder / "App";
}

} // namespace catscan::test
