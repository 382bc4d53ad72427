#include "input/file_tree.h"

#include "support/format.h"
#include "support/limits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <fcntl.h>
#include <filesystem>
#include <unistd.h>
#include <utf8proc.h>

namespace catscan {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStandardInput = "-";
constexpr unsigned kHeadBytes = 64;
constexpr unsigned kLongestSymlink = 4096;

Node::Kind kindOf(const fs::directory_entry& entry) {
    std::error_code ignored; // An entry that vanished is passed over like a pipe.
    if (entry.is_symlink(ignored))
        return Node::Kind::Symlink;
    if (entry.is_directory(ignored))
        return Node::Kind::Folder;
    return entry.is_regular_file(ignored) ? Node::Kind::File : Node::Kind::Special;
}

} // namespace

std::string foldedName(std::string_view name) {
    utf8proc_uint8_t* folded = nullptr;
    const auto length =
        utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), static_cast<utf8proc_ssize_t>(name.size()),
                     &folded, static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD));
    const std::unique_ptr<void, void (*)(void*)> owner(folded, std::free);
    return length < 0 ? std::string(name) : std::string(folded, folded + length);
}

std::string Node::path() const {
    if (!givenPath_.empty() || parent == nullptr)
        return givenPath_;
    return parent->path() + '/' + name;
}

std::string Node::diskPath() const {
    if (parent == nullptr)
        return "/";
    return (parent->parent == nullptr ? "" : parent->diskPath()) + '/' + name;
}

bool Node::isUnder(const Node* folder) const {
    const Node* node = this;
    while (node != nullptr && node != folder)
        node = node->parent;
    return node != nullptr;
}

bool Node::hasExtension(std::string_view extension) const {
    return llvm::StringRef(name).ends_with_insensitive(extension);
}

std::string Node::head() const {
    if (inArchive())
        return archive_->peek(*entry_, kHeadBytes);
    std::string head(kHeadBytes, '\0');
    const int file = open(diskPath().c_str(), O_RDONLY | O_CLOEXEC);
    const ssize_t length = file < 0 ? -1 : read(file, head.data(), head.size());
    const int error = errno;
    if (file >= 0)
        close(file);
    if (length < 0)
        throw Error("cannot be read: " + std::generic_category().message(error));
    head.resize(static_cast<std::size_t>(length));
    return head;
}

FileContents Node::contents() const {
    return inArchive() ? archive_->inflate(*entry_) : mapFile(diskPath());
}

std::string Node::symlinkTarget() const {
    if (inArchive())
        return archive_->peek(*entry_, kLongestSymlink);
    std::error_code ignored;
    return fs::read_symlink(diskPath(), ignored);
}

FileTree::FileTree() : root_(&nodes_.emplace_back()) {}

Node& FileTree::childNamed(Node& folder, std::string_view name, Node::Kind kind) {
    const auto [place, isNew] = folder.children_.try_emplace(std::string(name));
    if (isNew) {
        Node& child = nodes_.emplace_back();
        child.name = name;
        child.parent = &folder;
        child.kind = kind;
        child.archive_ = folder.archive_;
        place->second = &child;
    }
    return *place->second;
}

Node& FileTree::grantStandardInput() {
    Node& top = nodes_.emplace_back();
    top.archive_ = archives_.emplace_back(openStandardInput()).get();
    top.granted_ = true;
    const Archive::Entry& entry = top.archive_->entries().front();
    Node& file = childNamed(top, entry.name, Node::Kind::File);
    file.entry_ = &entry;
    file.givenPath_ = std::string(kStandardInput);
    return file;
}

Node& FileTree::grant(const std::string& path) {
    if (path == kStandardInput)
        return grantStandardInput();
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    if (error)
        throw Error(path, "cannot be read: " + error.message());
    Node* node = &nodes_.front();
    for (const fs::path& name : real.relative_path())
        node = &childNamed(*node, name.native(), Node::Kind::Folder);
    node->kind = kindOf(fs::directory_entry(real, error));
    if (node->kind == Node::Kind::Special)
        throw Error(path, "is a pipe or a device, not a file or a folder");
    node->givenPath_ = llvm::StringRef(path).rtrim('/');
    node->granted_ = true;
    followed_.clear();
    return *node;
}

void FileTree::changeRoot(Node& folder) {
    root_ = &folder;
    followed_.clear();
}

void FileTree::alias(Node& copy, Node& original) {
    copy.original_ = &original;
    followed_.clear();
}

