#pragma once

#include "origin/debug_files.h"

namespace catscan {

/// Recovers where an image's methods were written, from its symbols, then its link map, then its dSYM.
class Origins {
public:
    /// `debugFiles` can be null.
    Origins(const LoadCommands& commands, const ImageInfo& image, std::shared_ptr<DebugFiles> debugFiles);

    /// Sets each method's category and origin, and whether the list is merged.
    void annotate(const Implementation& owner, Side side, MethodList& list) const;
    [[nodiscard]] Source sourceOf(const Implementation& owner, const Method& method) const;
    [[nodiscard]] Source sourceOf(std::uint64_t function) const;
    /// Empty if nothing names the function.
    [[nodiscard]] std::string_view symbolAt(std::uint64_t address) const;
    /// Demangled; empty if nothing names it.
    [[nodiscard]] std::string functionName(std::uint64_t address) const;

    /// Why source lines are missing, if its DWARF or its dSYM's was found to be damaged.
    [[nodiscard]] std::optional<std::string> lineFailure() const;

    [[nodiscard]] const LinkMap* linkMap() const { return linkMap_; }
    /// How many of these methods the link map does not have at their address.
    [[nodiscard]] std::size_t countStale(const Implementation& owner, Side side, const MethodList& list) const;
    void markLinkMapStale() { linkMapIsStale_ = true; }
    [[nodiscard]] const MethodSymbols& symbols() const;

private:
    void addDebugInformation(std::uint64_t function, const MethodName& name, Source& source) const;
    [[nodiscard]] const Dsym* dsym() const;
    /// The table of names with this rank, if there is one, and the origin that it gives.
    [[nodiscard]] std::pair<const MethodSymbols*, Origin> table(std::size_t rank) const;

    const LoadCommands& commands_;
    const ImageInfo& image_;
    std::shared_ptr<DebugFiles> debugFiles_;
    const LinkMap* linkMap_;
    bool linkMapIsStale_ = false;
    LineTable lines_;
    Lazy<MethodSymbols> symbols_;
    Lazy<const Dsym*> dsym_;
    Lazy<DebugMap> debugMap_;
};

} // namespace catscan
