#include "objc/preattached.h"

namespace catscan {
namespace {

constexpr const char* kStructure = "relative_list_list_t";
constexpr std::uint64_t kIsListOfLists = 1;
constexpr std::uint64_t kEntryBytes = 8;
constexpr unsigned kImageIndexBits = 16;

bool isListOfLists(const Slice& slice, ListRef list) {
    return slice.cache != nullptr && list && (list.address & kIsListOfLists) != 0;
}

class ListOfLists {
public:
    ListOfLists(const Slice& slice, ListRef tagged) {
        const std::uint64_t address = tagged.address & ~kIsListOfLists;
        const Record header(slice, address, kEntryBytes, kStructure);
        if (header.integer(entsize_list_t::kEntsizeAndFlags) != kEntryBytes)
            fail({kStructure, "entsizeAndFlags"}, address, "has a size or flags that catscan does not know");
        const std::uint32_t count = header.integer(entsize_list_t::kCount);
        if (count == 0 || count > UINT16_MAX)
            fail({kStructure, "count"}, address, "is 0 or " + limits::over(UINT16_MAX, "lists"));
        entries_ = slice.space.at(address + kEntryBytes, count * kEntryBytes, {kStructure});
    }

    [[nodiscard]] std::uint16_t size() const { return static_cast<std::uint16_t>(entries_.size() / kEntryBytes); }

    /// An entry's image index is not needed, since the list's address tells whose it is.
    [[nodiscard]] ListRef at(std::uint64_t place) const {
        const std::int64_t distance = entries_.read<std::int64_t>(place * kEntryBytes, {kStructure}) >> kImageIndexBits;
        if (distance == 0)
            return {};
        return {entries_.base() + place * kEntryBytes + static_cast<std::uint64_t>(distance)};
    }

private:
    Bytes entries_;
};

} // namespace

ListRef ownList(const Slice& slice, const Record& ro, FieldLayout field) {
    const ListRef stored = ro.list(field);
    if (!isListOfLists(slice, stored))
        return stored;
    const ListOfLists lists(slice, stored);
    const ListRef own = lists.at(lists.size() - 1U);
    if (own && !slice.space.isStored(own.address))
        fail({kStructure, "listOffset"}, stored.address & ~kIsListOfLists, "points outside the cache");
    return own;
}

ListRef ownMethods(const Slice& slice, const Record& ro) {
    const ListRef own = ownList(slice, ro, class_ro_t::kBaseMethods);
    // The builder gives an empty list to a class that had no methods.
    const bool isFiller = own && isListOfLists(slice, ro.list(class_ro_t::kBaseMethods)) &&
                          Record(slice, own.address, entsize_list_t::kEnd).integer(entsize_list_t::kCount) == 0;
    return isFiller ? ListRef() : own;
}

std::optional<std::uint16_t> preattachedPlace(const Slice& slice, const Record& ro, FieldLayout field, ListRef list) {
    const ListRef stored = ro.list(field);
    if (!isListOfLists(slice, stored))
        return std::nullopt;
    const ListOfLists lists(slice, stored);
    slice.budget.charge(lists.size());
    for (std::uint16_t place = 0; place < lists.size(); ++place)
        if (lists.at(place).address == list.address)
            return place;
    return std::nullopt;
}

} // namespace catscan
