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

    bool operator==(const Provider&) const = default;
};

/// One side of a finding: a method or, with no selector, a category, a class or, with no owner, an image.
struct Party {
    MethodEntry entry;
    Provider provider;
    Source source;
    std::string reason; ///< Why it loses to the first party.

    /// "-[Foo(A) test] in App (libKit.a(a.o), a.m:12)"
    [[nodiscard]] std::string description() const;
};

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

struct CheckResult {
    /// Errors first. A finding that several slices or processes share is here once.
    std::vector<Finding> findings;
    /// What the findings point into.
    std::vector<std::shared_ptr<const Process>> processes;
    std::vector<std::shared_ptr<const Image>> linkedFrom;
};

/// The result is a pass only if `inputs.problems()` then has nothing unreadable.
CheckResult check(Inputs& inputs, const CheckOptions& options = {});

} // namespace catscan
