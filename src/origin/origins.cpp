#include "origin/origins.h"

#include "support/string_map.h"

#include <llvm/Demangle/Demangle.h>

namespace catscan {
namespace {

constexpr std::size_t kTables = 3;
constexpr std::size_t kLinkMapRank = 1;

/// lld joins the names of the categories that it merges with bars, and older ld64 with commas.
bool isJoinedName(std::string_view name) {
    return std::ranges::any_of(name, [](char letter) { return letter == '|' || letter == ','; });
}

llvm::SmallVector<bool, 128> findRepeats(const std::vector<Method>& methods) {
    llvm::SmallVector<bool, 128> repeated(methods.size());
    FirstSeen selectors(methods.size());
    for (std::size_t index = 0; index < methods.size(); ++index)
        if (const std::size_t first = selectors.add(methods[index].selector);
            first != index && methods[index].selector != kUnreadable)
            repeated[first] = repeated[index] = true;
    return repeated;
}

/// Whether a mangled name may hold a substitution or a template parameter, such as S0_ or T_. Each can double what the
/// demangler prints. An initializer's has only identifiers, unless it is in a template.
bool mayReferBack(llvm::StringRef name) {
    for (std::size_t length = 0; !(name = name.ltrim("NL")).consumeInteger(10, length);)
        name = name.substr(length);
    return name.contains('_');
}

std::string readableName(std::string_view symbol) {
    // The demangler recurses on a name's nesting, and any number of initializers can share a name.
    constexpr std::size_t kLongest = 512;
    const std::string name = symbol.size() <= kLongest && symbol.starts_with("_Z") && !mayReferBack(symbol.substr(2))
                                 ? llvm::demangle(symbol)
                                 : std::string(symbol);
    return name.size() <= kLongest ? name : name.substr(0, kLongest) + "...";
}

} // namespace

std::string Source::text() const {
    // Beside a source file, an object file says something only if it is in a library.
    std::string place = file.empty() || object.ends_with(')') ? object : "";
    if (!file.empty())
        (place += place.empty() ? "" : ", ") += leafName(file);
    if (line != 0)
        (place += ':') += std::to_string(line);
    return place;
}

Origins::Origins(const LoadCommands& commands, const ImageInfo& image, std::shared_ptr<DebugFiles> debugFiles)
    : commands_(commands), image_(image), debugFiles_(std::move(debugFiles)),
      linkMap_(debugFiles_ ? debugFiles_->linkMapFor(image) : nullptr), lines_(commands) {}

const MethodSymbols& Origins::symbols() const {
    return symbols_.get([&] { return MethodSymbols(NamesByAddress::ofSymbols(commands_, true)); });
}

const Dsym* Origins::dsym() const {
    return dsym_.get([&] { return debugFiles_ ? debugFiles_->dsymFor(image_) : nullptr; });
}

std::pair<const MethodSymbols*, Origin> Origins::table(std::size_t rank) const {
    if (rank == 0)
        return {&symbols(), Origin::Symbol};
    if (rank == kLinkMapRank)
        return {linkMap_ != nullptr ? &linkMap_->symbols() : nullptr, Origin::LinkMap};
    return {dsym() != nullptr ? &dsym()->symbols() : nullptr, Origin::Symbol};
}

void Origins::annotate(const Implementation& owner, Side side, MethodList& list) const {
    const auto repeated = findRepeats(list.entries);
    const bool joined = isJoinedName(owner.categoryName);
    list.merged = joined || llvm::is_contained(repeated, true);
    for (Method& method : list.entries)
        method.origin = Origin::Unknown;

    std::size_t open = list.entries.size();
    for (std::size_t rank = 0; rank < kTables && open > 0; ++rank) {
        const auto [symbols, origin] = table(rank);
        for (std::size_t index = 0; symbols != nullptr && index < list.entries.size(); ++index) {
            Method& method = list.entries[index];
            // Rivals that swapped places agree with an old map in address and selector.
            if (method.origin != Origin::Unknown || (origin == Origin::LinkMap && linkMapIsStale_ && repeated[index]))
                continue;
            const Attribution found =
                symbols->attribute(method.imp, {side, owner.className, owner.categoryName, method.selector});
            // A folded function is the list's own if that is among its names and the list has no rival for it.
            if (found.kind == Attribution::Kind::Named || (found.includesExpected && !repeated[index])) {
                method.category = found.category;
                method.origin = origin;
                method.confirmed = true;
            } else if (found.kind == Attribution::Kind::Swift && !repeated[index] && !joined) {
                method.category = owner.categoryName;
                method.origin = Origin::List;
            }
            list.merged |= found.kind >= Attribution::Kind::Named && !found.includesExpected;
            open -= method.origin != Origin::Unknown ? 1 : 0;
        }
    }

    // An object file needs no symbols to be believed: the compiler merges nothing, and `ld -r` keeps them when it does.
    if (!list.merged)
        for (Method& method : list.entries) {
            method.category = owner.categoryName;
            method.origin = Origin::List;
            method.confirmed |= commands_.isObject();
        }
}

std::size_t Origins::countStale(const Implementation& owner, Side side, const MethodList& list) const {
    const MethodSymbols& rows = linkMap_->symbols();
    return static_cast<std::size_t>(std::ranges::count_if(list.entries, [&](const Method& method) {
        if (rows.attribute(method.imp, {side, owner.className, owner.categoryName, method.selector}).kind !=
            Attribution::Kind::None)
            return false;
        const auto there = rows.names().at(method.imp);
        return method.selector != kUnreadable && linkMap_->namelessRowAround(method.imp) == nullptr &&
               (there.empty() || rows.names().name(there.front()) != "<deduplicated_symbol>");
    }));
}

Source Origins::sourceOf(const Implementation& owner, const Method& method) const {
    Source source;
    if (linkMap_ != nullptr && !linkMapIsStale_)
        if (const NamesByAddress::Entry* row = linkMap_->namelessRowAround(method.imp))
            source.object = linkMap_->objectOf(*row);
    if (method.origin == Origin::Unknown)
        return source;
    MethodName name{Side::Instance, owner.className, method.category, method.selector};
    for (const Side side : kSides) {
        name.side = side;
        if (const Attribution row =
                linkMap_ != nullptr ? linkMap_->symbols().attribute(method.imp, name) : Attribution();
            row.includesExpected)
            source.object = linkMap_->objectOf(row.entry);
    }
    addDebugInformation(method.imp, name, source);
    return source;
}

void Origins::addDebugInformation(std::uint64_t function, const MethodName& name, Source& source) const {
    if (commands_.isObject()) {
        lines_.locate(function, source);
        return;
    }
    // Folded code has the lines of only one of its methods.
    if (dsym() != nullptr && dsym()->symbols().names().at(function).size() <= 1)
        dsym()->lines.locate(function, source);
    debugMap_.get([&] { return DebugMap(commands_); }).locate(function, name, source);
}

std::optional<std::string> Origins::lineFailure() const {
    const Dsym* const* opened = dsym_.find();
    return opened != nullptr && *opened != nullptr ? (*opened)->lines.failure() : lines_.failure();
}

std::string_view Origins::symbolAt(std::uint64_t address) const {
    for (std::size_t rank = 0; rank < kTables; ++rank)
        if (const MethodSymbols* symbols = rank == kLinkMapRank && linkMapIsStale_ ? nullptr : table(rank).first)
            for (const auto& entry : symbols->names().at(address) | std::views::take(4))
                // Any other is an assembler's label.
                if (const std::string_view name = symbols->names().name(entry);
                    name.starts_with('_') || name.starts_with("-[") || name.starts_with("+["))
                    return name;
    return {};
}

std::string Origins::functionName(std::uint64_t address) const {
    llvm::StringRef symbol = symbolAt(address);
    // A block is named __, a length, the function that it is written in, and _block_invoke with any number.
    if (const std::size_t end = symbol.rfind("_block_invoke");
        end != llvm::StringRef::npos && symbol.starts_with("___"))
        return "a block in " + readableName(symbol.slice(3, end).ltrim("0123456789"));
    symbol.consume_front("_");
    return readableName(symbol);
}

Source Origins::sourceOf(std::uint64_t function) const {
    Source source;
    if (linkMap_ != nullptr && !linkMapIsStale_)
        if (const NamesByAddress::Entry* row = linkMap_->symbols().names().lastUpTo(function))
            source.object = linkMap_->objectOf(*row);
    addDebugInformation(function, MethodName::parse(symbolAt(function)).value_or(MethodName()), source);
    return source;
}

} // namespace catscan
