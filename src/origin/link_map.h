#pragma once

#include "input/file_contents.h"
#include "origin/method_symbols.h"

#include <map>
#include <set>

namespace catscan {

/// The map that ld64, ld-prime and lld write for `-map`.
class LinkMap {
public:
    /// Throws if the file is not a link map.
    explicit LinkMap(std::string path);

    [[nodiscard]] const std::string& path() const { return path_; }
    /// The file name and architecture of the image that it was written for.
    [[nodiscard]] std::string_view imageName() const { return imageName_; }
    [[nodiscard]] std::string_view arch() const { return arch_; }

    [[nodiscard]] const MethodSymbols& symbols() const { return *symbols_; }
    /// `member.o` or `lib.a(member.o)`.
    [[nodiscard]] std::string objectOf(const NamesByAddress::Entry& row) const;

    /// The row that covers an address, if it is of an object file with no method names, as `ld -r -x` leaves one.
    [[nodiscard]] const NamesByAddress::Entry* namelessRowAround(std::uint64_t address) const;

private:
    [[nodiscard]] unsigned fileNumberOf(const NamesByAddress::Entry& row) const;

    std::string path_;
    FileContents contents_;
    std::string_view imageName_;
    std::string_view arch_;
    std::map<unsigned, std::string_view> objects_;
    std::set<unsigned> objectsWithMethodNames_;
    std::unique_ptr<MethodSymbols> symbols_;
};

/// An object file's path as linkers print it, without its folders.
std::string shortObjectName(std::string_view path);

} // namespace catscan
