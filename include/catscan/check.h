#pragma once

#include <catscan/inputs.h>

namespace catscan {

enum class Severity : std::uint8_t { Note, Warning, Error };
std::string_view nameOf(Severity severity);

struct Rule {
    std::string_view name;
    bool onByDefault;
    std::string_view summary;
    std::string_view advice;
};

std::span<const Rule> rules();

/// Who supplies an implementation, in terms that survive rebuilding. Baselines and snapshots store these.
struct Provider {
    enum class Evidence : std::uint8_t {
        Confirmed, ///< A symbol or link map names the category.
        Assumed,   ///< It is the list's name, which a merge that left no trace would make wrong.
        Unknown,
    };
    std::string_view image;    ///< Process::roleOf.
    std::string_view category; ///< Empty for the class itself, and when unknown.
    std::string_view types;
    Evidence evidence = Evidence::Confirmed;
    /// These tell rivals apart where names do not. They are kept only for an implementation that has a rival, and each
    /// is empty or 0 where it is unknown.
    std::uint64_t code = 0;     ///< A fingerprint of its instructions.
    std::uint64_t siblings = 0; ///< A hash of the selectors of its category.
    std::string_view object;

    bool operator==(const Provider&) const = default;
};

/// One party to a finding: a method or, with no selector, a category, a class or, with no owner, an image.
struct Party {
    MethodEntry entry;
    Provider provider;
    Source source;
    std::string reason;   ///< Why it loses to the first party.
    std::string function; ///< Its name, if it is a function that sends or swizzles rather than an implementation.

    /// "-[Foo(A) test] in App (libKit.a(a.o), a.m:12)"
    [[nodiscard]] std::string description() const;
};

/// How Finding::cause starts for one library that is in several images, and for categories that share selectors.
inline constexpr std::string_view kLibraryTwiceCause = "library-twice";
inline constexpr std::string_view kOverlapCause = "overlap";

struct Finding {
    const Rule* rule = nullptr;
    Severity severity = Severity::Warning;
    std::string_view className; ///< Empty if it is not about a class, and likewise the selector.
    std::string selector;
    Side side = Side::Instance;
    std::string_view subject; ///< The category, property or image, where class and selector do not identify it.
    std::string summary;
    std::vector<Party> parties;
    bool hasWinner = false;           ///< The first party is the one that runs.
    std::vector<std::string> methods; ///< For `linked-twice`: the category's selectors, with their signs.
    std::vector<std::string_view> archs;
    std::vector<std::string_view> processes;
    std::vector<std::string_view> platforms;
    /// Equal for findings that one change would remove.
    std::string cause;
    /// For a conflict: the losing images that send the selector, and so run code that they did not write.
    std::vector<std::string_view> hurts;
    std::optional<bool> sameCode; ///< Whether the rivals' code is the same. Absent if unknown.

    /// The summary and every party on one line.
    [[nodiscard]] std::string message() const;
    /// That of the first party whose file is known, or null.
    [[nodiscard]] const Source* source() const;
};

struct CheckOptions {
    std::vector<std::string> enable;
    std::vector<std::string> disable;
    Filter filter;
    /// Static libraries that were linked into the product, for `dropped-category`.
    std::vector<std::shared_ptr<const Image>> linkedFrom;

    /// Throws for a rule name that does not exist.
    void validate() const;
    [[nodiscard]] bool isEnabled(std::string_view rule) const;
};

/// What is said of a process that was checked.
struct CheckedProcess {
    std::string name;
    std::string arch;
    std::string platform;
    OSRelease os;
    bool isPrediction = false;
    bool hasSystemImages = false;
};

struct CheckResult {
    /// Copies what the findings point at, and lets go of the processes and their files. The images of the findings'
    /// parties then have only their info().
    void releaseProcesses();
    /// Takes in the result of other inputs, which must have been released.
    void merge(CheckResult other);

    /// Errors first, and among equals those that hurt. A finding that several slices or processes share is here once.
    std::vector<Finding> findings;
    std::vector<CheckedProcess> checked;
    /// What the check assumed or could not look at, in sentences.
    std::vector<std::string> notes;
    /// What the findings point into.
    std::vector<std::shared_ptr<const Process>> processes;
    std::vector<std::shared_ptr<const Image>> linkedFrom;
    std::vector<std::shared_ptr<const void>> copies;
};

/// The result is a pass only if `inputs.problems()` then has nothing unreadable.
CheckResult check(Inputs& inputs, const CheckOptions& options = {});

} // namespace catscan
