#include "code/image_code.h"

#include "code/code_layout.h"
#include "objc/tables.h"
#include "origin/origins.h"
#include "support/format.h"

namespace catscan {
namespace {

using namespace llvm::MachO;

/// struct __NSConstantString: isa, flags, then the characters.
constexpr FieldLayout kStringCharacters{"characters", 2};
/// struct Block_layout: isa, two integers, then the function.
constexpr FieldLayout kBlockInvoke{"invoke", 1, 8};

std::optional<std::string_view> cStringAt(const Slice& slice, std::uint64_t address) {
    if (!slice.space.isStored(address) || slice.space.isEncrypted(address))
        return std::nullopt;
    const std::string_view rest = slice.space.from(address, {"string"}).view().substr(0, limits::kNameBytes);
    const std::size_t length = rest.find('\0');
    return length != std::string_view::npos ? std::optional(rest.substr(0, length)) : std::nullopt;
}

/// Calls `visit(address)` for each record in the sections of one name.
template <typename Visit>
void forEachRecord(const Slice& slice, std::string_view sectionName, std::uint64_t stride, Visit visit) {
    for (const Section& section : slice.commands.sections)
        if (section.name == sectionName && section.segment != "__TEXT")
            for (std::uint64_t offset = 0;
                 offset + stride <= section.size && slice.space.isStored(section.address + offset); offset += stride)
                visit(section.address + offset);
}

} // namespace

std::optional<SelectorStub> SelectorStub::named(std::string_view symbol) {
    llvm::StringRef rest = symbol;
    if (rest.consume_front("_objc_msgSend$"))
        return SelectorStub{rest};
    if (!rest.consume_front("_objc_msgSendClass$"))
        return std::nullopt;
    const auto [selector, className] = rest.split("$_OBJC_CLASS_$_");
    return SelectorStub{selector, className};
}

ImageCode::ImageCode(const FileContents& file, const Slice& slice, const Tables& tables, const Origins& origins,
                     ProblemLog& log)
    : slice_(slice), tables_(tables), origins_(origins), log_(log), methods_(slice, tables, log) {
    const std::uint32_t cpu = slice.commands.info.encrypted ? 0 : slice.commands.cpuType;
    if (cpu == CPU_TYPE_ARM64 || cpu == CPU_TYPE_ARM64_32)
        instructionSet_ = &kArm64;
    else if (cpu == CPU_TYPE_X86_64)
        instructionSet_ = &kX86_64;
    layout_ = std::make_unique<CodeLayout>(file, slice, instructionSet_, log);
}

ImageCode::~ImageCode() = default;

unsigned ImageCode::pointerSize() const {
    return slice_.commands.pointerSize;
}

std::uint64_t ImageCode::fileSize() const {
    return slice_.commands.file.size();
}

const Function* ImageCode::functionAt(std::uint64_t address) const {
    if (instructionSet_ == nullptr)
        return nullptr;
    const Function& function = functions_.get(address, [&] {
        Function decoded{.address = address};
        do {
            const std::string_view part = layout_->codeAt(address + decoded.bytes.size());
            // Functions can overlap, when code jumps into the middle of one.
            if (part.empty() || !log_.attempt([&] { slice_.budget.charge(part.size() * limits::kWorkPerCodeByte); }))
                break;
            // Decoded aside, so that the function's own steps have no room to spare.
            thread_local std::vector<Step> steps;
            steps.clear();
            decoded.isWhole = instructionSet_->decode(part, address + decoded.bytes.size(), steps);
            layout_->relocate(steps);
            llvm::append_range(decoded.steps, steps);
            decoded.bytes = {decoded.bytes.empty() ? part.data() : decoded.bytes.data(),
                             decoded.bytes.size() + part.size()};
        } while (decoded.isWhole && decoded.goesOnPastItsEnd() &&
                 layout_->continuesAt(address, address + decoded.bytes.size()));
        decoded.findFlow();
        return decoded;
    });
    return function.steps.empty() ? nullptr : &function;
}

std::uint64_t ImageCode::functionSize(std::uint64_t address) const {
    return layout_->codeAt(address).size();
}

std::optional<std::uint64_t> ImageCode::functionAround(std::uint64_t address) const {
    // A start without a symbol may be a label in the function before it.
    constexpr unsigned kMostLabels = 8;
    const auto nearest = layout_->functionAround(address);
    auto named = nearest;
    for (unsigned labels = 0; named && symbolAt(*named).empty(); ++labels)
        named = labels < kMostLabels ? layout_->functionAround(*named - 1) : std::nullopt;
    const Function* outer = named && named != nearest ? functionAt(*named) : nullptr;
    return outer != nullptr && outer->stepAt(address) ? named : nearest;
}

std::vector<Reference> ImageCode::referencesTo(std::span<const std::uint64_t> addresses) const {
    return layout_->referencesTo(addresses);
}

std::vector<std::uint64_t> ImageCode::functionsReferringTo(std::span<const std::uint64_t> addresses) const {
    std::vector<std::uint64_t> functions;
    for (const Reference& reference : referencesTo(addresses))
        if (const auto function = functionAround(reference.from))
            functions.push_back(*function);
    std::ranges::sort(functions);
    functions.erase(std::unique(functions.begin(), functions.end()), functions.end());
    return functions;
}

std::string_view ImageCode::symbolAt(std::uint64_t function) const {
    return origins_.symbolAt(function);
}

std::string ImageCode::nameOf(std::uint64_t function) const {
    const std::string_view symbol = symbolAt(function);
    // A method's name reads better than the symbol of its Swift thunk.
    const MethodAt* method = symbol.empty() || symbol.starts_with("_$s") ? methods_.at(function) : nullptr;
    if (method != nullptr)
        return fmt::format("{}[{} {}]", signOf(method->side), displayName(method->owner->className), method->selector);
    return symbol.empty() ? fmt::format("the function at {:#x}", function) : origins_.functionName(function);
}

Source ImageCode::sourceOf(std::uint64_t function) const {
    return origins_.sourceOf(function);
}

Word ImageCode::read(std::uint64_t address, unsigned size) const {
    if (const auto word = layout_->symbolPointerAt(address))
        return *word;
    const Section* section = layout_->sectionAt(address);
    if (section == nullptr || slice_.space.isEncrypted(address))
        return {};
    if (section->isZeroFill())
        return {Word::Kind::Number};
    try {
        const Bytes bytes = slice_.space.at(address, size, {"data"});
        std::uint64_t number = 0;
        std::memcpy(&number, bytes.view().data(), size);
        // Rebase opcodes are not decoded, so there a number that lies in a section is taken for an address.
        const bool mayBeRebased = !slice_.commands.isObject() && !slice_.commands.chainedFixups &&
                                  section->segment != "__TEXT" && layout_->sectionAt(number) != nullptr;
        if (size != pointerSize() || !(slice_.pointers->isFixedUp(bytes.base()) || mayBeRebased))
            return {Word::Kind::Number, number};
        const Pointer pointer = slice_.pointers->read(bytes, 0, {"data"});
        if (pointer.kind != Pointer::Kind::Import)
            return {pointer.kind == Pointer::Kind::Null ? Word::Kind::Number : Word::Kind::Address, pointer.value};
        const Import& import = slice_.importOf(pointer);
        return {Word::Kind::Import, pointer.value, {import.symbol, import.ordinal, import.weak}};
    } catch (const Error&) {
        return {};
    }
}

std::string_view ImageCode::sectionNameAt(std::uint64_t address) const {
    const Section* section = layout_->sectionAt(address);
    return section != nullptr ? section->name : "";
}

bool ImageCode::isVariable(std::uint64_t address) const {
    const Section* section = layout_->sectionAt(address);
    return section != nullptr && (section->isZeroFill() || section->name == "__data");
}

std::optional<std::string_view> ImageCode::stringAt(std::uint64_t address) const {
    const Section* section = layout_->sectionAt(address);
    if (section != nullptr && section->name == "__cfstring") {
        const Word characters = read(address + kStringCharacters.offset(pointerSize()), pointerSize());
        address = characters.value;
        section = characters.kind == Word::Kind::Address ? layout_->sectionAt(address) : nullptr;
    }
    const bool holdsText =
        section != nullptr && (section->type() == S_CSTRING_LITERALS || section->name == "__objc_methname" ||
                               section->name == "__objc_classname");
    return holdsText ? cStringAt(slice_, address) : std::nullopt;
}

std::optional<std::string_view> ImageCode::selectorAt(std::uint64_t address) const {
    const std::string_view section = sectionNameAt(address);
    if (section == "__objc_selrefs") {
        const Word name = read(address, pointerSize());
        return name.kind == Word::Kind::Address ? cStringAt(slice_, name.value) : std::nullopt;
    }
    if (const Function* stub = section == kSelectorStubSection ? functionAt(address) : nullptr)
        for (const Function::AddressUse& use : stub->addressUses())
            if (!use.isPartial && sectionNameAt(use.address) == "__objc_selrefs")
                return selectorAt(use.address);
    if (const auto import = importAt(address))
        if (const auto stub = SelectorStub::named(import->name))
            return stub->selector;
    return std::nullopt;
}

bool ImageCode::stubLoadsClass(std::uint64_t stub) const {
    const Function* function = functionAt(stub);
    return function != nullptr &&
           std::ranges::any_of(function->steps | std::views::take_while(&Step::goesOn), [&](const Step& step) {
               return step.writesRegister() && step.to == instructionSet_->arguments.front();
           });
}

std::optional<std::pair<ClassRef, Side>> ImageCode::classAt(std::uint64_t address) const {
    if (const auto cls = tables_.listedClassRef(address))
        return {{*cls, Side::Instance}};
    if (sectionNameAt(address) != "__objc_data" || !slice_.space.isStored(address))
        return std::nullopt;
    const auto& classes = classesByMetaclass_.get([&] {
        llvm::DenseMap<std::uint64_t, std::uint64_t> map;
        for (std::size_t index = 0; index < tables_.classCount; ++index)
            if (const Class& cls = tables_.classAt(index); cls.complete)
                map.try_emplace(cls.metaclass, cls.address);
        return map;
    });
    const auto cls = classes.contains(address) ? tables_.listedClassRef(classes.lookup(address)) : std::nullopt;
    return cls ? std::optional(std::pair(*cls, Side::Class)) : std::nullopt;
}

std::optional<std::uint64_t> ImageCode::globalBlockAt(std::uint64_t address) const {
    if (read(address, pointerSize()).import.name != "__NSConcreteGlobalBlock")
        return std::nullopt;
    return read(address + kBlockInvoke.offset(pointerSize()), pointerSize()).value;
}

std::vector<std::uint64_t> ImageCode::globalBlocksOf(std::uint64_t function) const {
    const auto& blocks = globalBlocks_.get([&] {
        std::multimap<std::uint64_t, std::uint64_t> map;
        forEachRecord(slice_, "__const", pointerSize(), [&](std::uint64_t address) {
            if (slice_.pointers->isFixedUp(slice_.space.from(address, {"block"}).base()))
                if (const auto invoke = globalBlockAt(address))
                    map.emplace(*invoke, address);
        });
        return map;
    });
    const auto [first, last] = blocks.equal_range(function);
    const auto found = std::ranges::subrange(first, last) | std::views::values;
    return {found.begin(), found.end()};
}

std::optional<ImportedSymbol> ImageCode::importAt(std::uint64_t address) const {
    return layout_->importAt(address);
}

bool ImageCode::imports(std::string_view symbol) const {
    return !sitesOfImport(symbol).empty() || std::ranges::count(slice_.pointers->imports, symbol, &Import::symbol) != 0;
}

std::span<const std::uint64_t> ImageCode::sitesOfImport(std::string_view symbol) const {
    const auto found = layout_->importSites().find(symbol);
    return found != layout_->importSites().end() ? std::span(found->second.data(), found->second.size())
                                                 : std::span<const std::uint64_t>();
}

std::optional<std::uint64_t> ImageCode::exportedAddress(std::string_view symbol) const {
    std::optional<Export> exported;
    log_.attempt([&] { exported = slice_.exports.find(symbol); });
    return exported && !exported->reexportOrdinal ? std::optional(exported->address) : std::nullopt;
}

std::span<const SelectorReference> ImageCode::selectorReferences() const {
    return selectorReferences_.get([&] {
        std::vector<SelectorReference> all;
        forEachRecord(slice_, "__objc_selrefs", pointerSize(), [&](std::uint64_t address) {
            const Word name = read(address, pointerSize());
            const auto selector = name.kind == Word::Kind::Address ? cStringAt(slice_, name.value) : std::nullopt;
            if (selector || (name.kind == Word::Kind::Number && name.value == 0))
                all.push_back({selector.value_or(""), address});
        });
        if (!slice_.commands.isObject())
            return all;
        for (const auto& [symbol, sites] : layout_->importSites())
            if (const auto stub = SelectorStub::named(symbol))
                all.push_back({stub->selector, sites.front(), true});
        std::ranges::sort(all, {}, &SelectorReference::address);
        return all;
    });
}

std::vector<Reference> ImageCode::selectorStubsOf(std::span<const std::uint64_t> references) const {
    // On x86_64 the stub starts with the load. On arm64 an adrp comes first.
    const std::uint64_t loadOffset = instructionSet_ == &kArm64 ? 4 : 3;
    std::vector<Reference> stubs = layout_->stubReferencesTo(references);
    for (Reference& stub : stubs)
        stub.from -= loadOffset;
    return stubs;
}

void ImageCode::forEachLiteral(const std::function<void(std::string_view, std::uint64_t)>& visit) const {
    for (const Section& section : slice_.commands.sections) {
        std::uint64_t address = section.address;
        while (section.name == "__cstring" && section.contains(address) && slice_.space.isStored(address)) {
            const auto text = cStringAt(slice_, address);
            if (text)
                visit(*text, address);
            address += text ? text->size() + 1 : limits::kNameBytes;
        }
    }
    constexpr unsigned kStringPointers = 4;
    forEachRecord(slice_, "__cfstring", std::uint64_t{kStringPointers} * pointerSize(), [&](std::uint64_t address) {
        if (const auto text = stringAt(address))
            visit(*text, address);
    });
}

} // namespace catscan
