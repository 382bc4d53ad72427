#pragma once

#include "macho/load_commands.h"
#include "support/budget.h"
#include "support/limits.h"

#include <algorithm>

namespace catscan {

/// Reads a slice by unslid address.
class AddressSpace {
public:
    AddressSpace(const LoadCommands& commands, const Budget& budget);
    /// A shared cache's. The base of each mapping is its address, and so is that of all bytes read from it.
    AddressSpace(const std::vector<Bytes>& mappings, const Budget& budget);

    /// Whether the file stores this byte, which it does not for zero-filled data.
    [[nodiscard]] bool isStored(std::uint64_t address) const { return regionOf(address) != nullptr; }

    [[nodiscard]] bool isEncrypted(std::uint64_t address) const {
        const Region* region = regionOf(address);
        return region != nullptr && region->encrypted;
    }

    /// The bytes from `address` to the end of its segment. Their base is their offset in the slice.
    [[nodiscard]] Bytes from(std::uint64_t address, Field field) const {
        const Region* region = regionOf(address);
        if (region == nullptr || region->encrypted) [[unlikely]]
            failAt(address, field);
        return region->from(address);
    }

    [[nodiscard]] Bytes at(std::uint64_t address, std::uint64_t size, Field field) const {
        const Bytes rest = from(address, field);
        if (rest.size() < size) [[unlikely]]
            fail(field, address, "runs past the end of its segment");
        return rest.slice(0, size, field);
    }

    template <typename T>
    [[nodiscard]] T read(std::uint64_t address, Field field) const {
        return at(address, sizeof(T), field).template read<T>(0, field);
    }

    /// kUnreadable if it is encrypted.
    [[nodiscard]] std::string_view string(std::uint64_t address, Field field) const {
        const Region* region = regionOf(address);
        if (region == nullptr) [[unlikely]]
            failAt(address, field);
        if (region->encrypted) [[unlikely]]
            return kUnreadable;
        const std::string_view rest = region->from(address).view();
        const std::size_t length = rest.substr(0, limits::kLongStringBytes).find('\0');
        return length != std::string_view::npos ? std::string_view(rest.data(), length) : longString(address, field);
    }

private:
    struct Region {
        std::uint64_t address;
        Bytes bytes;
        bool encrypted;

        [[nodiscard]] Bytes from(std::uint64_t target) const { return bytes.from(target - address, {"segment"}); }
    };

    [[nodiscard]] const Region* regionOf(std::uint64_t address) const {
        // A linked image has a handful of segments, with the metadata in the first few.
        const auto region =
            regions_.size() <= 8
                ? std::ranges::find_if(regions_, [&](const Region& r) { return address < r.address + r.bytes.size(); })
                : std::ranges::partition_point(regions_,
                                               [&](const Region& r) { return address >= r.address + r.bytes.size(); });
        return region != regions_.end() && address >= region->address ? &*region : nullptr;
    }

    void sortRegions(const char* structure);
    [[noreturn]] void failAt(std::uint64_t address, Field field) const;
    [[nodiscard]] std::string_view longString(std::uint64_t address, Field field) const;

    std::vector<Region> regions_;
    const Budget& budget_;
};

} // namespace catscan
