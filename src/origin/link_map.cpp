#include "origin/link_map.h"

#include "support/limits.h"

#include <llvm/ADT/StringExtras.h>

namespace catscan {
namespace {

using llvm::StringRef;

/// macOS's PATH_MAX. Each method of an object repeats its name.
constexpr std::size_t kLongestPath = 1024;

/// Takes `[ 12]` from the front.
std::optional<unsigned> takeFileNumber(StringRef& line) {
    unsigned number = 0;
    if (!line.consume_front("["))
        return std::nullopt;
    line = line.ltrim(' ');
    if (line.consumeInteger(10, number) || !line.consume_front("] "))
        return std::nullopt;
    return number;
}

} // namespace

LinkMap::LinkMap(std::string path) : path_(std::move(path)), contents_(readTextFile(path_)) {
    const StringRef text = contents_.bytes.view();
    if (text.size() >= limits::kFileBytes)
        throw Error(path_, limits::overSize(limits::kFileBytes) + " for a link map");
    enum class Part : std::uint8_t { Other, Objects, Symbols } part = Part::Other;
    bool hasSymbols = false;
    std::optional<std::uint64_t> base;
    std::vector<NamesByAddress::Entry> rows;
    for (StringRef line : llvm::split(text, '\n')) {
        if (line.starts_with("#")) {
            line = line.rtrim();
            if (line.consume_front("# Path: "))
                imageName_ = leafName(line);
            else if (line.consume_front("# Arch: "))
                arch_ = line;
            else if (line == "# Object files:")
                part = Part::Objects;
            else if (line == "# Symbols:")
                part = Part::Symbols;
            else if (line == "# Sections:" || line == "# Dead Stripped Symbols:")
                part = Part::Other;
            hasSymbols |= part == Part::Symbols;
        } else if (part == Part::Objects) {
            if (const auto number = takeFileNumber(line))
                objects_[*number] = line.rtrim().take_back(kLongestPath);
        } else if (std::uint64_t address = 0;
                   part == Part::Symbols && line.consume_front("0x") && !line.consumeInteger(16, address)) {
            // Rows are in address order, within 4 GiB of the first.
            base = base.value_or(address & ~std::uint64_t{UINT32_MAX});
            line = line.substr(line.find('['));
            const auto object = takeFileNumber(line);
            if (!object || line.starts_with("literal string") || address - *base > UINT32_MAX)
                continue;
            rows.push_back(
                {static_cast<std::uint32_t>(address - *base), static_cast<std::uint32_t>(line.data() - text.data())});
            if (line.starts_with("-[") || line.starts_with("+["))
                objectsWithMethodNames_.insert(*object);
        }
    }
    if (!hasSymbols)
        throw Error(path_, "is not a link map: it has no \"# Symbols:\" line");
    symbols_ = std::make_unique<MethodSymbols>(NamesByAddress(base.value_or(0), std::move(rows), text, '\n'));
}

unsigned LinkMap::fileNumberOf(const NamesByAddress::Entry& row) const {
    const StringRef text = contents_.bytes.view();
    StringRef column = text.substr(text.take_front(row.name).rfind('['));
    return takeFileNumber(column).value_or(0);
}

std::string LinkMap::objectOf(const NamesByAddress::Entry& row) const {
    const auto object = objects_.find(fileNumberOf(row));
    return object == objects_.end() ? "" : shortObjectName(object->second);
}

const NamesByAddress::Entry* LinkMap::namelessRowAround(std::uint64_t address) const {
    const NamesByAddress::Entry* row = symbols_->names().lastUpTo(address);
    return row != nullptr && fileNumberOf(*row) != 0 && !objectsWithMethodNames_.contains(fileNumberOf(*row)) ? row
                                                                                                              : nullptr;
}

std::string shortObjectName(std::string_view path) {
    const std::size_t member = path.ends_with(')') ? path.rfind('(') : std::string_view::npos;
    if (member == std::string_view::npos)
        return std::string(leafName(path));
    std::string_view library = leafName(path.substr(0, member));
    // ld-prime gives the slice and the member's number: lib.a[arm64][3](member.o).
    while (library.ends_with(']') && library.find('[') != std::string_view::npos)
        library = library.substr(0, library.rfind('['));
    return std::string(library) += path.substr(member);
}

} // namespace catscan
