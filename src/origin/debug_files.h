#pragma once

#include "input/file_tree.h"
#include "origin/line_table.h"
#include "origin/link_map.h"
#include "support/problem_log.h"

namespace catscan {

/// One slice of a dSYM's DWARF file.
struct Dsym {
    Dsym(FileContents file, Bytes slice) : contents(std::move(file)), commands(slice), lines(commands) {}

    [[nodiscard]] const MethodSymbols& symbols() const {
        return symbols_.get([&] { return MethodSymbols(NamesByAddress::ofSymbols(commands, true)); });
    }

    const FileContents contents;
    const LoadCommands commands;
    const LineTable lines;

private:
    Lazy<MethodSymbols> symbols_;
};

/// The dSYMs and link maps that go with the inputs. Set up from one thread, then used from any.
class DebugFiles {
public:
    /// `tree` holds the nodes that are added, which are read only when an image asks for its dSYM.
    DebugFiles(std::shared_ptr<FileTree> tree, std::shared_ptr<ProblemLog> log)
        : tree_(std::move(tree)), log_(std::move(log)) {}

    /// A dSYM bundle, its DWARF file, or a folder or zip of bundles, that the user named.
    void addGivenDsym(Node& given);
    void addFoundDsym(Node& bundle);
    /// Adds the dSYMs that lie beside an input, or in a `dSYMs` folder beside it.
    void addDsymsBeside(Node& input);
    /// `fallbackImage` takes the map if no input has the name that the map was written for.
    void addLinkMap(const std::string& path, const std::set<std::string>& inputNames, const std::string& fallbackImage);

    /// The DWARF files that were given or found.
    [[nodiscard]] std::vector<const Node*> dsymFiles() const;
    const Dsym* dsymFor(const ImageInfo& image);
    const LinkMap* linkMapFor(const ImageInfo& image);
    /// A warning for each file that the user named and that belongs to none of these images.
    std::vector<Problem> unused(const std::vector<const Image*>& images);

private:
    struct Candidate {
        Node* file;
        const Node* given; ///< The path that the user named, if any.
        bool opened = false;
    };
    struct GivenMap {
        LinkMap map;
        std::string imageName;
        bool used = false;
    };

    void addBundles(Node& folder, const Node* given, unsigned depth);
    void open(Candidate& candidate);

    std::shared_ptr<FileTree> tree_;
    std::shared_ptr<ProblemLog> log_;
    std::mutex mutex_;
    std::vector<Candidate> candidates_;
    std::map<std::string, Dsym> dsyms_; ///< By UUID.
    std::map<const Node*, std::set<std::string>> givenUuids_;
    std::deque<GivenMap> maps_;
};

} // namespace catscan
