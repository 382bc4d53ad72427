#pragma once

#include "code/trace.h"
#include "objc/tables.h"

namespace catscan {

/// Follows a +load or an initializer through the helpers, blocks and methods of its image to the runtime functions
/// that change method lists.
class SwizzleFinder {
public:
    SwizzleFinder(const CodeMap& code, const Tables& tables, const ListReader& lists);

    [[nodiscard]] Swizzling follow(std::uint64_t function, const Implementation* owner) const;

private:
    /// What one function does itself.
    struct Summary {
        bool swizzles = false;
        std::vector<std::uint64_t> functions; ///< Those it calls or takes the address of, blocks included.
        std::vector<std::string_view> sent;
        std::vector<std::string_view> named; ///< Selectors that it uses as values.
        std::vector<const Class*> classes;
    };
    /// A function, and the class or category whose `self` it runs with.
    struct Step {
        std::uint64_t function;
        const Implementation* owner;
    };
    using MethodsByName = ViewMap<llvm::SmallVector<Step, 1>>;

    [[nodiscard]] bool importsAnySwizzler() const;
    [[nodiscard]] Swizzling search(const Step& start) const;
    [[nodiscard]] const Summary& summaryOf(std::uint64_t function) const;
    [[nodiscard]] Summary summarize(std::uint64_t function) const;
    void addCall(const CallSite& call, Summary& summary) const;
    void addReference(const Value& reference, Summary& summary) const;
    [[nodiscard]] std::vector<Step> nextSteps(const Step& step, const Summary& summary) const;

    [[nodiscard]] std::string_view selectorIn(const Value& value) const;
    [[nodiscard]] std::string_view stringIn(const Value& value) const;
    [[nodiscard]] std::optional<std::uint64_t> pointerAt(std::uint64_t address) const;
    void addMethods(const Implementation& owner, MethodsByName& methods) const;
    [[nodiscard]] const MethodsByName& methodsOf(const Implementation& owner) const;

    const CodeMap& code_;
    const Tables& tables_;
    const ListReader& lists_;
    Lazy<bool> importsAnySwizzler_;
    Lazy<MethodsByName> categoryMethods_;
    LazyMap<std::uint64_t, Summary> summaries_;
    LazyMap<const Implementation*, MethodsByName> methods_;
    LazyMap<std::pair<std::uint64_t, const Implementation*>, Swizzling> results_;
    Budget steps_;
};

} // namespace catscan
