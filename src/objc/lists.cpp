#include "objc/lists.h"

#include "support/format.h"

namespace catscan {
namespace {

constexpr std::uint32_t kMethodSizeMask = 0xFFFC;
constexpr std::uint32_t kRelativeMethods = 0x80000000;
// Only a shared cache's builder sets these two.
constexpr std::uint32_t kDirectSelectors = 0x40000000;
constexpr std::uint32_t kTypeOffsets = 0x20000000;
constexpr std::uint32_t kCacheOnlyMethodFlags = kDirectSelectors | kTypeOffsets;
constexpr std::uint32_t kMethodFlagsMask = 0xFFFF0000;
constexpr unsigned kFailuresPerList = 8;
constexpr unsigned kUsualAdoptedEntries = 256;

void requireEntrySize(std::uint64_t size, std::uint64_t needed, const char* structure, ListRef list) {
    if (size < needed)
        fail({structure, "entsize"}, list.address,
             fmt::format("is {}, too small for an entry of {} bytes", size, needed));
}

/// A flag changes what the entries mean, so a list with one that is not understood must not be read.
void requireKnownFlags(std::uint32_t flags, const SharedSpace* cache, ListRef list) {
    constexpr Field kFlags{"method_list_t", "entsizeAndFlags"};
    const bool relative = (flags & kRelativeMethods) != 0;
    if (cache == nullptr) {
        if (relative && (flags & kCacheOnlyMethodFlags) != 0)
            fail(kFlags, list.address, "has offsets into a dyld shared cache");
        return;
    }
    std::uint32_t known = 0;
    if (relative)
        known = kRelativeMethods | kDirectSelectors | (cache->selectorBase() ? kTypeOffsets : 0);
    if (const std::uint32_t unknown = flags & kMethodFlagsMask & ~known; unknown != 0)
        fail(kFlags, list.address, fmt::format("has the flag {:#x}, which catscan does not know", unknown));
}

} // namespace

ListReader::ListReader(const Slice& slice, ProblemLog& log)
    : slice_(slice), log_(log), pointerSize_(slice.commands.pointerSize) {}

ListReader::Layout ListReader::entryLayout(ListRef list, const char* structure, std::uint32_t sizeMask) const {
    const std::uint64_t headerSize = entsize_list_t::kEnd.offset(pointerSize_);
    const Record header(slice_, list.address, headerSize, structure);
    const std::uint32_t flags = header.integer(entsize_list_t::kEntsizeAndFlags);
    return {list.address + headerSize, header.integer(entsize_list_t::kCount), flags & sizeMask, flags};
}

ListReader::Layout ListReader::protocolLayout(ListRef list) const {
    const Record header(slice_, list.address, pointerSize_, "protocol_list_t");
    if (pointerSize_ == 8 && header.integer({.name = "count", .bytes = 4}) != 0)
        fail({"protocol_list_t", "count"}, list.address, "is larger than any file");
    return {list.address + pointerSize_, header.integer({"count"}), pointerSize_};
}

template <typename T, typename ReadLayout, typename ReadEntry>
void ListReader::readList(ListRef list, const char* structure, List<T>& into, const T& placeholder,
                          ReadLayout readLayout, ReadEntry readEntry) const {
    if (!list)
        return;
    if (slice_.space.isEncrypted(list.address)) {
        into.complete = false;
        return;
    }
    const bool found = log_.attempt([&] {
        const Layout layout = readLayout();
        if (layout.count == 0)
            return;
        const Record entries(slice_, layout.first, layout.count * layout.entrySize, structure);
        into.entries.reserve(layout.count);
        unsigned failures = 0;
        for (std::uint64_t index = 0; index < layout.count && failures < kFailuresPerList; ++index) {
            const Record entry = entries.part(index * layout.entrySize, layout.entrySize);
            if (!log_.attempt([&] { into.entries.push_back(readEntry(entry, layout)); })) {
                into.entries.push_back(placeholder);
                into.complete = false;
                ++failures;
            }
        }
    });
    into.complete &= found;
}

ListReader::Layout ListReader::methodLayout(ListRef list) const {
    const Layout layout = entryLayout(list, "method_list_t", kMethodSizeMask);
    const bool relative = (layout.flags & kRelativeMethods) != 0;
    requireKnownFlags(layout.flags, slice_.cache, list);
    if (layout.count != 0)
        requireEntrySize(layout.entrySize, (relative ? relative_method_t::kEnd : method_t::kEnd).offset(pointerSize_),
                         "method_list_t", list);
    return layout;
}

inline std::string_view ListReader::selectorAt(const Record& entry, const Layout& layout) const {
    if ((layout.flags & kRelativeMethods) == 0)
        return entry.string(method_t::kName);
    if ((layout.flags & kDirectSelectors) != 0) {
        const std::uint64_t base = slice_.cache->selectorBase().value_or(entry.addressOf(relative_method_t::kName));
        const auto offset = static_cast<std::int32_t>(entry.integer(relative_method_t::kName));
        return slice_.space.string(base + static_cast<std::uint64_t>(offset), {"method_t", "name"});
    }
    const auto selectorReference = entry.relative(relative_method_t::kName).value_or(ListRef::kNull);
    return Record(slice_, selectorReference, pointerSize_, "method_t").string(method_t::kName);
}

List<std::string_view> ListReader::selectors(ListRef list) const {
    List<std::string_view> selectors;
    readList(
        list, "method_list_t", selectors, kUnreadable, [&] { return methodLayout(list); },
        [&](const Record& entry, const Layout& layout) { return selectorAt(entry, layout); });
    selectors.complete &= std::ranges::count(selectors.entries, kUnreadable) == 0;
    return selectors;
}

MethodList ListReader::methods(ListRef list) const {
    MethodList methods;
    const auto readEntry = [&](const Record& entry, const Layout& layout) {
        const std::string_view selector = selectorAt(entry, layout);
        methods.complete &= selector != kUnreadable;
        if ((layout.flags & kRelativeMethods) == 0)
            return Method{selector, entry.optionalString(method_t::kTypes),
                          slice_.codeAddress(entry.addressOrZero(method_t::kImp))};
        const std::optional<std::uint64_t> types =
            (layout.flags & kTypeOffsets) != 0
                ? slice_.cache->selectorBase().value() + entry.integer(relative_method_t::kTypes)
                : entry.relative(relative_method_t::kTypes);
        return Method{selector, types ? slice_.space.string(*types, {"method_t", "types"}) : std::string_view(),
                      slice_.codeAddress(entry.relative(relative_method_t::kImp).value_or(0))};
    };
    readList(
        list, "method_list_t", methods, Method{kUnreadable, kUnreadable}, [&] { return methodLayout(list); },
        readEntry);
    return methods;
}

List<Property> ListReader::properties(ListRef list) const {
    const auto readLayout = [&] {
        const Layout layout = entryLayout(list, "property_list_t");
        requireEntrySize(layout.entrySize, property_t::kEnd.offset(pointerSize_), "property_list_t", list);
        return layout;
    };
    List<Property> properties;
    readList(list, "property_list_t", properties, Property{kUnreadable, kUnreadable}, readLayout,
             [&](const Record& entry, const Layout&) {
                 const Property property{entry.string(property_t::kName),
                                         entry.optionalString(property_t::kAttributes)};
                 properties.complete &= property.name != kUnreadable;
                 return property;
             });
    return properties;
}

List<Ivar> ListReader::ivars(ListRef list) const {
    const auto readLayout = [&] {
        const Layout layout = entryLayout(list, "ivar_list_t");
        requireEntrySize(layout.entrySize, ivar_t::kEnd.offset(pointerSize_), "ivar_list_t", list);
        return layout;
    };
    const auto readEntry = [&](const Record& entry, const Layout&) {
        Ivar ivar{entry.optionalString(ivar_t::kName), entry.optionalString(ivar_t::kType)};
        if (const std::uint64_t offset = entry.addressOrZero(ivar_t::kOffset);
            (offset != 0 || entry.pointer(ivar_t::kOffset).kind == Pointer::Kind::Address) &&
            slice_.space.isStored(offset) && !slice_.space.isEncrypted(offset))
            ivar.offset = Record(slice_, offset, 4, "ivar_t").integer({"offset"});
        const std::uint32_t alignmentLog2 = entry.integer(ivar_t::kAlignment);
        ivar.alignment = alignmentLog2 < 32 ? 1U << alignmentLog2 : slice_.commands.pointerSize;
        ivar.size = entry.integer(ivar_t::kSize);
        return ivar;
    };
    List<Ivar> ivars;
    readList(list, "ivar_list_t", ivars, Ivar{kUnreadable, kUnreadable}, readLayout, readEntry);
    return ivars;
}

List<Pointer> ListReader::protocolPointers(ListRef list) const {
    List<Pointer> pointers;
    readList(
        list, "protocol_list_t", pointers, Pointer(), [&] { return protocolLayout(list); },
        [&](const Record& entry, const Layout&) { return entry.pointer({"list"}); });
    return pointers;
}

List<std::string_view> ListReader::protocols(ListRef list) const {
    const auto readEntry = [&](const Record& entry, const Layout&) {
        const Pointer protocol = entry.pointer({"list"});
        if (protocol.kind == Pointer::Kind::Import && !slice_.localTarget(protocol))
            if (const std::string_view symbol = slice_.importOf(protocol).symbol;
                symbol.find("$_") != std::string_view::npos)
                return symbol.substr(symbol.find("$_") + 2, limits::kNameBytes);
        return Record(slice_, entry.address({"list"}), protocol_t::kProtocols.offset(pointerSize_), "protocol_t")
            .string(protocol_t::kName);
    };
    List<std::string_view> names;
    readList(list, "protocol_list_t", names, kUnreadable, [&] { return protocolLayout(list); }, readEntry);
    return names;
}

Protocol ListReader::protocolAt(std::uint64_t address) const {
    const Record record(slice_, address, protocol_t::kEnd);
    const auto laterList = [&](FieldLayout field) {
        const std::uint64_t end = field.offset(pointerSize_) + pointerSize_;
        return record.integer(protocol_t::kSize) >= end ? Record(slice_, address, end, "protocol_t").list(field)
                                                        : ListRef();
    };
    return {.name = record.string(protocol_t::kName),
            .address = address,
            .methods = {{record.list(protocol_t::kInstanceMethods), record.list(protocol_t::kClassMethods)}},
            .optionalMethods = {{record.list(protocol_t::kOptionalInstanceMethods),
                                 record.list(protocol_t::kOptionalClassMethods)}},
            .properties = {{record.list(protocol_t::kInstanceProperties), laterList(protocol_t::kClassProperties)}},
            .protocols = record.list(protocol_t::kProtocols),
            .extendedTypes = laterList(protocol_t::kExtendedMethodTypes)};
}

/// The extended encodings are one array for all four lists, in the order of protocol_t's fields.
List<Method> ListReader::protocolMethods(const Protocol& protocol, Side side, bool optional) const {
    List<Method> list = methods(optional ? protocol.optionalMethods[side] : protocol.methods[side]);
    if (!protocol.extendedTypes || !list.complete || list.entries.empty())
        return list;
    log_.attempt([&] {
        const auto countOf = [&](ListRef methods) { return methods ? methodLayout(methods).count : 0; };
        std::uint64_t first =
            optional ? countOf(protocol.methods[Side::Instance]) + countOf(protocol.methods[Side::Class]) : 0;
        if (side == Side::Class)
            first += countOf((optional ? protocol.optionalMethods : protocol.methods)[Side::Instance]);
        for (Method& method : list.entries) {
            const Record slot(slice_, protocol.extendedTypes.address + first++ * pointerSize_, pointerSize_,
                              "protocol_t");
            if (const std::string_view types = slot.optionalString({protocol_t::kExtendedMethodTypes.name});
                !types.empty())
                method.types = types;
        }
    });
    return list;
}

List<std::string_view> ListReader::protocolProperties(ListRef list) const {
    List<std::string_view> names;
    llvm::DenseSet<std::uint64_t> visited;
    std::vector<ListRef> pending{list};
    const auto addProperties = [&](ListRef properties) {
        const List<Property> declared = this->properties(properties);
        names.complete &= declared.complete;
        for (const Property& property : declared.entries)
            names.entries.push_back(property.name);
    };
    const auto addProtocol = [&](std::uint64_t address) {
        if (!visited.insert(address).second)
            return;
        const Protocol protocol = protocolAt(address);
        pending.push_back(protocol.protocols);
        for (const Side side : kSides)
            addProperties(protocol.properties[side]);
    };
    // A count that no file could hold without sharing is past the budget too, and ends the walk.
    std::uint64_t protocolCount = 0;
    const auto cost = [&] { return protocolCount + names.entries.size(); };
    const auto goesOn = [&] { return names.complete && cost() <= slice_.commands.file.size() + kUsualAdoptedEntries; };
    names.complete = log_.attempt([&] { slice_.budget.requireSomeLeft(); });
    while (!pending.empty() && goesOn()) {
        const List<Pointer> protocols = protocolPointers(pending.back());
        pending.pop_back();
        names.complete &= protocols.complete;
        protocolCount += protocols.entries.size();
        for (const Pointer protocol : protocols.entries)
            if (const auto address = slice_.localTarget(protocol);
                goesOn() && !(address && log_.attempt([&] { addProtocol(*address); })))
                names.complete = false;
    }
    names.complete &= log_.attempt([&] { slice_.budget.chargeEntries(cost(), kUsualAdoptedEntries); });
    return names;
}

std::uint64_t ListReader::storedSize(const Implementation& owner, ListRef ivars) const {
    std::uint64_t total = 0;
    const auto add = [&](ListRef list, std::uint32_t sizeMask) {
        if (!list || slice_.space.isEncrypted(list.address))
            return;
        const Bytes rest = slice_.space.from(list.address, {"list"});
        if (!rest.holds(0, 8))
            return;
        const std::uint64_t first = slice_.pointers->integer(rest, 0, {"list"});
        const std::uint64_t size =
            sizeMask == 0 ? first * pointerSize_ : (first & sizeMask) * slice_.pointers->integer(rest, 4, {"list"});
        if (size <= rest.size())
            total += size;
    };
    for (const Side side : kSides) {
        add(owner.methods[side], kMethodSizeMask);
        add(owner.properties[side], ~0U);
    }
    add(ivars, ~0U);
    add(owner.protocols, 0);

    return total;
}

} // namespace catscan
