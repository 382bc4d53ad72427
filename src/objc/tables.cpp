#include "objc/tables.h"

#include "objc/preattached.h"
#include "support/parallel.h"
#include "support/swift_names.h"

namespace catscan {
namespace {

// objc_image_info::flags
constexpr std::uint32_t kDyldCategoriesOptimized = 0x1;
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
/// A class stub starts with a small number where a class has its isa.
constexpr std::uint32_t kLargestStubMarker = 15;
constexpr std::size_t kRecordsPerTask = 1024;

std::string_view checkedName(std::string_view name, Field field, std::uint64_t address) {
    if (name.size() > limits::kNameBytes)
        fail(field, address, limits::overSize(limits::kNameBytes) + " for a name");
    return name.empty() ? "<unnamed>" : name;
}

} // namespace

bool isClassSymbol(std::string_view symbol) {
    return symbol.starts_with(kClassSymbolPrefix) ||
           (isSwiftSymbol(symbol) && (symbol.ends_with("CN") || symbol.ends_with("CMs") || symbol.ends_with("CMn")));
}

Tables::Tables(const Slice& slice, ProblemLog& log)
    : slice_(slice), log_(log), pointerSize_(slice.commands.pointerSize) {
    readImageInfo();
    readClassLists();
    readCategories();
    slice.budget.requireSomeLeft();
    if ((classCount > 0 || !categories.empty()) && !hasImageInfo && !slice.commands.isObject())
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
        const std::uint32_t flags =
            Record(slice_, section->address, objc_image_info::kEnd).integer(objc_image_info::kFlags);
        if ((flags & kOptimizedByDyld) != 0 && slice_.cache == nullptr)
            throw Error("was cut out of a dyld shared cache, and cannot be decoded without it");
        hasImageInfo = true;
        hasClassProperties = (flags & kHasCategoryClassProperties) != 0;
        hasPreattachedCategories = slice_.cache != nullptr && (flags & kDyldCategoriesOptimized) != 0;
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
                        // The runtime passes over null entries.
                        if (const ListRef entry = list.part(at, pointerSize_).list({"entry"}))
                            addresses.push_back(entry.address);
                    }))
                    ++failures;
        });
    }
    return addresses;
}

void Tables::readClassLists() {
    classAddresses_ = readAddresses("__objc_classlist");
    firstStub_ = classAddresses_.size();
    classIndexes_.reserve(static_cast<unsigned>(firstStub_));
    for (std::uint32_t index = 0; index < firstStub_; ++index)
        classIndexes_.try_emplace(classAddresses_[index], index);
    addSwiftClasses();
    classCount = classAddresses_.size();
    // libarclite's __ARCLite__ is only in the non-lazy list, which is enough for its +load to run.
    for (const std::uint64_t address : readAddresses("__objc_nlclslist")) {
        const auto [place, isNew] = classIndexes_.try_emplace(address, classAddresses_.size());
        nonLazyClasses.push_back(place->second);
        if (isNew)
            classAddresses_.push_back(address);
    }
    classes_ = std::vector<LazyPointer<Class>>(classAddresses_.size());
}

/// A stub class is found by its descriptor too, since that is how its subclasses name it.
void Tables::addSwiftClasses() {
    for (const SwiftClass& cls : readSwiftClasses(slice_, log_)) {
        if (!slice_.space.isStored(cls.metadata != 0 ? cls.metadata : cls.readOnlyData))
            continue;
        const std::uint64_t address = cls.metadata != 0                                  ? cls.metadata
                                      : slice_.space.isStored(cls.stub) && cls.stub != 0 ? cls.stub
                                                                                         : cls.descriptor;
        const auto [place, isNew] = classIndexes_.try_emplace(address, classAddresses_.size());
        const std::uint32_t index = place->second;
        classIndexes_.try_emplace(cls.descriptor, index);
        if (isNew) {
            classAddresses_.push_back(address);
            stubs_.push_back(cls);
        }
    }
}

