#include "launch/program.h"

#include "objc/symbol_names.h"
#include "runtime/runtime.h"
#include "system/api_table.h"
#include "system/os_table.h"

namespace catscan {
namespace {

using Kind = Value::Kind;

/// Numbers the things in a list, each once.
template <typename List, typename Key>
std::uint32_t numberIn(List& list, llvm::DenseMap<Key, std::uint32_t>& numbers, const Key& key,
                       const typename List::value_type& thing) {
    const auto [place, isNew] = numbers.try_emplace(key, list.size());
    if (isNew)
        list.push_back(thing);
    return place->second;
}

} // namespace

Program::Program(std::vector<const Image*> images, const Runtime* runtime)
    : images_(imagesWithCode(std::move(images))), runtime_(runtime) {
    for (std::uint32_t number = 0; number < images_.size(); ++number) {
        imageNumbers_[images_[number]] = number;
        codes_.push_back(codeOf(*images_[number]));
    }
}

std::optional<std::uint32_t> Program::numberOf(const Image* image) const {
    const auto found = imageNumbers_.find(image);
    return found != imageNumbers_.end() ? std::optional(found->second) : std::nullopt;
}

Value Program::allocate(Allocation allocation) {
    const Value start = Value::pointer(nextSpace(), 0);
    allocations_.push_back(std::move(allocation));
    return start;
}

const Allocation* Program::allocationOf(Value value) const {
    return value.is(Kind::Pointer) && value.id > stackSpace() ? &allocations_[value.id - stackSpace() - 1] : nullptr;
}

std::optional<Value> Program::findExport(std::string_view symbol, std::string_view installName) {
    const auto exportOf = [&](std::uint32_t image) -> std::optional<Value> {
        const auto address = code(image).exportedAddress(symbol);
        return address ? std::optional(Value::pointer(image, *address)) : std::nullopt;
    };
    for (std::uint32_t image = 0; image < images_.size() && !installName.empty(); ++image)
        if (const auto found = images_[image]->info().installName == installName ? exportOf(image) : std::nullopt)
            return found;
    // The library may be known by another name, or re-export the symbol from one that it links.
    const auto [place, isNew] = flatExports_.try_emplace(nameOf(named(Kind::Import, symbol)));
    for (std::uint32_t image = 0; image < images_.size() && isNew && !place->second; ++image)
        place->second = exportOf(image);
    return place->second;
}

Value Program::resolveClass(const Image& image, const ImportedSymbol& import) {
    const Side side = import.name.starts_with(kClassSymbolPrefix) ? Side::Instance : Side::Class;
    const std::string_view name =
        import.name.substr((side == Side::Instance ? kClassSymbolPrefix : kMetaclassSymbolPrefix).size());
    if (runtime_ == nullptr)
        return Value::unknown();
    const RuntimeClass* cls =
        runtime_->bind(image, {.name = name,
                               .symbol = runtime_->names.intern(std::string(kClassSymbolPrefix) += name),
                               .ordinal = import.ordinal,
                               .kind = ClassRef::Kind::Imported,
                               .weak = import.isWeak});
    return cls == nullptr ? Value::of(0)
                          : classValue({cls, side}).orNull(import.isWeak && cls->isExternal() && !cls->isDeclared());
}

Value Program::resolve(std::uint32_t image, const ImportedSymbol& import) {
    if (const auto known = imports_.find({image, import.name}); known != imports_.end())
        return known->second;
    const std::vector<Library>& libraries = images_[image]->info().libraries;
    const std::string_view library =
        import.ordinal > 0 && import.ordinal <= std::ssize(libraries) ? libraries[import.ordinal - 1].installName : "";
    Value value = named(Kind::Import, import.name).orNull(import.isWeak);
    if (import.name.starts_with(kClassSymbolPrefix) || import.name.starts_with(kMetaclassSymbolPrefix))
        value = resolveClass(*images_[image], import);
    else if (import.ordinal == kSelfOrdinal)
        value = findExport(import.name, images_[image]->info().installName).value_or(value);
    else if (!isSystemPath(library))
        value = findExport(import.name, library).value_or(value);
    if (value.is(Kind::Import) && !isSystemPath(library))
        vendorImports_.insert(import.name);
    return imports_[{image, import.name}] = value;
}

Value Program::addressIn(std::uint32_t image, std::uint64_t address) {
    return addresses_.get({image, address}, [&] {
        const auto import = code(image).importAt(address);
        return import ? resolve(image, *import) : Value::pointer(image, address);
    });
}

Program::Callee Program::calleeAt(CodeAddress function) {
    return callees_.get(function, [&] {
        const ImageCode& image = code(function.image);
        if (const auto selector = image.selectorAt(function.address);
            selector && !image.stubLoadsClass(function.address))
            return Callee{.stubSelector = named(Kind::Selector, *selector)};
        return Callee{.size = image.functionSize(function.address)};
    });
}

const Function* Program::functionAt(CodeAddress function) {
    return functions_.get(function, [&] { return code(function.image).functionAt(function.address); });
}

Value Program::initialValue(CodeAddress place, unsigned size) {
    const ImageCode& image = code(place.image);
    if (const auto selector =
            image.sectionNameAt(place.address) == "__objc_selrefs" ? image.selectorAt(place.address) : std::nullopt)
        return named(Kind::Selector, *selector);
    const Word word = image.read(place.address, size);
    switch (word.kind) {
    case Word::Kind::Unknown: return Value::unknown();
    case Word::Kind::Number: return Value::of(word.value);
    case Word::Kind::Import:
        return compute(Step::Op::Add, resolve(place.image, word.import), Value::of(word.value), size, false);
    case Word::Kind::Address: break;
    }
    // A reference to a Swift class stub has its low bit set.
    const bool isStubReference = word.value % 2 == 1 && image.sectionNameAt(place.address) == "__objc_classrefs";
    const Value pointer = Value::pointer(place.image, word.value - (isStubReference ? 1 : 0));
    const auto cls = classOf(pointer);
    return cls ? classValue(*cls) : pointer;
}

Value Program::symbolNamed(std::string_view symbol) {
    return findExport(symbol, {}).value_or(named(Kind::Import, symbol).orNull());
}

Value Program::named(Kind kind, std::string_view name) {
    const auto [place, isNew] = nameNumbers_.try_emplace(name, names_.size());
    if (isNew)
        names_.emplace_back().text = place->first();
    return Value::of(kind, place->second);
}

std::string_view Program::selectorOf(Value value) const {
    return value.is(Kind::Selector) ? nameOf(value) : "";
}

std::optional<std::string_view> Program::textOf(Value value) {
    if (value.is(Kind::Text) || value.is(Kind::Selector))
        return nameOf(value);
    if (!isInImage(value))
        return std::nullopt;
    return strings_.get({value.id, value.number}, [&] { return code(value.id).stringAt(value.number); });
}

Value Program::classValue(Receiver receiver) {
    return Value::of(Kind::Class, numberIn(receivers_, receiverNumbers_, receiver, receiver));
}

std::optional<Receiver> Program::classOf(Value value) {
    if (value.is(Kind::Class))
        return receivers_[value.id];
    if (!isInImage(value) || runtime_ == nullptr)
        return std::nullopt;
    return classes_.get({value.id, value.number}, [&] {
        const auto found = code(value.id).classAt(value.number);
        const RuntimeClass* cls = found ? runtime_->bind(*images_[value.id], found->first) : nullptr;
        return cls != nullptr ? std::optional(Receiver{cls, found->second}) : std::nullopt;
    });
}

Value Program::classNamed(std::string_view name) {
    if (runtime_ == nullptr)
        return Value::unknown();
    name = nameOf(named(Kind::Text, name));
    if (const auto known = classesByName_.find(name); known != classesByName_.end())
        return known->second;
    const RuntimeClass* cls = runtime_->classNamed(name);
    // One of Apple's is there only if something has loaded its framework.
    const auto isLoaded = [&](std::string_view framework) {
        return framework == "Foundation" || framework == "libobjc.A.dylib" ||
               llvm::is_contained(runtime_->graph.nodes | std::views::transform(&ImageGraph::Node::name), framework) ||
               !cls->categories.empty();
    };
    const Value value = cls == nullptr
                            ? makeClass(name, nullptr).orNull()
                            : classValue({cls, Side::Instance})
                                  .orNull(cls->isDeclared() && !isLoaded(cls->declaration.image->info().name));
    return classesByName_[name] = value;
}

Value Program::makeClass(std::string_view name, const RuntimeClass* superclass) {
    return classValue({&madeUpClasses_.emplace_back(RuntimeClass{.name = name, .superclass = superclass},
                                                    RealizedClass::State::Linked),
                       Side::Instance});
}

bool Program::isApples(Value selector) {
    Name& name = nameRecord(selector);
    if (!name.isApples)
        name.isApples = ApiTable::declaresAnywhere(name.text);
    return *name.isApples;
}

Value Program::allocateClassPair(std::string_view name, const RuntimeClass* superclass) {
    if (runtime_ == nullptr)
        return Value::unknown();
    const Value cls = makeClass(name, superclass);
    allocatedClasses_.insert(&madeUpClasses_.back());
    return cls;
}

std::optional<Receiver> Program::receiverOf(Value object) {
    if (const auto cls = classOf(object))
        return Receiver{cls->cls, Side::Class};
    if (const Allocation* allocation = allocationOf(object); allocation != nullptr && allocation->cls != nullptr)
        return Receiver{allocation->cls, Side::Instance};
    return textOf(object) ? classOf(classNamed("NSString")) : std::nullopt;
}

std::optional<Receiver> Program::exactClassOf(Value object) {
    const Allocation* allocation = allocationOf(object);
    const bool isExact = allocation != nullptr ? allocation->isClassExact : !textOf(object);
    return isExact ? receiverOf(object) : std::nullopt;
}

void Program::forgetExactClassOf(Value object) {
    if (allocationOf(object) != nullptr)
        allocations_[object.id - stackSpace() - 1].isClassExact = false;
}

const RuntimeClass* Program::classOfMethod(std::uint32_t image, const MethodAt& method) {
    if (runtime_ != nullptr && method.owner->isCategory())
        return runtime_->bind(*images_[image], static_cast<const Category*>(method.owner)->cls);
    const auto cls = classOf(Value::pointer(image, method.owner->address));
    return cls ? cls->cls : nullptr;
}

std::uint32_t Program::numberOf(const Slot& slot) {
    const Value selector = named(Kind::Selector, slot.selector);
    return numberIn(slots_, slotNumbers_, {slot.receiver.value_or(Receiver()), selector.id, slot.taint},
                    {slot.receiver, nameOf(selector), slot.taint});
}

Value Program::impValue(const Imp& imp, Value block) {
    // Each turn of a loop can make another copy of one block, and only the last few are worth comparing.
    constexpr std::size_t kMostCompared = 64;
    auto& numbers = impNumbers_[{imp.address, imp.selector}];
    for (const std::uint32_t number : llvm::ArrayRef(numbers).take_back(kMostCompared))
        if (imps_[number].second == block && imps_[number].first == imp)
            return Value::of(Kind::Imp, number);
    numbers.push_back(static_cast<std::uint32_t>(imps_.size()));
    imps_.emplace_back(imp, block);
    return Value::of(Kind::Imp, numbers.back());
}

Value Program::asImp(Value function) {
    if (function.is(Kind::Imp))
        return function.orNull(false);
    if (!isInImage(function))
        return impValue({});
    const Image* image = images_[function.id];
    return impValue(
        {.kind = Imp::Kind::Function, .image = image, .imageName = image->info().name, .address = function.number});
}

std::span<const Program::Implementer> Program::implementersOf(std::string_view selector) {
    Name& name = nameRecord(named(Kind::Selector, selector));
    if (!name.implementers) {
        std::vector<Implementer> found;
        for (std::uint32_t image = 0; image < images_.size(); ++image)
            for (const MethodAt* method : code(image).methods().named(selector))
                found.push_back({image, method});
        name.implementers = std::move(found);
    }
    return *name.implementers;
}

} // namespace catscan
