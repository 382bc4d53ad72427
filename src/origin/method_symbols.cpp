#include "origin/method_symbols.h"

#include "support/swift_names.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace catscan {

std::optional<MethodName> MethodName::parse(std::string_view text, std::size_t selectorSize) {
    if (text.size() < 6 || (text[0] != '-' && text[0] != '+') || text[1] != '[')
        return std::nullopt;
    const std::size_t space = text.find(' ');
    const std::size_t close = selectorSize == kAnySize ? text.find(']') : space + 1 + selectorSize;
    if (space == std::string_view::npos || close >= text.size() || close < space || text[close] != ']')
        return std::nullopt;
    // ThinLTO adds a suffix to the methods that it shares between modules; `.cold` and the like are other functions.
    if (const std::string_view rest = text.substr(close + 1);
        !rest.empty() && rest.front() > ' ' && !rest.starts_with(".llvm."))
        return std::nullopt;
    std::size_t open = space;
    if (text[space - 1] == ')')
        open = std::min(text.rfind('(', space), space);
    return MethodName{text[0] == '-' ? Side::Instance : Side::Class, text.substr(2, open - 2),
                      open == space ? std::string_view() : text.substr(open + 1, space - open - 2),
                      text.substr(space + 1, close - space - 1)};
}

Attribution MethodSymbols::attribute(std::uint64_t address, const MethodName& expected) const {
    const auto entries = names_.at(address);
    if (entries.empty())
        return {};
    if (entries.size() > 1)
        return attributeFolded(entries, expected);
    // With one name there is no need to compare classes, whose runtime names can differ from those in the source.
    const std::string_view text = names_.textAt(entries.front());
    const auto name = MethodName::parse(text, expected.selector.size());
    if (name && name->side == expected.side && name->selector == expected.selector)
        return {Attribution::Kind::Named, name->category == expected.category, name->category, entries.front()};
    return attributeSwift(entries, expected);
}

Attribution MethodSymbols::attributeSwift(std::span<const NamesByAddress::Entry> entries,
                                          const MethodName& expected) const {
    constexpr std::size_t kMostFolded = 32;
    Attribution found;
    std::optional<std::string> module;
    for (const NamesByAddress::Entry& entry : entries | std::views::take(kMostFolded)) {
        if (!isSwiftSymbol(names_.textAt(entry)))
            continue;
        const auto own = extensionModuleOf(names_.name(entry));
        if (!own || (module && own != module) || entries.size() > kMostFolded)
            return {Attribution::Kind::Swift};
        module = own;
        found.entry = entry;
    }
    if (!module)
        return {};

    // Swift names a category after its module, and numbers them from the second.
    llvm::StringRef number = expected.category;
    found.kind = Attribution::Kind::Named;
    found.includesExpected = module->empty() || (number.consume_front(*module) && llvm::all_of(number, llvm::isDigit));
    found.category = found.includesExpected ? expected.category : modules_.intern(*module);
    return found;
}

/// Code folding can put thousands of names at one address, so they are sorted once instead of scanned for each method.
Attribution MethodSymbols::attributeFolded(std::span<const NamesByAddress::Entry> entries,
                                           const MethodName& expected) const {
    const auto methodOf = [](const Folded& f) {
        return std::tuple(f.entry.offset, f.name.side, f.name.selector, f.name.className);
    };
    const auto& folded = folded_.get([&] {
        std::vector<Folded> all;
        const auto every = names_.entries();
        for (std::size_t index = 0; index < every.size(); ++index)
            if ((index > 0 && every[index - 1].offset == every[index].offset) ||
                (index + 1 < every.size() && every[index + 1].offset == every[index].offset))
                if (const auto name = MethodName::parse(names_.name(every[index])))
                    all.push_back({every[index], *name});
        std::ranges::stable_sort(all, {}, [&](const Folded& f) { return std::pair(methodOf(f), f.name.category); });
        return all;
    });

    // A category in Objective-C on a Swift class uses the class's unqualified name.
    const std::string readable = displayName(expected.className);
    Folded wanted{entries.front(), expected};
    wanted.name.className =
        std::string_view(readable).substr(isMangled(expected.className) ? readable.rfind('.') + 1 : 0);
    auto matches = std::ranges::equal_range(folded, methodOf(wanted), {}, methodOf);
    if (matches.empty()) {
        // An object file's first function shares its address with an assembler label.
        matches =
            std::ranges::equal_range(folded, wanted.entry.offset, {}, [](const Folded& f) { return f.entry.offset; });
        if (matches.size() != 1 || matches.front().name.side != expected.side ||
            matches.front().name.selector != expected.selector)
            return attributeSwift(entries, expected);
    }
    const auto own =
        std::ranges::lower_bound(matches, expected.category, {}, [](const Folded& f) { return f.name.category; });
    const bool includesExpected = own != matches.end() && own->name.category == expected.category;
    const Folded& chosen = includesExpected ? *own : matches.front();
    const bool agree = matches.front().name.category == matches.back().name.category;
    return {agree ? Attribution::Kind::Named : Attribution::Kind::Ambiguous, includesExpected, chosen.name.category,
            chosen.entry};
}

} // namespace catscan