const SwiftClass* Tables::patternOf(std::size_t index) const {
    const bool isStub = index >= firstStub_ && index < classCount;
    return isStub && stubs_[index - firstStub_].metadata == 0 ? &stubs_[index - firstStub_] : nullptr;
}

std::string_view Tables::nameIn(const Record& ro, std::uint64_t cls) const {
    const std::string_view name = ro.optionalString(class_ro_t::kName);
    return checkedName(name == kUnreadable ? nameFromSymbolAt(cls) : name, {"class_ro_t", "name"}, cls);
}

std::string_view Tables::readClassName(std::size_t index) const {
    return nameIn(readOnlyDataOf(index), classAddresses_[index]);
}

std::string_view Tables::className(std::size_t index) const {
    if (const Class* known = classes_.at(index).find())
        return known->className;
    std::string_view name = kUnreadable;
    attempt([&] { name = readClassName(index); });
    return name;
}

const Class& Tables::classAt(std::size_t index) const {
    return classes_.at(index).get([&](Class& cls) {
        cls.address = classAddresses_[index];
        cls.className = kUnreadable;
        cls.superclass = {.name = kUnreadable, .kind = ClassRef::Kind::Unknown};
        cls.isStub = index >= firstStub_ && index < classCount;
        cls.complete = attempt([&] { readClass(cls, index); });
        const ListReader lists(slice_, log_);
        std::uint64_t listBytes = lists.storedSize(cls, cls.ivars);
        if (cls.metaclassProtocols.address != cls.protocols.address)
            listBytes += lists.storedSize({.protocols = cls.metaclassProtocols});
        if (!log_.attempt([&] { chargeForLists(listBytes); }))
            cls = {{.className = cls.className, .address = cls.address, .complete = false}, cls.superclass};
    });
}

Record Tables::readOnlyData(std::uint64_t cls) const {
    const std::uint64_t flagBits = pointerSize_ - 1;
    return {slice_, Record(slice_, cls, class_t::kEnd).address(class_t::kData) & ~flagBits, class_ro_t::kEnd};
}

Record Tables::readOnlyDataOf(std::size_t index) const {
    if (const SwiftClass* pattern = patternOf(index))
        return {slice_, pattern->readOnlyData, class_ro_t::kEnd};
    return readOnlyData(classAddresses_[index]);
}

/// What class_t itself says.
void Tables::readClassHeader(Class& cls) const {
    const Record record(slice_, cls.address, class_t::kEnd);
    const std::uint64_t data = record.address(class_t::kData);
    cls.isSwift = (data & (kFastIsSwiftLegacy | kFastIsSwiftStable)) != 0;
    // Swift 5 built for older systems sets the legacy bit, and the runtime corrects it from Swift's own flags.
    const std::uint64_t swiftFlags = record.addressOf(class_t::kSwiftFlags);
    cls.isSwiftStable =
        (data & kFastIsSwiftStable) != 0 ||
        (cls.isSwift && slice_.space.isStored(swiftFlags) &&
         (Record(slice_, swiftFlags, 4, "swift_class_t").integer({"flags"}) & kIsSwiftPreStableABI) == 0);
    cls.superclass = classFor(record.pointer(class_t::kSuperclass));
}

