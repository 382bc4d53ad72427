#pragma once
#include <catscan/image.h>

namespace catscan {

using NodeId = std::uint32_t;

/// The images of one process and the links between them, before any dyld has ordered them.
struct ImageGraph {
    struct Link {
        NodeId target;
        bool reexport = false;
        bool upward = false;
        bool delayInit = false;
    };

    struct Node {
        /// One linked image, or the object files of a predicted link. None for a library that was not read.
        std::vector<ImagePtr> images;
        std::string name;
        std::string installName;
        std::vector<Link> links; ///< By library ordinal, from 1.
        bool isRead = false;
        bool isMissing = false; ///< A weak library that is certainly absent.
        bool isSystem = false;
    };

    /// The first is the executable, or the app that a prediction imagines.
    std::vector<Node> nodes;
    /// The first node, then each image that is opened after launch.
    std::vector<NodeId> roots;

    std::string name;
    std::string arch;
    Target target;
    std::string platform; ///< As `--platform` names it.
    bool isPrediction = false;
    bool hasSystem = false;     ///< `--system` was given.
    bool hasUnreadable = false; ///< A library was found but could not be read.
    std::vector<ImagePtr> neverLoaded;
    bool opensNeverLoaded = false; ///< They are among the roots all the same.
    std::vector<std::string> openedDelayed;
};

} // namespace catscan
