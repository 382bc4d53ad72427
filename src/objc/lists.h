#pragma once

#include "objc/record.h"
#include "support/problem_log.h"

namespace catscan {

/// Decodes method, property, ivar and protocol lists. Damage is logged, and leaves the list incomplete.
class ListReader {
public:
    ListReader(const Slice& slice, ProblemLog& log);

    /// Origins are left for origin/ to fill in.
    [[nodiscard]] MethodList methods(ListRef list) const;
    [[nodiscard]] List<std::string_view> selectors(ListRef list) const;
    [[nodiscard]] List<Property> properties(ListRef list) const;
    [[nodiscard]] List<Ivar> ivars(ListRef list) const;
    [[nodiscard]] List<std::string_view> protocols(ListRef list) const;
    /// Throws if it is damaged.
    [[nodiscard]] Protocol protocolAt(std::uint64_t address) const;
    [[nodiscard]] List<Method> protocolMethods(const Protocol& protocol, Side side, bool optional) const;
    [[nodiscard]] List<std::string_view> protocolProperties(ListRef list) const;

    /// The bytes that an implementation's lists take up, not counting any that are damaged.
    [[nodiscard]] std::uint64_t storedSize(const Implementation& owner, ListRef ivars = {}) const;

private:
    struct Layout {
        std::uint64_t first = 0;
        std::uint64_t count = 0;
        std::uint64_t entrySize = 0;
        std::uint32_t flags = 0;
    };

    [[nodiscard]] Layout entryLayout(ListRef list, const char* structure, std::uint32_t sizeMask = ~0U) const;
    [[nodiscard]] Layout methodLayout(ListRef list) const;
    [[nodiscard]] std::string_view selectorAt(const Record& entry, const Layout& layout) const;
    [[nodiscard]] Layout protocolLayout(ListRef list) const;
    template <typename T, typename ReadLayout, typename ReadEntry>
    void readList(ListRef list, const char* structure, List<T>& into, const T& placeholder, ReadLayout readLayout,
                  ReadEntry readEntry) const;
    [[nodiscard]] List<Pointer> protocolPointers(ListRef list) const;

    const Slice& slice_;
    ProblemLog& log_;
    std::uint64_t pointerSize_;
};

} // namespace catscan
