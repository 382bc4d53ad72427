#include <catscan/filter.h>

#include <algorithm>
#include <fnmatch.h>

namespace catscan {
namespace {

bool matches(const char* pattern, std::string_view text) {
    const std::string_view glob = pattern;
    // Most patterns are plain names, and most texts differ from a pattern before its first wildcard.
    const std::size_t plain = std::min(glob.find_first_of("*?[\\"), glob.size());
    if (glob == text || !text.starts_with(glob.substr(0, plain)) || plain == glob.size())
        return glob == text;
    return fnmatch(pattern, std::string(text).c_str(), 0) == 0;
}

bool matchesAny(const std::vector<std::string>& patterns, std::string_view text) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches(pattern.c_str(), text); });
}

} // namespace

bool Filter::matchesClass(std::string_view runtimeName) const {
    return matchesAny(classes, runtimeName) ||
           (isMangled(runtimeName) && matchesAny(classes, displayName(runtimeName)));
}

bool Filter::matchesSelector(Side side, std::string_view selector) const {
    return std::ranges::any_of(selectors, [&](const std::string& pattern) {
        const bool isSigned = pattern.starts_with('-') || pattern.starts_with('+');
        return (!isSigned || pattern.front() == signOf(side)) &&
               matches(pattern.c_str() + (isSigned ? 1 : 0), selector);
    });
}

bool Filter::passes(std::string_view className, Side side, std::string_view selector,
                    std::span<const std::string> signedSelectors) const {
    const auto matchesSigned = [&](std::string_view method) {
        return !method.empty() && matchesSelector(method[0] == '+' ? Side::Class : Side::Instance, method.substr(1));
    };
    return (classes.empty() || (!className.empty() && matchesClass(className))) &&
           (selectors.empty() || (!selector.empty() && matchesSelector(side, selector)) ||
            std::ranges::any_of(signedSelectors, matchesSigned));
}

bool Filter::matchesImage(std::string_view name) const {
    return matchesAny(images, name) || std::ranges::count(images, std::string(name) + ".framework") != 0 ||
           matchesAny(images, libraryName(name));
}

} // namespace catscan
