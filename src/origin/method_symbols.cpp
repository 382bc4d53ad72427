#include "origin/method_symbols.h"

#include "support/swift_names.h"

#include <algorithm>

namespace catscan {

std::optional<MethodName> MethodName::parse(std::string_view symbol) {
    if (symbol.size() < 6 || (symbol[0] != '-' && symbol[0] != '+') || symbol[1] != '[')
        return std::nullopt;
    // ThinLTO adds a suffix to the methods that it shares between modules; `.cold` and the like are other functions.
    if (symbol.back() != ']')
        symbol = symbol.substr(0, symbol.find("].llvm.") + 1);
    const std::size_t space = symbol.find(' ');
    if (space == std::string_view::npos || space + 2 > symbol.size())
        return std::nullopt;
    MethodName name{.side = symbol[0] == '-' ? Side::Instance : Side::Class,
                    .className = symbol.substr(2, space - 2),
                    .selector = symbol.substr(space + 1, symbol.size() - space - 2)};
    if (const std::size_t open = name.className.ends_with(')') ? name.className.find('(') : std::string_view::npos;
        open != std::string_view::npos) {
        name.category = name.className.substr(open + 1, name.className.size() - open - 2);
        name.className = name.className.substr(0, open);
    }
    return name;
}

Attribution MethodSymbols::attribute(std::uint64_t address, const MethodName& expected, std::size_t& hint) const {
    const auto entries = names_.at(address, hint);
    if (entries.empty())
        return {};
    if (entries.size() > 1)
        return attributeFolded(entries, expected);
    // With one name there is no need to compare classes, whose runtime names can differ from those in the source.
    const std::string_view symbol = names_.name(entries.front());
    const auto name = MethodName::parse(symbol);
    if (name && name->side == expected.side && name->selector == expected.selector)
        return {Attribution::Kind::Named, name->category == expected.category, name->category, entries.front()};
    return {isSwiftSymbol(symbol) ? Attribution::Kind::Swift : Attribution::Kind::None};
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
            return {isSwiftSymbol(names_.name(entries.back())) ? Attribution::Kind::Swift : Attribution::Kind::None};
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
