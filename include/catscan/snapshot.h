#pragma once

#include <catscan/check.h>

namespace catscan {

struct ProcessBehaviour;

/// What a build does, without addresses or paths: who wins each selector, and the order of `+load`.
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
    };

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
};

/// "winner-changed"
std::string_view nameOf(Change::Kind kind);

struct Diff {
    std::vector<std::string> archs; ///< The slices that were compared.
    std::vector<Change> changes;
    /// What could not be compared, mostly because a side is stripped.
    std::vector<std::string> unknowns;

    [[nodiscard]] bool changesBehaviour() const;
};

/// Compares the slices that both have, or only `arch`. Throws if they have no architecture in common.
Diff diff(const Snapshot& before, const Snapshot& after, const Filter& filter = {}, std::string_view arch = {});

} // namespace catscan