void Tables::readClass(Class& cls, std::size_t index) const {
    const Record ro = readOnlyDataOf(index);
    cls.className = nameIn(ro, cls.address);
    cls.flags = ro.integer(class_ro_t::kFlags);
    cls.instanceStart = ro.integer(class_ro_t::kInstanceStart);
    cls.instanceSize = ro.integer(class_ro_t::kInstanceSize);

    const SwiftClass* pattern = patternOf(index);
    if (pattern == nullptr) {
        readClassHeader(cls);
    } else {
        cls.isSwift = cls.isSwiftStable = true;
        // A descriptor that leads to none of the classes here is a generic class's.
        const bool isGeneric =
            pattern->superclass.kind == Pointer::Kind::Address && !listedClassRef(pattern->superclass.value);
        cls.superclass = isGeneric ? ClassRef() : classFor(pattern->superclass);
    }
    if (cls.superclass.kind == ClassRef::Kind::Null && cls.isSwift && (cls.flags & kRoRoot) == 0)
        cls.superclass = {.name = "<set by Swift at run time>", .kind = ClassRef::Kind::Unknown};

    cls.methods[Side::Instance] = ownMethods(slice_, ro);
    cls.protocols = ownList(slice_, ro, class_ro_t::kBaseProtocols);
    cls.ivars = ro.list(class_ro_t::kIvars);
    cls.properties[Side::Instance] = ownList(slice_, ro, class_ro_t::kBaseProperties);

    cls.metaclass =
        pattern != nullptr ? pattern->metaclass : Record(slice_, cls.address, class_t::kEnd).address(class_t::kIsa);
    const Record metaRo = readOnlyData(cls.metaclass);
    cls.methods[Side::Class] = ownMethods(slice_, metaRo);
    cls.metaclassProtocols = ownList(slice_, metaRo, class_ro_t::kBaseProtocols);
    cls.properties[Side::Class] = ownList(slice_, metaRo, class_ro_t::kBaseProperties);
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
    const Record record(slice_, category.address,
                        hasClassProperties ? category_t::kEndWithClassProperties : category_t::kEnd);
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
        category.categoryName =
            checkedName(record.optionalString(category_t::kName), {"category_t", "name"}, category.address);
    });
    field([&] {
        category.cls = classFor(record.pointer(category_t::kClass));

        category.className = category.cls.kind == ClassRef::Kind::Null ? "<no class>" : category.cls.name;
    });
    field([&] { category.methods[Side::Instance] = record.list(category_t::kInstanceMethods); });
    field([&] { category.methods[Side::Class] = record.list(category_t::kClassMethods); });
    field([&] { category.protocols = record.list(category_t::kProtocols); });
    field([&] { category.properties[Side::Instance] = record.list(category_t::kInstanceProperties); });
    if (hasClassProperties)
        field([&] { category.properties[Side::Class] = record.list(category_t::kClassProperties); });
    chargeForLists(ListReader(slice_, log_).storedSize(category));
    if (failure)
        throw Error(*failure);
    if (hasPreattachedCategories && !category.inCatlist2)
        if (const std::uint64_t cls = record.addressOrZero(category_t::kClass); cls != 0 && !isStubAt(cls))
            category.preattached = readPreattachedPlaces(category, cls);
}

PreattachedPlaces Tables::readPreattachedPlaces(const Category& category, std::uint64_t cls) const {
    const auto placeOf = [&](ListRef list, const Record& ro, FieldLayout field) -> std::uint16_t {
        if (!list)
            return 0;
        const auto place = preattachedPlace(slice_, ro, field, list);
        if (!place)
            log_.add(Problem::Kind::Warning, {},
                     fmt::format("{}({}) is marked as pre-attached, but the class's {} lacks its list; it is taken to "
                                 "come after the others",
                                 category.className, category.categoryName, field.name));
        return place.value_or(UINT16_MAX);
    };
    const Record ro = readOnlyData(cls);
    const Record metaRo = readOnlyData(Record(slice_, cls, class_t::kEnd).address(class_t::kIsa));
    PreattachedPlaces places;
    for (const Side side : kSides) {
        const Record& sideRo = side == Side::Instance ? ro : metaRo;
        places.methods[side] = placeOf(category.methods[side], sideRo, class_ro_t::kBaseMethods);
        places.properties[side] = placeOf(category.properties[side], sideRo, class_ro_t::kBaseProperties);
    }
    places.protocols = placeOf(category.protocols, ro, class_ro_t::kBaseProtocols);
    return places;
}

