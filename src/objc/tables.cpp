#include "objc/tables.h"

#include "support/parallel.h"
#include "support/swift_names.h"

namespace catscan {
namespace {

constexpr std::string_view kClassPrefix = "_OBJC_CLASS_$_";

// objc_image_info::flags
constexpr std::uint32_t kOptimizedByDyld = 0x8;
constexpr std::uint32_t kHasCategoryClassProperties = 0x40;
// The low bits of class_t::data
constexpr std::uint64_t kFastIsSwiftLegacy = 1;
constexpr std::uint64_t kFastIsSwiftStable = 2;
// class_ro_t::flags
constexpr std::uint32_t kRoRoot = 2;
// swift_class_t::flags
constexpr std::uint32_t kIsSwiftPreStableABI = 1;

/// A table of garbage is abandoned after this many entries, instead of throwing for each.
constexpr unsigned kFailuresPerTable = 64;
constexpr unsigned kFailuresPerImage = 4096;
constexpr const char* kSharedLists =
    "its classes and categories share lists, which add up to more entries than the file has bytes to hold";
constexpr std::size_t kRecordsPerTask = 1024;

std::string_view checkedName(std::string_view name, Field field, std::uint64_t address) {
    if (name.size() > limits::kNameBytes)
        fail(field, address, "is over the limit of 4,096 bytes for a name");
    return name.empty() ? "<unnamed>" : name;
}

} // namespace

bool isClassSymbol(std::string_view symbol) {
    return symbol.starts_with(kClassPrefix) ||
           (isSwiftSymbol(symbol) && (symbol.ends_with("CN") || symbol.ends_with("CMs")));
}

Tables::Tables(const Slice& slice, ProblemLog& log)
    : slice_(slice), log_(log), pointerSize_(slice.commands.pointerSize) {
    readImageInfo();
    readClassLists();
    readCategories();
    if (listBytes_ > slice.commands.file.size())
        throw Error(kSharedLists);
    if ((listedClassCount > 0 || !categories.empty()) && !hasImageInfo && !slice.commands.isObject())
        log.add(Problem::Kind::Warning, {},
                "has no __objc_imageinfo, so the runtime ignores its classes and categories");
}

template <typename Read>
bool Tables::attempt(Read read) const {
    const bool succeeded = failures_ < kFailuresPerImage && log_.attempt(read);
    if (!succeeded)
        ++failures_;
    return succeeded;
}

void Tables::readImageInfo() {
    for (const Section& section : slice_.commands.sections)
        // Old compilers gave simulator objects of the modern runtime an __OBJC,__image_info section too.
        if (section.segment == "__OBJC" && section.name != "__image_info" && section.size != 0)
            throw Error(
                "uses the legacy i386 __OBJC format, which belongs to another runtime and which catscan does not read");
    for (const Section* section : slice_.commands.dataSections("__objc_imageinfo")) {
        const std::uint32_t flags = Record(slice_, section->address, 8, "objc_image_info").integer(4, "flags");
        if ((flags & kOptimizedByDyld) != 0)
            throw Error("was cut out of a dyld shared cache, and cannot be decoded without it");
        hasImageInfo = true;
        hasClassProperties = (flags & kHasCategoryClassProperties) != 0;
    }
}

std::vector<std::uint64_t> Tables::readAddresses(const char* sectionName) const {
    std::vector<std::uint64_t> addresses;
    for (const Section* section : slice_.commands.dataSections(sectionName)) {
        if (section->size == 0)
            continue;
        log_.attempt([&] {
            const Record list(slice_, section->address, section->size, sectionName);
            unsigned failures = 0;
            for (std::uint64_t at = 0; at < section->size && failures < kFailuresPerTable; at += pointerSize_)
                if (!log_.attempt([&] {
                        if (const ListRef entry = list.list(at, "entry")) // The runtime passes over null entries.
                            addresses.push_back(entry.address);
                    }))
                    ++failures;
        });
    }
    return addresses;
}

void Tables::readClassLists() {
    classAddresses_ = readAddresses("__objc_classlist");
    listedClassCount = classAddresses_.size();
    classIndexes_.reserve(static_cast<unsigned>(listedClassCount));
    for (std::uint32_t index = 0; index < listedClassCount; ++index)
        classIndexes_.try_emplace(classAddresses_[index], index);
    // libarclite's __ARCLite__ is only in the non-lazy list, which is enough for its +load to run.
    for (const std::uint64_t address : readAddresses("__objc_nlclslist")) {
        const auto [place, isNew] = classIndexes_.try_emplace(address, classAddresses_.size());
        nonLazyClasses.push_back(place->second);
        if (isNew)
            classAddresses_.push_back(address);
    }
    classes_ = std::vector<LazyPointer<Class>>(classAddresses_.size());
}

std::string_view Tables::readClassName(std::uint64_t address) const {
    const std::string_view name =
        readOnlyData(Record(slice_, address, 5 * pointerSize_, "class_t")).optionalString(8 + 2 * pointerSize_, "name");
    return checkedName(name == kUnreadable ? nameFromSymbolAt(address) : name, {"class_ro_t", "name"}, address);
}

std::string_view Tables::className(std::size_t index) const {
    if (const Class* known = classes_.at(index).find())
        return known->className;
    std::string_view name = kUnreadable;
    attempt([&] { name = readClassName(classAddresses_[index]); });
    return name;
}

const Class& Tables::classAt(std::size_t index) const {
    const Class* made = nullptr;
    std::uint64_t listBytes = 0;
    const Class& kept = classes_.at(index).get([&](Class& cls) {
        made = &cls;
        cls.address = classAddresses_[index];
        cls.className = kUnreadable;
        cls.superclass = {.name = kUnreadable, .kind = ClassRef::Kind::Unknown};
        cls.complete = attempt([&] { readClass(cls); });
        const ListReader lists(slice_, log_);
        const bool sharesProtocols = cls.metaclassProtocols.address == cls.protocols.address;
        listBytes = lists.storedSize(cls, cls.ivars) +
                    (sharesProtocols ? 0 : lists.storedSize({.protocols = cls.metaclassProtocols}));
        // A thread that races this one may have charged the same class already.
        if (listBytes_ + listBytes > slice_.commands.file.size() && classes_[index].find() == nullptr) {
            log_.add(Problem::Kind::Unreadable, {}, kSharedLists);
            cls = {{.className = cls.className, .address = cls.address, .complete = false}, cls.superclass};
        }
    });
    if (made == &kept)
        charge(listBytes);
    return kept;
}

/// class_ro_t: three or four integers, then seven pointers.
Record Tables::readOnlyData(const Record& cls) const {
    return {slice_, cls.address(4 * pointerSize_, "data") & ~(pointerSize_ - 1), 8 + 8 * pointerSize_, "class_ro_t"};
}

void Tables::readClass(Class& cls) const {
    const auto roField = [&](unsigned pointerIndex) { return 8 + (1 + pointerIndex) * pointerSize_; };
    const Record record(slice_, cls.address, 5 * pointerSize_, "class_t");
    const Record ro = readOnlyData(record);
    cls.className = readClassName(cls.address);
    cls.flags = ro.integer(0, "flags");
    cls.instanceStart = ro.integer(4, "instanceStart");
    cls.instanceSize = ro.integer(8, "instanceSize");

    const std::uint64_t data = record.address(4 * pointerSize_, "data");
    cls.isSwift = (data & (kFastIsSwiftLegacy | kFastIsSwiftStable)) != 0;
    // Swift 5 built for older systems sets the legacy bit, and the runtime corrects it from Swift's own flags.
    const std::uint64_t swiftFlags = cls.address + 5 * pointerSize_;
    cls.isSwiftStable =
        (data & kFastIsSwiftStable) != 0 ||
        (cls.isSwift && slice_.space.isStored(swiftFlags) &&
         (Record(slice_, swiftFlags, 4, "swift_class_t").integer(0, "flags") & kIsSwiftPreStableABI) == 0);

    cls.superclass = classFor(record.pointer(pointerSize_, "superclass"));
    if (cls.superclass.kind == ClassRef::Kind::Null && cls.isSwift && (cls.flags & kRoRoot) == 0)
        cls.superclass = {.name = "<set by Swift at run time>", .kind = ClassRef::Kind::Unknown};
    cls.methods[Side::Instance] = ro.list(roField(2), "baseMethods");
    cls.protocols = ro.list(roField(3), "baseProtocols");
    cls.ivars = ro.list(roField(4), "ivars");
    cls.properties[Side::Instance] = ro.list(roField(6), "baseProperties");

    cls.metaclass = record.address(0, "isa");
    const Record metaRo = readOnlyData(Record(slice_, cls.metaclass, 5 * pointerSize_, "class_t"));
    cls.methods[Side::Class] = metaRo.list(roField(2), "baseMethods");
    cls.metaclassProtocols = metaRo.list(roField(3), "baseProtocols");
    cls.properties[Side::Class] = metaRo.list(roField(6), "baseProperties");
}

void Tables::readCategories() {
    llvm::DenseMap<std::uint64_t, std::uint32_t> indexes;
    for (const bool second : {false, true}) {
        const std::vector<std::uint64_t> addresses = readAddresses(second ? "__objc_catlist2" : "__objc_catlist");
        categories.reserve(categories.size() + addresses.size());
        for (const std::uint64_t address : addresses) {
            indexes.try_emplace(address, categories.size());
            Category& category = categories.emplace_back();
            category.address = address;
            category.className = category.categoryName = category.cls.name = kUnreadable;
            category.cls.kind = ClassRef::Kind::Unknown;
            category.inCatlist2 = second;
        }
    }
    parallelFor(categories.size(), kRecordsPerTask, [&](std::size_t index) {
        categories[index].complete = attempt([&] { readCategory(categories[index]); });
    });
    for (const std::uint64_t address : readAddresses("__objc_nlcatlist")) {
        if (const auto found = indexes.find(address); found != indexes.end()) {
            nonLazyCategories.push_back(found->second);
            categories[found->second].nonLazy = true;
        } else {
            log_.add({.structure = "__objc_nlcatlist",
                      .address = address,
                      .cause = "names a category that is not in __objc_catlist"});
        }
    }
}

void Tables::readCategory(Category& category) const {
    const Record record(slice_, category.address, (hasClassProperties ? 7 : 6) * pointerSize_, "category_t");
    // Each field that is readable is kept, whichever others are not.
    std::optional<Error> failure;
    const auto field = [&](auto read) {
        try {
            read();
        } catch (const Error& error) {
            failure = failure.value_or(error);
        }
    };
    field([&] {
        category.categoryName = checkedName(record.optionalString(0, "name"), {"category_t", "name"}, category.address);
    });
    field([&] {
        category.cls = classFor(record.pointer(pointerSize_, "cls"));

        category.className = category.cls.kind == ClassRef::Kind::Null ? "<no class>" : category.cls.name;
    });
    field([&] { category.methods[Side::Instance] = record.list(2 * pointerSize_, "instanceMethods"); });
    field([&] { category.methods[Side::Class] = record.list(3 * pointerSize_, "classMethods"); });
    field([&] { category.protocols = record.list(4 * pointerSize_, "protocols"); });
    field([&] { category.properties[Side::Instance] = record.list(5 * pointerSize_, "instanceProperties"); });
    if (hasClassProperties)
        field([&] { category.properties[Side::Class] = record.list(6 * pointerSize_, "_classProperties"); });
    charge(ListReader(slice_, log_).storedSize(category));
    if (failure)
        throw Error(*failure);
}

void Tables::charge(std::uint64_t listBytes) const {
    listBytes_.fetch_add(listBytes, std::memory_order_relaxed);
}

std::optional<ClassRef> Tables::listedClassRef(std::uint64_t address) const {
    const auto found = slice_.space.isStored(address) ? classIndexes_.find(address) : classIndexes_.end();
    if (found == classIndexes_.end())
        return std::nullopt;
    return ClassRef{.name = className(found->second), .target = found->second, .kind = ClassRef::Kind::Listed};
}

const Class* Tables::listedClassAt(std::uint64_t address) const {
    const auto listed = listedClassRef(address);
    return listed ? &classAt(listed->target) : nullptr;
}

ClassRef Tables::classFor(Pointer pointer) const {
    if (pointer.kind == Pointer::Kind::Null)
        return {};
    const bool imported = pointer.kind != Pointer::Kind::Address;
    if (imported && !(slice_.importOf(pointer).ordinal == kSelfOrdinal && slice_.localTarget(pointer))) {
        const Import& import = slice_.importOf(pointer);
        if (import.ordinal < kWeakDefinitionOrdinal || import.ordinal > std::ssize(slice_.commands.info.libraries))
            throw Error("a class is imported from a library ordinal that no load command has");
        return {.name = checkedName(nameOfSymbol(import.symbol), {"import", "name"}, 0),
                .symbol = import.symbol,
                .ordinal = import.ordinal,
                .kind = ClassRef::Kind::Imported,
                .weak = import.weak};
    }
    const std::uint64_t address = slice_.localTarget(pointer).value_or(0);
    const auto listed = listedClassRef(address);
    return listed ? *listed : unlistedClassAt(address);
}

/// Swift leaves out of the class list both stubs and the classes that it builds at run time.
ClassRef Tables::unlistedClassAt(std::uint64_t address) const {
    const Record first(slice_, address, 2 * pointerSize_, "class_t");
    std::string_view name = nameFromSymbolAt(address);
    if (name == kUnreadable) {
        const std::uint32_t marker = first.integer(0, "isa");
        if (marker >= 1 && marker <= 15 && (pointerSize_ == 4 || first.integer(4, "isa") == 0))
            name = "<Swift class stub>";
        else
            name = readClassName(address);
    }
    return {.name = checkedName(name, {"class_ro_t", "name"}, address),
            .target = address,
            .kind = ClassRef::Kind::Unlisted};
}

ClassRef Tables::classFor(std::string_view symbol, const Export& exported) const {
    if (exported.reexportOrdinal)
        return {
            .symbol = exported.reexportName, .ordinal = *exported.reexportOrdinal, .kind = ClassRef::Kind::Imported};
    if (const auto listed = listedClassRef(exported.address))
        return *listed;
    return {.target = exported.address,
            .kind = isClassSymbol(symbol) ? ClassRef::Kind::Unlisted : ClassRef::Kind::Unknown};
}

std::string_view Tables::nameOfSymbol(std::string_view symbol) const {
    if (symbol.starts_with(kClassPrefix))
        return symbol.substr(kClassPrefix.size());
    auto runtimeName = symbol.size() <= limits::kNameBytes ? runtimeNameOfSwiftSymbol(symbol) : std::nullopt;
    if (!runtimeName)
        return symbol;
    const std::scoped_lock lock(swiftNamesMutex_);
    return *swiftNames_.insert(std::move(*runtimeName)).first;
}

std::string_view Tables::nameFromSymbolAt(std::uint64_t address) const {
    const NamesByAddress& symbols = dataSymbols_.get([&] { return NamesByAddress::ofSymbols(slice_.commands, false); });
    for (const NamesByAddress::Entry& entry : symbols.at(address) | std::views::take(8))
        if (const std::string_view symbol = symbols.name(entry); isClassSymbol(symbol))
            return nameOfSymbol(symbol);
    return kUnreadable;
}

} // namespace catscan
