// Folders on disk and inside zips as one tree, which paths from untrusted files cannot leave.
#pragma once

#include "input/archive.h"

#include <deque>
#include <map>

namespace catscan {

class Node {
public:
    enum class Kind : std::uint8_t { File, Folder, Symlink, Special };

    std::string name;
    Node* parent = nullptr; ///< Null at the top of the disk and of each zip.
    Kind kind = Kind::Folder;

    /// As the user would write it, for messages.
    [[nodiscard]] std::string path() const;
    [[nodiscard]] std::string diskPath() const;
    [[nodiscard]] bool inArchive() const { return archive_ != nullptr; }
    [[nodiscard]] bool isUnder(const Node* folder) const;
    /// Whether the name ends in `extension`, in any letter case.
    [[nodiscard]] bool hasExtension(std::string_view extension) const;

    /// The first bytes of a file: enough to tell its kind.
    [[nodiscard]] std::string head() const;
    [[nodiscard]] FileContents contents() const;
    /// 0 unless the file is in a zip.
    [[nodiscard]] std::uint64_t inflatedSize() const { return entry_ != nullptr ? entry_->size : 0; }

private:
    friend class FileTree;
    [[nodiscard]] std::string symlinkTarget() const;

    std::string givenPath_;
    std::map<std::string, Node*, std::less<>> children_;
    std::map<std::string, Node*, std::less<>> foldedChildren_;
    Archive* archive_ = nullptr;
    const Archive::Entry* entry_ = nullptr;
    Node* mounted_ = nullptr;
    Node* original_ = nullptr;
    bool listed_ = false;
    bool granted_ = false;
};

/// Where a path leads.
struct Resolution {
    Node* node = nullptr;
    bool outside = false; ///< It leaves what may be read, so whether it exists is unknown.
};

/// Not thread-safe, but reading a Node is.
class FileTree {
public:
    FileTree();

    /// Opens a path that the user gave, and allows reading under it. "-" is the standard input.
    Node& grant(const std::string& path);
    /// Makes absolute paths start at this folder, as in a system root.
    void changeRoot(Node& folder);
    /// The folder inside a zip file.
    Node& mount(Node& zipFile);

    /// Makes paths that lead to `copy` lead to `original`, as the symlink that it replaced did.
    void alias(Node& copy, Node& original);

    /// The entries of a folder, sorted by name.
    std::vector<Node*> list(Node& folder);
    /// Follows `path` from `start` through symlinks, matching names as a Mac's disk does. Only what was granted, and
    /// what is under `reach`, is looked at.
    Resolution resolve(Node& start, std::string_view path, const Node* reach = nullptr);

private:
    Node& grantStandardInput();
    Node& childNamed(Node& folder, std::string_view name, Node::Kind kind);
    Node* find(Node& folder, std::string_view name);
    void readFolder(Node& folder);
    Resolution resolve(Node& start, std::string_view path, const Node* reach, unsigned depth);
    Resolution follow(Node& link, const Node* reach, unsigned depth);

    std::deque<Node> nodes_;
    std::vector<std::unique_ptr<Archive>> archives_;
    Node* root_;
    std::map<std::pair<const Node*, const Node*>, Resolution> followed_; ///< By symlink and reach.
};

/// A name as a Mac's disk compares it: without regard to letter case or to how accents are composed.
std::string foldedName(std::string_view name);

} // namespace catscan