std::vector<Protocol> Tables::readProtocols() const {
    const ListReader lists(slice_, log_);
    std::vector<Protocol> protocols;
    for (const std::uint64_t address : readAddresses("__objc_protolist")) {
        Protocol& protocol =
            protocols.emplace_back(Protocol{.name = kUnreadable, .address = address, .complete = false});
        attempt([&] {
            Protocol read = lists.protocolAt(address);
            read.name = checkedName(read.name, {"protocol_t", "name"}, address);
            chargeForLists(lists.storedSize(
                               {.methods = read.methods, .properties = read.properties, .protocols = read.protocols}) +
                           lists.storedSize({.methods = read.optionalMethods}));
            protocol = read;
        });
    }
    return protocols;
}

void Tables::chargeForLists(std::uint64_t bytes) const {
    slice_.budget.charge(bytes * limits::kWorkPerListByte);
}

std::optional<ClassRef> Tables::listedClassRef(std::uint64_t address) const {
    const auto found = slice_.space.isStored(address) ? classIndexes_.find(address) : classIndexes_.end();
    if (found == classIndexes_.end())
        return std::nullopt;
    return ClassRef{.name = className(found->second), .target = found->second, .kind = ClassRef::Kind::Listed};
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
    if (const auto listed = listedClassRef(address))
        return *listed;
    if (const auto cached = cachedClassRef(address))
        return *cached;
    return unlistedClassAt(address);
}

/// The cache's builder has bound every import, so a pointer can lead straight into another image.
std::optional<ClassRef> Tables::cachedClassRef(std::uint64_t address) const {
    const std::string_view owner = slice_.cache != nullptr ? slice_.cache->ownerOfData(address) : "";
    if (owner.empty() || owner == slice_.commands.info.installName)
        return std::nullopt;
    return ClassRef{.name = storedNameAt(address), .symbol = owner, .target = address, .kind = ClassRef::Kind::Cached};
}

bool Tables::isStubAt(std::uint64_t address) const {
    const Record first(slice_, address, 2 * pointerSize_, "class_t");
    const std::uint32_t marker = first.integer(class_t::kIsa);
    return marker >= 1 && marker <= kLargestStubMarker &&
           (pointerSize_ == 4 || first.integer({.name = "isa", .bytes = 4}) == 0);
}

std::string_view Tables::storedNameAt(std::uint64_t address) const {
    return isStubAt(address) ? "<Swift class stub>" : nameIn(readOnlyData(address), address);
}

/// A stub or a class that no descriptor leads to, as from Swift 4.
ClassRef Tables::unlistedClassAt(std::uint64_t address) const {
    static_cast<void>(slice_.space.at(address, 2 * pointerSize_, {"class_t"}));
    std::string_view name = nameFromSymbolAt(address);
    if (name == kUnreadable)
        name = storedNameAt(address);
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
    // A descriptor whose class is in __objc_classlist is exported beside that class.
    if (llvm::StringRef name = symbol; name.consume_back("CMn"))
        if (const auto metadata = slice_.exports.find(name.str() + "CN"); metadata && !metadata->reexportOrdinal)
            return classFor({}, *metadata);
    return {.target = exported.address,
            .kind = isClassSymbol(symbol) ? ClassRef::Kind::Unlisted : ClassRef::Kind::Unknown};
}

std::string_view Tables::nameOfSymbol(std::string_view symbol) const {
    if (symbol.starts_with(kClassSymbolPrefix))
        return symbol.substr(kClassSymbolPrefix.size());
    auto runtimeName = symbol.size() <= limits::kNameBytes ? runtimeNameOfSwiftSymbol(symbol) : std::nullopt;
    return runtimeName ? swiftNames_.intern(*runtimeName) : symbol;
}

std::string_view Tables::nameFromSymbolAt(std::uint64_t address) const {
    const NamesByAddress& symbols = dataSymbols_.get([&] { return NamesByAddress::ofSymbols(slice_.commands, false); });
    for (const NamesByAddress::Entry& entry : symbols.at(address) | std::views::take(8))
        if (const std::string_view symbol = symbols.name(entry); isClassSymbol(symbol))
            return nameOfSymbol(symbol);
    return kUnreadable;
}

} // namespace catscan
