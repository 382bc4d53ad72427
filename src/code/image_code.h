#pragma once

#include "code/function.h"
#include "code/image_methods.h"
#include "code/instruction_set.h"
#include "support/lazy.h"
#include "support/string_map.h"

#include <catscan/image.h>

#include <functional>

namespace catscan {

class Origins;
class ProblemLog;
class Slice;
class Tables;
class CodeLayout;
struct FileContents;

struct ImportedSymbol {
    std::string_view name;
    int ordinal = kFlatOrdinal;
    bool isWeak = false;
};

/// What the file holds at an address.
struct Word {
    enum class Kind : std::uint8_t { Unknown, Number, Address, Import };

    Kind kind = Kind::Unknown;
    std::uint64_t value = 0; ///< For an import, the addend.
    ImportedSymbol import;
};

struct SelectorReference {
    std::string_view selector; ///< Empty if the reference is null.
    std::uint64_t address;
    bool isStub = false;
};

/// Facts about one image's functions, and the data that they refer to. Nothing here looks past one function, and
/// nothing throws: code can name any address, so one that cannot be read is simply unknown. Safe to use from several
/// threads.
class ImageCode {
public:
    ImageCode(const FileContents& file, const Slice& slice, const Tables& tables, const Origins& origins,
              ProblemLog& log);
    ~ImageCode();

    /// Null for an architecture whose code is not decoded, and for an encrypted image.
    [[nodiscard]] const InstructionSet* instructionSet() const { return instructionSet_; }
    [[nodiscard]] unsigned pointerSize() const;
    [[nodiscard]] std::uint64_t fileSize() const;

    /// The code from an address to the next function's start. Null if there is none, or it is not decoded.
    [[nodiscard]] const Function* functionAt(std::uint64_t address) const;
    /// Its length, without decoding it.
    [[nodiscard]] std::uint64_t functionSize(std::uint64_t address) const;
    /// Where the function that holds an instruction starts.
    [[nodiscard]] std::optional<std::uint64_t> functionAround(std::uint64_t address) const;
    /// The instructions that refer to any of these addresses, in no order.
    [[nodiscard]] std::vector<Reference> referencesTo(std::span<const std::uint64_t> addresses) const;
    /// The starts of the functions that hold those, in order.
    [[nodiscard]] std::vector<std::uint64_t> functionsReferringTo(std::span<const std::uint64_t> addresses) const;

    /// As the symbol table, link map or dSYM has it; empty if none does.
    [[nodiscard]] std::string_view symbolAt(std::uint64_t function) const;
    /// The best name that there is: its symbol made readable, its method's name, or its address.
    [[nodiscard]] std::string nameOf(std::uint64_t function) const;
    [[nodiscard]] Source sourceOf(std::uint64_t function) const;

    [[nodiscard]] const ImageMethods& methods() const { return methods_; }

    /// `size` is at most that of a pointer.
    [[nodiscard]] Word read(std::uint64_t address, unsigned size) const;
    [[nodiscard]] std::string_view sectionNameAt(std::uint64_t address) const;
    /// Whether the program may change what is there.
    [[nodiscard]] bool isVariable(std::uint64_t address) const;
    /// A C string or NSString literal.
    [[nodiscard]] std::optional<std::string_view> stringAt(std::uint64_t address) const;
    /// The selector in a selector reference, or the one that a selector stub sends.
    [[nodiscard]] std::optional<std::string_view> selectorAt(std::uint64_t address) const;
    /// Whether a selector stub loads its receiver too, as those of newer compilers do for a class.
    [[nodiscard]] bool stubLoadsClass(std::uint64_t stub) const;
    /// The class or metaclass that is at an address.
    [[nodiscard]] std::optional<std::pair<ClassRef, Side>> classAt(std::uint64_t address) const;
    /// The function of a block literal that captures nothing.
    [[nodiscard]] std::optional<std::uint64_t> globalBlockAt(std::uint64_t address) const;

    /// The symbol that a stub jumps to. In an object file, each undefined symbol is given an address too.
    [[nodiscard]] std::optional<ImportedSymbol> importAt(std::uint64_t address) const;
    /// Whether code or data refers to it.
    [[nodiscard]] bool imports(std::string_view symbol) const;
    /// The addresses by which code refers to an import: its stubs and pointers.
    [[nodiscard]] std::span<const std::uint64_t> sitesOfImport(std::string_view symbol) const;
    [[nodiscard]] std::optional<std::uint64_t> exportedAddress(std::string_view symbol) const;

    /// `__objc_selrefs`, and in an object file the selector stubs that it asks the linker for.
    [[nodiscard]] std::span<const SelectorReference> selectorReferences() const;
    /// The selector stubs that load any of these references.
    [[nodiscard]] std::vector<Reference> selectorStubsOf(std::span<const std::uint64_t> references) const;
    /// Calls `visit(text, address)` for each C string and NSString literal.
    void forEachLiteral(const std::function<void(std::string_view, std::uint64_t)>& visit) const;
    /// The global block literals whose function this is.
    [[nodiscard]] std::vector<std::uint64_t> globalBlocksOf(std::uint64_t function) const;

private:
    const Slice& slice_;
    const Tables& tables_;
    const Origins& origins_;
    ProblemLog& log_;
    ImageMethods methods_;
    const InstructionSet* instructionSet_ = nullptr;
    std::unique_ptr<const CodeLayout> layout_;
    LazyMap<std::uint64_t, Function> functions_;
    Lazy<llvm::DenseMap<std::uint64_t, std::uint64_t>> classesByMetaclass_;
    Lazy<std::vector<SelectorReference>> selectorReferences_;
    Lazy<std::multimap<std::uint64_t, std::uint64_t>> globalBlocks_;
};

/// What an object file asks the linker for with a symbol such as `_objc_msgSend$count`.
struct SelectorStub {
    static std::optional<SelectorStub> named(std::string_view symbol);

    std::string_view selector;
    std::string_view className; ///< Empty unless the stub loads its receiver too.
};

/// Null for an image whose code is not there to follow: the system's.
inline const ImageCode* codeOf(const Image& image) {
    return image.info().isSystem ? nullptr : &image.details()->code();
}

inline std::vector<const Image*> imagesWithCode(std::vector<const Image*> images) {
    std::erase_if(images, [](const Image* image) { return codeOf(*image) == nullptr; });
    return images;
}

} // namespace catscan
