#include "check/rule.h"
#include "support/format.h"

#include <llvm/ADT/StringExtras.h>

namespace catscan {
namespace {

/// Whether a word reads as a tag and not as English: ADEum and XYZ, or dtx and sd, which have no vowel. Acronyms that
/// start ordinary names, such as URL and md5, are not tags.
bool startsWithTag(llvm::StringRef name) {
    const llvm::StringRef capitals = name.take_while(llvm::isUpper);
    const llvm::StringRef word = capitals.empty() ? name.take_while(llvm::isLower) : capitals;
    constexpr std::array kAcronyms{"url",  "uri", "json", "xml",  "html", "http",  "pdf", "png", "jpg",  "jpeg", "gif",
                                   "svg",  "rgb", "hsb",  "hsl",  "hsv",  "cmyk",  "md",  "sha", "aes",  "rsa",  "des",
                                   "hmac", "crc", "utf",  "uuid", "udid", "ascii", "iso", "rfc", "utc",  "gmt",  "csv",
                                   "css",  "js",  "sql",  "ssl",  "cg",   "ci",    "ns",  "ui",  "mime", "gzip", "api"};
    const auto isAcronym = [&](llvm::StringRef acronym) {
        return word.starts_with_insensitive(acronym) && word.size() <= acronym.size() + 1;
    };
    if (word.size() < 2 || word.size() == name.size() || std::ranges::any_of(kAcronyms, isAcronym))
        return false;
    return !capitals.empty() || word.find_first_of("aeiouy") == llvm::StringRef::npos;
}

/// abc_name, _abc_name and setAbc_name: all have an underscore after at least two letters of their first word.
bool hasPrefix(llvm::StringRef selector) {
    llvm::StringRef firstWord = selector.ltrim('_').split(':').first;
    if (const std::size_t underscore = firstWord.find('_'); underscore != llvm::StringRef::npos && underscore >= 2)
        return true;
    if (firstWord.size() > 3 && firstWord.starts_with("set") && llvm::isUpper(firstWord[3]))
        return startsWithTag(firstWord.drop_front(3)) ||
               startsWithTag(llvm::toLower(firstWord[3]) + firstWord.drop_front(4).str());
    return startsWithTag(firstWord);
}

void find(const ClassView& view, Findings& findings) {
    if (!view.cls.isExternal() && !view.cls.isSystem())
        return;
    view.forEachCategoryMethod([&](const MethodOrder& order, MethodOrder::Position position) {
        const MethodEntry entry = order.entry(position);
        if (hasPrefix(entry.method.selector) || isLoad(order.side, entry.method.selector))
            return;
        findings.push_back(
            {.className = view.cls.name,
             .selector = std::string(entry.method.selector),
             .side = order.side,
             .summary = fmt::format("{} has no prefix", messageName(view.cls, order.side, entry.method.selector)),
             .parties = {partyOf(view.process, entry)}});
    });
}

} // namespace

RuleDefinition unprefixedSelectorRule() {
    return {
        .rule = {"unprefixed-selector", false, "A category on an external class uses a selector with no prefix.",
                 "Give it a prefix, such as abc_name, so that it cannot collide with Apple's or another library's."},
        .checkClass = find};
}

} // namespace catscan
