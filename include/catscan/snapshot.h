#pragma once

#include <catscan/check.h>

namespace catscan {

struct ProcessBehaviour;

/// What a build does, without addresses or paths: who wins each selector, what runs at launch, and what is swizzled.
class Snapshot {
public:
    /// Classes are read as they are needed, so ask `inputs.problems()` after writing or comparing.
    explicit Snapshot(Inputs& inputs);
    /// Throws if the file is unreadable, damaged, or from a newer catscan.
    static Snapshot read(const std::string& path);
    /// Whether a path names a file that is meant as a snapshot, not as an input.
    static bool isSnapshotFile(const std::string& path);

    /// Hands the file's contents to `sink` in pieces. `isComplete` is asked last, and its answer is stored.
    void write(const std::function<void(std::string_view)>& sink, const std::function<bool()>& isComplete) const;

    /// Writes one file for inputs that are opened a part at a time. `forEachPart` hands over each part's snapshot.
    static void write(const std::function<void(const std::function<void(const Snapshot&)>&)>& forEachPart,
                      std::string_view os, const std::function<void(std::string_view)>& sink,
                      const std::function<bool()>& isComplete);

    /// The `--os` that it was taken with; empty for the default.
    [[nodiscard]] const std::string& os() const { return os_; }
    /// False for a file that was written from inputs that could not be read in full.
    [[nodiscard]] bool isComplete() const { return complete_; }
    /// For catscan's own use.
    [[nodiscard]] const std::vector<std::shared_ptr<const ProcessBehaviour>>& processes() const { return processes_; }

private:
    Snapshot() = default;

    std::string os_;
    bool complete_ = true;
    std::vector<std::shared_ptr<const ProcessBehaviour>> processes_;
};

struct Change {
    enum class Kind : std::uint8_t {
        WinnerChanged,
        CategoryRemoved,
        MethodRemoved,
        LoadRemoved,
        LoadMoved,
        LoadAdded,
        CategoryAdded,
        MethodAdded,
        ImageOrderChanged,
        SwizzleAdded,
        SwizzleRemoved,
        SwizzleMoved,
        InitializerAdded,
        InitializerRemoved,
    };
    static constexpr Kind kLastKind = Kind::InitializerRemoved;

    Kind kind = Kind::WinnerChanged;
    /// False for an addition that contests nothing, and for a reordering that changes no winner.
    bool changesBehaviour = true;
    std::string className; ///< Each of these is empty where it does not apply.
    std::string category;
    std::string selector;
    Side side = Side::Instance;
    std::vector<std::string> methods; ///< Of a category that was added or removed, with their signs.
    std::string image;
    std::string otherImage; ///< The former winner's.
    std::string message;
    std::vector<std::string> archs;
    std::vector<std::string> platforms;
    bool isOnSystemClass = false; ///< The inputs do not define the class.
    std::string cause;            ///< Equal for changes that have one cause.
};

/// "winner-changed"
std::string_view nameOf(Change::Kind kind);

struct Diff {
    std::vector<std::string> archs; ///< The slices that were compared.
    std::vector<Change> changes;
    std::vector<std::string> platforms;
    /// What could not be compared.
    std::vector<std::string> unknowns;
    /// What the comparison assumed.
    std::vector<std::string> assumptions;

    [[nodiscard]] bool changesBehaviour() const;
};

/// Compares the slices that both have, or only `arch`. Throws if they have no architecture in common.
Diff diff(const Snapshot& before, const Snapshot& after, const Filter& filter = {}, std::string_view arch = {});

} // namespace catscan
