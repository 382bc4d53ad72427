#pragma once

#include <catscan/associations.h>
#include <catscan/filter.h>
#include <catscan/launch.h>
#include <catscan/runtime_class.h>

#include <memory>

namespace catscan {

/// A `+load` method or a static initializer.
struct Call {
    const Image* image = nullptr;
    std::optional<MethodEntry> load; ///< Absent for an initializer.
    Initializer initializer;
    Swizzling swizzling;

    [[nodiscard]] std::string name() const;
    [[nodiscard]] std::uint64_t address() const { return load ? load->method.imp : initializer.address; }
};

struct Message {
    Side side = Side::Instance;
    std::string className; ///< The runtime name or the readable one.
    std::string selector;

    /// Reads `-[Foo test]` or `+[Foo make]`. A category in parentheses is ignored, as it is in a message send.
    static std::optional<Message> parse(std::string_view text);
    /// The messages that a crash line or a whole crash log calls unrecognized.
    static std::vector<Message> findUnrecognized(std::string_view log);
    [[nodiscard]] std::string text() const;
};

/// Why one implementation is found before another.
struct Reason {
    enum class Kind : std::uint8_t {
        LinkerMerge,
        CategoryOverClass,
        CategoryOrder,
        LinkOrder,
        ImagePriority,
        Dlopen,
        Subclass
    };
    Kind kind = Kind::CategoryOverClass;
    std::string text;
    bool certain = true;
};

struct Rival {
    MethodEntry entry;
    Reason reason;
};

/// What a message runs.
struct Answer {
    struct Step {
        const RuntimeClass* cls;
        Side side;
    };

    Message message;
    /// The classes searched, up to the one that has the method or the first that was not read.
    std::vector<Step> path;
    std::optional<MethodEntry> winner;
    /// The winner is the empty `+initialize` that the runtime gives to this root class.
    const RuntimeClass* runtimeInitializeOf = nullptr;
    std::vector<Rival> rivals;
    /// False if something that was not read could change the answer; `caveats` says what.
    bool certain = true;
    std::vector<std::string> caveats;
    /// A category on NSObject that the lookup would reach if the unread classes in between lack the method.
    std::optional<MethodEntry> mayInherit;
    AfterLaunch afterLaunch;
    std::vector<const Call*> swizzlers; ///< The first 32 that change a method of this name. A caveat counts the rest.
    /// The first 32 hooks that may be on the message's way, at launch or later.
    std::vector<const Swizzle*> swizzles;
    /// Where nothing implements it: who sends the selector, and methods that are nearly the one asked for.
    std::vector<Sender> senders;
    std::vector<MethodEntry> nearMisses;
    std::vector<MethodEntry>
        leftOut; ///< For a caller that has the static libraries: the methods that the linker dropped.

    [[nodiscard]] bool isImplemented() const { return winner || runtimeInitializeOf != nullptr; }
};

/// A library that a process links and that is not among the images read.
struct UnreadLibrary {
    enum class Kind : std::uint8_t { System, NotFound, MissingWeak };
    std::string installName;
    Kind kind = Kind::System;
};

inline constexpr std::string_view kMainRole = "(main)";

class Launch;
struct Hook;
class Runtime;
class Senders;

/// One executable in one architecture, replayed as one OS release would load it. Safe to use from several threads.
/// It keeps its images alive.
class Process {
public:
    explicit Process(std::unique_ptr<Runtime> runtime);
    ~Process();

    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] const std::string& arch() const;
    [[nodiscard]] const Target& target() const;
    /// "ios-simulator"
    [[nodiscard]] const std::string& platformName() const;
    [[nodiscard]] const OSRelease& os() const;
    /// There is no executable: the libraries are replayed as if an app linked them in the order given.
    [[nodiscard]] bool isPrediction() const;

    /// The images read, highest priority first: the categories of each go in front of those of the next.
    [[nodiscard]] std::vector<const Image*> images() const;
    [[nodiscard]] std::vector<UnreadLibrary> unreadLibraries() const;
    /// Images embedded in the bundle that no process links.
    [[nodiscard]] std::vector<const Image*> neverLoaded() const;
    /// Images that only delay-init links reach, which the runtime does not see until something opens them.
    [[nodiscard]] std::vector<const Image*> delayed() const;
    /// Which of those two kinds were replayed as if they were opened, in sentences.
    [[nodiscard]] std::vector<std::string> assumptions() const;
    /// Whether any library came from Options::system.
    [[nodiscard]] bool hasSystemImages() const;
    /// "iOS 26.5": the SDK whose public API stands in for the system. Empty if Options::system was given.
    [[nodiscard]] std::string_view publicApiName() const;
    /// A name for an image that survives renaming its file: kMainRole, or the end of its install name.
    [[nodiscard]] std::string_view roleOf(const Image& image) const;

    /// The classes that the inputs extend but do not define, by name, then those that they define, by image.
    [[nodiscard]] std::span<const RuntimeClass* const> classes() const;
    /// The classes of a name, runtime or readable, the system's too. The first is the one that objc_getClass finds.
    [[nodiscard]] std::vector<const RuntimeClass*> classesNamed(std::string_view name) const;
    /// For two entries of one class: whether the winner stays ahead whatever was not read, and why it is ahead.
    [[nodiscard]] bool certainlyBeats(const MethodEntry& winner, const MethodEntry& rival) const;
    [[nodiscard]] Reason explain(const MethodEntry& winner, const MethodEntry& rival) const;

    /// Where several classes share a name, the answer is for the one that lookup by name finds among those in
    /// `filter`'s images.
    [[nodiscard]] std::vector<Answer> why(std::span<const Message> messages, const Filter& filter = {}) const;
    /// The answer of every class that `filter` passes and that is known to respond to one of its selectors. An
    /// inherited answer has no path or rivals: they are in the answer of the class that it is inherited from.
    [[nodiscard]] std::vector<Answer> whyEveryClass(const Filter& filter) const;

    /// Every +load and static initializer, in call order.
    [[nodiscard]] const std::vector<Call>& loadOrder() const;
    /// Every hook: those of the launch in the order installed, and then those that code may install later.
    [[nodiscard]] const std::vector<Swizzle>& swizzles() const;
    /// What was not followed in finding those, in sentences.
    [[nodiscard]] std::vector<std::string> swizzlingGaps() const;
    /// Who implements and who sends each selector that a pattern matches. A pattern with no wildcard is always listed.
    [[nodiscard]] std::vector<SelectorUses> uses(std::span<const std::string> patterns) const;
    [[nodiscard]] const Associations& associations() const;

    [[nodiscard]] std::vector<Problem> problems() const;

    /// For catscan's own use.
    [[nodiscard]] const Runtime& runtime() const { return *runtime_; }
    [[nodiscard]] const Launch& launch() const;
    [[nodiscard]] const std::vector<Hook>& hooks() const;
    [[nodiscard]] const Senders& senders() const;

private:
    struct Analyses;

    std::unique_ptr<Runtime> runtime_;
    std::unique_ptr<Analyses> analyses_;
};

} // namespace catscan
