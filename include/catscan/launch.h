// What the code does: the methods that it hooks, and the messages that it sends.
#pragma once

#include <catscan/runtime_class.h>

namespace catscan {

/// The code that a method runs, which swizzling can make any function.
struct Imp {
    enum class Kind : std::uint8_t { Unknown, Method, Function, Block };

    Kind kind = Kind::Unknown;
    const Image* image = nullptr; ///< Null for a method of a class that was not read.
    std::string_view imageName;   ///< Empty if even that is unknown.
    std::uint64_t address = 0;

    /// For a method, as its source has them.
    std::string_view className;
    std::string_view category;
    Side side = Side::Instance;
    std::string_view selector;
    Origin origin = Origin::List;
    /// Nothing that was read has this method or declares it, but the code that hooks it expects it.
    bool isAssumed = false;

    static Imp of(const MethodEntry& entry);
    /// A function's or block's; empty if it has none.
    [[nodiscard]] std::string_view symbol() const;
    /// "-[Foo(A) test]", "tracedDraw" or "a block in +[Foo load]".
    [[nodiscard]] std::string name() const;
    /// Whether it is the system's, or in a library that was not read.
    [[nodiscard]] bool isOutsideInputs() const {
        return kind == Kind::Method && (image == nullptr || image->info().isSystem);
    }

    bool operator==(const Imp&) const = default;
};

/// One method that code gives another implementation, or adds.
struct Swizzle {
    enum class Operation : std::uint8_t { Exchange, Replace, Add };
    enum class When : std::uint8_t { Launch, Later };

    std::string_view className; ///< Empty if unknown, and likewise the selector.
    std::optional<Side> side;
    std::string_view selector;
    Operation operation = Operation::Exchange;
    Imp replacement;
    std::optional<Imp> replaced;     ///< What the message ran before, if anything.
    std::string_view helperSelector; ///< For an exchange, what the old implementation then answers to.

    /// The `+load` or initializer that installs it or, for a later hook, the function that settles what is hooked.
    struct Installer {
        const Image* image = nullptr;
        std::uint64_t address = 0;
        std::string name;

        [[nodiscard]] Source source() const;
    };
    Installer by;
    When when = When::Launch;
    /// A test that cannot be decided may skip it, or its class or method may be absent.
    bool isConditional = false;

    /// "-[UIView layoutSubviews]", with `?` for what is unknown.
    [[nodiscard]] std::string target() const;
};

/// "exchange", "launch"
std::string_view nameOf(Swizzle::Operation operation);
std::string_view nameOf(Swizzle::When when);

/// What a `+load` or an initializer does to methods.
struct Swizzling {
    enum class Verdict : std::uint8_t { No, Yes, Unknown };

    Verdict verdict = Verdict::No;
    std::vector<std::string_view> selectors; ///< Those whose implementations it changes, helpers included. Sorted.
    bool isWhole = true;                     ///< False if some of its code was not followed, so it may do more.
};

/// What a message does once every `+load` and initializer has run.
struct AfterLaunch {
    enum class Ending : std::uint8_t { Returns, Recurses, Unrecognized, Unknown };

    /// The implementations that are entered as each passes the message on. The first is the one that runs.
    std::vector<Imp> chain;
    Ending ends = Ending::Unknown;
    std::string unrecognized; ///< The selector that nothing answers, if that is how it ends.
    bool isSwizzled = false;  ///< Swizzling has changed a method on the way.
    bool certain = true;
    bool isEndingCertain = true;      ///< Every path that was followed ends that way, whatever else is uncertain.
    std::vector<std::string> caveats; ///< Why it is not certain, beyond what the lookup itself leaves open.
    bool mayBeSwizzled = false;       ///< A hook whose class or selector is unknown may be on it.
};

/// "returns"
std::string_view nameOf(AfterLaunch::Ending ending);

/// A function that sends a selector, or names it.
struct Sender {
    enum class Kind : std::uint8_t {
        Send,
        Reference, ///< `@selector`, or a selector that nothing is seen to send.
        String,
    };

    const Image* image = nullptr;
    std::optional<std::uint64_t> function; ///< Absent if only data holds it.
    std::uint64_t address = 0;             ///< Of the first instruction there that refers to it.
    Kind kind = Kind::Send;

    /// Empty if only data holds it.
    [[nodiscard]] std::string functionName() const;
    [[nodiscard]] Source source() const;
};

struct SelectorUses {
    std::string selector;
    std::vector<MethodEntry> implementers;
    std::vector<Sender> senders;
    bool isPublicApi = false; ///< Some class or protocol of Apple's declares it.
};

} // namespace catscan
