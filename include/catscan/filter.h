#pragma once

#include <catscan/image.h>

namespace catscan {

/// Whether a pattern has a wildcard.
inline bool isGlob(std::string_view pattern) {
    return pattern.find_first_of("*?[") != std::string_view::npos;
}

/// Shell-style patterns that choose what is shown, never what is replayed. No patterns match everything.
struct Filter {
    std::vector<std::string> classes;   ///< Against the runtime name or the readable one.
    std::vector<std::string> selectors; ///< With or without a leading `-` or `+`.
    std::vector<std::string> images;    ///< Against the image's name, or the static library's that holds it.

    [[nodiscard]] bool passesClass(std::string_view runtimeName) const {
        return classes.empty() || matchesClass(runtimeName);
    }
    [[nodiscard]] bool passesSelector(Side side, std::string_view selector) const {
        return selectors.empty() || matchesSelector(side, selector);
    }
    [[nodiscard]] bool passesImage(std::string_view name) const { return images.empty() || matchesImage(name); }
    /// For a result that may be about no class or selector, given as empty, or about several `signedSelectors`.
    [[nodiscard]] bool passes(std::string_view className, Side side, std::string_view selector,
                              std::span<const std::string> signedSelectors = {}) const;
    [[nodiscard]] bool isEmpty() const { return classes.empty() && selectors.empty() && images.empty(); }

private:
    [[nodiscard]] bool matchesClass(std::string_view runtimeName) const;
    [[nodiscard]] bool matchesSelector(Side side, std::string_view selector) const;
    [[nodiscard]] bool matchesImage(std::string_view name) const;
};

} // namespace catscan
