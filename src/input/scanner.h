// An input path to the files of code in it, and the part that each plays.
#pragma once

#include "input/bundle.h"
#include "support/problem_log.h"

namespace catscan {

struct FoundFile {
    Node* file = nullptr;
    Node* bundle = nullptr;    ///< The bundle whose executable it is.
    Node* outermost = nullptr; ///< The outermost bundle around it, its own included.
    Node* hostApp = nullptr;   ///< For an embedded .xctest, the app that opens it.
    Node* reach = nullptr;     ///< For a bare file or an extension, the folder in which it may find its libraries.
    bool named = false;        ///< It is an input itself, or an input's executable.
    bool required = false;     ///< It must be code, so failing to read it is a problem even in a scan.

    bool isInNamedFolder = false; ///< It lies directly in a folder that is an input.
    std::string platform;         ///< Of the xcframework's library that it is.

    [[nodiscard]] bool isEmbedded() const { return outermost != nullptr && outermost != bundle; }
};

struct Scan {
    std::vector<FoundFile> files;
    std::vector<Node*> dsyms;
    std::vector<Node*> symlinks;
};

/// Scans a file, bundle, zip or folder that was granted. Logs what cannot be read and carries on.
Scan scanInput(FileTree& tree, Node& input, const XCFrameworkChoice& choice, bool skipsIpas, ProblemLog& log);

/// Every file that may hold code and every symlink, without regard to bundles or zips.
Scan scanSystemRoot(FileTree& tree, Node& root, ProblemLog& log);

} // namespace catscan