Node& FileTree::mount(Node& zipFile) {
    if (zipFile.mounted_ != nullptr)
        return *zipFile.mounted_;
    Archive& zip = *archives_.emplace_back(openArchive(zipFile.contents(), zipFile.archive_));
    Node& top = nodes_.emplace_back();
    top.name = fs::path(zipFile.name).stem();
    top.givenPath_ = zipFile.path();
    top.archive_ = &zip;
    top.granted_ = true;
    for (const Archive::Entry& entry : zip.entries()) {
        llvm::SmallVector<llvm::StringRef> names;
        llvm::StringRef(entry.name).split(names, '/', -1, /*KeepEmpty=*/false);
        if (names.size() > limits::kFolderDepth)
            throw Error(fmt::format("the zip's folders are nested past the limit of {}", limits::kFolderDepth));
        // As unzip does, keep a name that climbs out of the zip inside it.
        llvm::erase_if(names, [](llvm::StringRef name) { return name == "." || name == ".."; });
        Node* node = &top;
        // What has entries under it is a folder, even if its own entry lacks the closing slash.
        for (const llvm::StringRef name : names) {
            node->kind = Node::Kind::Folder;
            node = &childNamed(*node, name, Node::Kind::Folder);
        }
        if (node != &top && !entry.name.ends_with('/') && node->children_.empty()) {
            node->kind = entry.isSymlink ? Node::Kind::Symlink : Node::Kind::File;
            node->entry_ = &entry;
        }
    }
    zipFile.mounted_ = &top;
    return top;
}

void FileTree::readFolder(Node& folder) {
    if (folder.listed_ || folder.inArchive())
        return;
    std::error_code error;
    for (fs::directory_iterator entry(folder.diskPath(), error), end; !error && entry != end; entry.increment(error))
        childNamed(folder, entry->path().filename().native(), kindOf(*entry));
    if (error)
        throw Error(folder.path(), "cannot be listed: " + error.message());
    folder.listed_ = true;
}

std::vector<Node*> FileTree::list(Node& folder) {
    readFolder(folder);
    std::vector<Node*> entries;
    entries.reserve(folder.children_.size());
    for (const auto& [name, child] : folder.children_)
        entries.push_back(child);
    return entries;
}

Node* FileTree::find(Node& folder, std::string_view name) {
    readFolder(folder);
    if (const auto exact = folder.children_.find(name); exact != folder.children_.end())
        return exact->second;
    if (folder.foldedChildren_.empty())
        for (const auto& [childName, child] : folder.children_)
            folder.foldedChildren_.try_emplace(foldedName(childName), child);
    const auto folded = folder.foldedChildren_.find(foldedName(name));
    return folded == folder.foldedChildren_.end() ? nullptr : folded->second;
}

Resolution FileTree::resolve(Node& start, std::string_view path, const Node* reach) {
    return resolve(start, path, reach, 0);
}

/// Each link is followed once, however many paths go through it. Meanwhile it leads nowhere, which ends a loop.
Resolution FileTree::follow(Node& link, const Node* reach, unsigned depth) {
    if (const auto known = followed_.find({&link, reach}); known != followed_.end())
        return known->second;
    if (depth >= limits::kSymlinkHops)
        return {};
    const std::string path = link.symlinkTarget();
    Resolution& target = followed_[{&link, reach}];
    return target = resolve(*link.parent, path, reach, depth + 1);
}

Resolution FileTree::resolve(Node& start, std::string_view path, const Node* reach, unsigned depth) {
    const auto mayRead = [&](const Node* node) {
        while (node != nullptr && !node->granted_ && node != reach)
            node = node->parent;
        return node != nullptr;
    };
    constexpr Resolution kOutside{.outside = true};
    if (path.starts_with('/') && start.inArchive())
        return kOutside;
    Node* node = path.starts_with('/') ? root_ : &start;
    for (const llvm::StringRef name : llvm::split(path, '/')) {
        if (name.empty() || name == ".")
            continue;
        if (node->kind != Node::Kind::Folder)
            return {};
        if (name == "..") {
            node = node == root_ ? node : node->parent;
            if (node == nullptr)
                return kOutside;
        } else if (!mayRead(node)) {
            // Only the way down to something granted is known here, and the disk is not asked.
            const auto known = node->children_.find(std::string_view(name));
            if (known == node->children_.end() || known->second->kind == Node::Kind::Symlink)
                return kOutside;
            node = known->second;
        } else if (node = find(*node, name); node == nullptr) {
            return {};
        } else if (node->original_ != nullptr) {
            node = node->original_;
        } else if (node->kind == Node::Kind::Symlink) {
            const Resolution target = follow(*node, reach, depth);
            if (target.node == nullptr)
                return target;
            node = target.node;
        }
    }
    return mayRead(node) ? Resolution{node} : kOutside;
}

} // namespace catscan
