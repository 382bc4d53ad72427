#pragma once

#include "image/image_store.h"
#include "input/scanner.h"
#include "loader/image_graph.h"
#include "system/system_root.h"

#include <catscan/inputs.h>

namespace catscan {

/// Where libraries can be found.
struct LibrarySources {
    FileTree& tree;
    ImageStore& store;
    ProblemLog& log;
    const Options& options;
    SystemRoot* system = nullptr;

    std::vector<Node*> searchPaths;
    /// The dylibs among the inputs, by install name.
    std::multimap<std::string_view, const FoundFile*> byInstallName;
};

/// Follows load commands from the main image, as dyld does.
class GraphBuilder {
public:
    GraphBuilder(LibrarySources& sources, std::string arch);

    void startExecutable(const FoundFile& executable, const ImagePtr& image);
    /// Imagines an app made of the object files and static libraries among `files`, which links the others in order.
    void startPrediction(const std::vector<const FoundFile*>& files);
    void dlopen(const FoundFile& file);
    /// Opens the libraries that only lazy or delay-init links lead to.
    void openDelayed();

    /// The files whose images are in the graph.
    [[nodiscard]] const std::set<const Node*>& files() const { return files_; }
    /// Whether the process has a library of this install name, from any file or from the system.
    [[nodiscard]] bool supplies(std::string_view installName) const;
    [[nodiscard]] const ImageGraph& graph() const { return graph_; }
    [[nodiscard]] std::size_t pathsTried() const { return pathsTried_; }
    /// Logs the libraries that were not found.
    ImageGraph finish();

private:
    /// Where a node's image is, for resolving its own paths.
    struct Place {
        Node* file = nullptr; ///< Null for a system image and for the imagined app.
        const Node* reach = nullptr;
        std::optional<NodeId> descendedFrom; ///< The next image whose rpaths are searched.
        bool linksResolved = false;
    };
    /// What trying paths for one library has shown so far.
    struct Search {
        NodeId from;
        std::optional<NodeId> found;
        bool unknowable = false; ///< Some path could not be looked at.
        std::string note;
    };

    NodeId addNode(ImageGraph::Node node, Place place);
    NodeId addImage(const ImagePtr& image, Place place);
    NodeId addUnread(std::string_view installName, bool missing);
    void linkSystemForObjects();
    void resolveLinks(NodeId node, std::optional<NodeId> descendedFrom);
    void addLazyLibraries();
    void reportNotFound(const Library& library, NodeId from, const Search& search);
    [[nodiscard]] OSRelease release() const;
    NodeId findLibrary(const Library& library, NodeId from);
    void tryPath(const std::string& path, NodeId owner, Search& search);
    void tryUnder(Node& folder, std::string_view path, Search& search);
    void tryFile(Node& file, const Node* reach, Search& search);
    void trySystem(const std::string& path, Search& search);
    void tryOutsideDyld(std::string_view installName, Search& search);

    LibrarySources& sources_;
    ImageGraph graph_;
    std::vector<Place> places_;
    std::map<const Image*, NodeId> byImage_;
    std::map<std::string, NodeId, std::less<>> byInstallName_;
    std::map<std::pair<std::string, bool>, NodeId> unread_;
    std::set<const Node*> files_;
    std::vector<Problem> notFound_;
    std::set<std::pair<std::string_view, bool>> reported_;
    std::vector<NodeId> lazy_;
    bool mustBeWhole_ = false; ///< The libraries being looked for are those that a bundle needs to launch.
    std::size_t pathsTried_ = 0;
};

} // namespace catscan
