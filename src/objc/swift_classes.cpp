// A Swift class whose layout is not known until run time is left out of __objc_classlist, and __objc_stublist names
// only some. Every type has a descriptor in __swift5_types, though, whose trailing objects lead to the class_ro_t:
//
//     descriptor -> singleton initialization -> class_t, or a pattern -> class_ro_t and metaclass
//
// The layouts are those of TargetClassDescriptor and its trailing objects in Swift's ABI/Metadata.h.
#include "objc/swift_classes.h"

namespace catscan {
namespace {

namespace class_descriptor {
constexpr FieldLayout kFlags{"Flags", 0, 0};
constexpr FieldLayout kExtraClassFlags{"ExtraClassFlags", 0, 28};
constexpr FieldLayout kEnd{"ClassDescriptor", 0, 44};
} // namespace class_descriptor

namespace singleton_initialization {
constexpr FieldLayout kMetadataOrPattern{"IncompleteMetadata", 0, 4};
constexpr FieldLayout kEnd{"SingletonMetadataInitialization", 0, 12};
} // namespace singleton_initialization

namespace resilient_pattern {
constexpr FieldLayout kData{"Data", 0, 16};
constexpr FieldLayout kMetaclass{"Metaclass", 0, 20};
constexpr FieldLayout kEnd{"ResilientClassMetadataPattern", 0, 24};
} // namespace resilient_pattern

constexpr FieldLayout kRelativePointer{"RelativePointer", 0, 4};
constexpr FieldLayout kVTableSize{"VTableSize", 0, 4};
constexpr FieldLayout kVTableHeader{"VTableDescriptorHeader", 0, 8};
constexpr FieldLayout kOverrideTableHeader{"OverrideTableHeader", 0, 4};
constexpr std::uint64_t kMethodDescriptorBytes = 8;
constexpr std::uint64_t kOverrideDescriptorBytes = 12;
constexpr std::uint32_t kHasObjCResilientClassStub = 1;
constexpr unsigned kMostFailures = 64;

enum class TypeReference : std::uint8_t { Descriptor, IndirectDescriptor, ObjCClassName, IndirectObjCClass };

/// ContextDescriptorFlags, with a class's TypeContextDescriptorFlags in the upper half.
struct DescriptorFlags {
    [[nodiscard]] bool isClass() const { return (bits & 0x1F) == 16; }
    [[nodiscard]] bool isGeneric() const { return (bits & 0x80) != 0; }
    [[nodiscard]] bool hasSingletonInitialization() const { return (bits >> 16 & 3) == 1; }
    [[nodiscard]] TypeReference superclassReference() const { return static_cast<TypeReference>(bits >> 25 & 7); }
    [[nodiscard]] bool hasResilientSuperclass() const { return (bits >> 29 & 1) != 0; }
    [[nodiscard]] bool hasOverrideTable() const { return (bits >> 30 & 1) != 0; }
    [[nodiscard]] bool hasVTable() const { return (bits >> 31 & 1) != 0; }

    std::uint32_t bits;
};

/// Steps through the records that follow a descriptor.
class TrailingObjects {
public:
    TrailingObjects(const Slice& slice, std::uint64_t address) : slice_(slice), address_(address) {}

    Record take(FieldLayout end) {
        const Record record(slice_, address_, end);
        skip(end.bytes);
        return record;
    }
    void skip(std::uint64_t bytes) { address_ += bytes; }

private:
    const Slice& slice_;
    std::uint64_t address_;
};

Pointer superclassOf(const Slice& slice, const Record& reference, TypeReference kind) {
    // An object file has no GOT yet, for an indirect reference to go through.
    if (kind == TypeReference::ObjCClassName || (kind != TypeReference::Descriptor && slice.commands.isObject()))
        return {};
    const auto target = reference.relative({"Superclass"});
    if (!target)
        return {};
    return kind == TypeReference::Descriptor ? Pointer::to(*target) : slice.pointerAt(*target, {"ResilientSuperclass"});
}

std::optional<SwiftClass> readDescriptor(const Slice& slice, std::uint64_t address) {
    const DescriptorFlags flags{
        slice.space.read<std::uint32_t>(address, {"ContextDescriptor", class_descriptor::kFlags.name})};
    if (!flags.isClass() || flags.isGeneric() || !flags.hasSingletonInitialization())
        return std::nullopt;
    SwiftClass cls{.descriptor = address};
    TrailingObjects objects(slice, address);
    const Record descriptor = objects.take(class_descriptor::kEnd);
    if (flags.hasResilientSuperclass())
        cls.superclass = superclassOf(slice, objects.take(kRelativePointer), flags.superclassReference());
    const auto target =
        objects.take(singleton_initialization::kEnd).relative(singleton_initialization::kMetadataOrPattern);
    if (!target)
        return std::nullopt;
    if (!flags.hasResilientSuperclass()) {
        cls.metadata = *target;
        return cls;
    }

    const Record pattern(slice, *target, resilient_pattern::kEnd);
    cls.readOnlyData = pattern.relative(resilient_pattern::kData).value_or(0);
    cls.metaclass = pattern.relative(resilient_pattern::kMetaclass).value_or(0);
    if (flags.hasVTable())
        objects.skip(kMethodDescriptorBytes * objects.take(kVTableHeader).integer(kVTableSize));
    if (flags.hasOverrideTable())
        objects.skip(kOverrideDescriptorBytes * objects.take(kOverrideTableHeader).integer({"NumEntries"}));
    if ((descriptor.integer(class_descriptor::kExtraClassFlags) & kHasObjCResilientClassStub) != 0)
        cls.stub = objects.take(kRelativePointer).relative({"Stub"}).value_or(0);
    return cls;
}

} // namespace

std::vector<SwiftClass> readSwiftClasses(const Slice& slice, ProblemLog& log) {
    std::vector<SwiftClass> classes;
    unsigned failures = 0;
    const auto readEntry = [&](std::uint64_t entry) {
        const auto target = Record(slice, entry, kRelativePointer.bytes, "__swift5_types").relative({"entry"});
        // The low bits mark an indirect entry, which is for a type that another image defines.
        if (!target || *target % 4 != 0)
            return;
        if (const auto cls = readDescriptor(slice, *target))
            classes.push_back(*cls);
    };
    for (const Section& section : slice.commands.sections) {
        if (section.name != "__swift5_types" || slice.space.isEncrypted(section.address))
            continue;
        for (std::uint64_t offset = 0; offset < section.size && failures < kMostFailures;
             offset += kRelativePointer.bytes)
            if (!log.attempt([&] { readEntry(section.address + offset); }))
                ++failures;
    }
    return classes;
}

} // namespace catscan
