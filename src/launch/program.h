#pragma once

#include "code/image_code.h"
#include "launch/state.h"
#include "runtime/dispatch_table.h"

#include <catscan/launch.h>

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>

#include <deque>
#include <map>

namespace catscan {

class Invocation;
class Runtime;

/// Does what one of the system's functions would, and returns whether the path goes on.
using Model = bool (*)(const Invocation&);

/// A class and a selector, where a method_t is or may be.
struct Slot {
    std::optional<Receiver> receiver; ///< Absent if unknown.
    std::string_view selector;        ///< Empty if unknown.
    std::uint8_t taint = 0;           ///< Of what is unknown.

    [[nodiscard]] bool isKnown() const { return receiver && !selector.empty(); }
};

/// An object, an array, a list of methods or a block's copy.
struct Allocation {
    const RuntimeClass* cls = nullptr;
    bool isClassExact = true; ///< Otherwise it may be of a subclass that nothing names.
    bool isZeroed = true;
    bool isBlock = false;
    std::optional<std::vector<Value>> elements; ///< Of an NSArray that cannot change.
    std::vector<Value> listedSelectors;         ///< Of a list of methods: those that it names, or that the class lacks.
};

/// The images that code can reach, and the things that Values are numbers for. It only grows, so paths share it. Not
/// thread-safe.
class Program {
public:
    /// Without a runtime, classes are unknown.
    Program(std::vector<const Image*> images, const Runtime* runtime);

    [[nodiscard]] const Runtime* runtime() const { return runtime_; }
    [[nodiscard]] std::span<const Image* const> images() const { return images_; }
    [[nodiscard]] const ImageCode& code(std::uint32_t image) const { return *codes_[image]; }
    [[nodiscard]] std::optional<std::uint32_t> numberOf(const Image* image) const;

    /// The images are the first spaces, and the stack and the allocations follow.
    [[nodiscard]] std::uint32_t stackSpace() const { return static_cast<std::uint32_t>(images_.size()); }
    [[nodiscard]] bool isInImage(Value value) const {
        return value.is(Value::Kind::Pointer) && value.id < stackSpace();
    }
    [[nodiscard]] bool isOnStack(Value value) const {
        return value.is(Value::Kind::Pointer) && value.id == stackSpace();
    }
    Value allocate(Allocation allocation);
    /// The space that the next allocation will be.
    [[nodiscard]] std::uint32_t nextSpace() const {
        return stackSpace() + static_cast<std::uint32_t>(allocations_.size()) + 1;
    }
    /// Null unless the value points into one.
    [[nodiscard]] const Allocation* allocationOf(Value value) const;

    /// What an address in an image's code stands for: for a stub, what dyld binds it to.
    Value addressIn(std::uint32_t image, std::uint64_t address);
    /// What is known of the code at an address without decoding it.
    struct Callee {
        std::optional<Value> stubSelector; ///< If all that it does is send a message.
        std::uint64_t size = 0;
    };
    Callee calleeAt(CodeAddress function);
    /// As ImageCode has it.
    const Function* functionAt(CodeAddress function);
    /// What the file holds.
    Value initialValue(CodeAddress place, unsigned size);
    /// A symbol as dlsym would find it.
    Value symbolNamed(std::string_view symbol);
    /// Whether an import may be from a library that is not the system's, and so may swizzle.
    [[nodiscard]] bool mayBeVendors(std::string_view symbol) const { return vendorImports_.contains(symbol); }

    struct Implementer {
        std::uint32_t image;
        const MethodAt* method;
    };
    /// A selector, a symbol or a string, with what has been found out about it.
    struct Name {
        std::string_view text;
        Model model = nullptr;
        std::optional<bool> isApples;
        std::optional<std::vector<Implementer>> implementers;
        bool isHooked = false; ///< On some path, code has changed a method with this selector.
        /// What a message with this selector finds before any code has run.
        llvm::SmallDenseMap<Receiver, Value, 1> impsAtStart;
    };
    Value named(Value::Kind kind, std::string_view name);
    Name& nameRecord(Value value) { return names_[value.id]; }
    [[nodiscard]] std::string_view nameOf(Value value) const { return names_[value.id].text; }
    /// Empty unless it is a known selector.
    [[nodiscard]] std::string_view selectorOf(Value value) const;
    /// A C string's or an NSString's text.
    std::optional<std::string_view> textOf(Value value);

    Value classValue(Receiver receiver);
    /// The class or metaclass that a value is.
    std::optional<Receiver> classOf(Value value);
    /// objc_getClass. A class that nothing read has is made up, and may be null.
    Value classNamed(std::string_view name);
    /// objc_allocateClassPair.
    Value allocateClassPair(std::string_view name, const RuntimeClass* superclass);
    [[nodiscard]] bool wasAllocated(const RuntimeClass& cls) const { return allocatedClasses_.contains(&cls); }
    /// What a message to this object is looked up in.
    std::optional<Receiver> receiverOf(Value object);
    /// object_getClass. Nothing if the object may be of a subclass, as those of Apple's class clusters are.
    std::optional<Receiver> exactClassOf(Value object);
    /// For an object whose class is changed, on any path.
    void forgetExactClassOf(Value object);
    /// Null if it is missing.
    const RuntimeClass* classOfMethod(std::uint32_t image, const MethodAt& method);

    std::uint32_t numberOf(const Slot& slot);
    [[nodiscard]] const Slot& slot(std::uint32_t number) const { return slots_[number]; }

    /// `block` is what an implementation made by imp_implementationWithBlock calls.
    Value impValue(const Imp& imp, Value block = {});
    /// The implementation that a function pointer is.
    Value asImp(Value function);
    [[nodiscard]] const Imp& imp(Value value) const { return imps_[value.id].first; }
    [[nodiscard]] Value blockOf(Value imp) const { return imps_[imp.id].second; }

    /// The inputs' methods of this name, on any class.
    std::span<const Implementer> implementersOf(std::string_view selector);
    /// Whether Apple's public API has this selector, on any class.
    bool isApples(Value selector);
    bool isApples(std::string_view selector) { return isApples(named(Value::Kind::Selector, selector)); }
    /// Whether the inputs implement this selector, and Apple's public API does not have it.
    bool isOnlyTheInputs(std::string_view selector) { return !implementersOf(selector).empty() && !isApples(selector); }

private:
    /// What has been worked out about places in the images.
    template <typename T>
    class Memo {
    public:
        template <typename Make>
        T get(CodeAddress place, Make make) {
            if (const auto known = values_.find(place); known != values_.end())
                return known->second;
            const T value = make();
            return values_[place] = value;
        }

    private:
        llvm::DenseMap<CodeAddress, T> values_;
    };

    Value makeClass(std::string_view name, const RuntimeClass* superclass);
    Value resolve(std::uint32_t image, const ImportedSymbol& import);
    Value resolveClass(const Image& image, const ImportedSymbol& import);
    std::optional<Value> findExport(std::string_view symbol, std::string_view installName);

    std::vector<const Image*> images_;
    std::vector<const ImageCode*> codes_;
    const Runtime* runtime_;
    llvm::DenseMap<const Image*, std::uint32_t> imageNumbers_;
    std::deque<Allocation> allocations_;
    std::deque<Name> names_;
    llvm::StringMap<std::uint32_t> nameNumbers_;
    std::vector<Receiver> receivers_;
    llvm::DenseMap<Receiver, std::uint32_t> receiverNumbers_;
    std::deque<Slot> slots_;
    llvm::DenseMap<std::tuple<Receiver, std::uint32_t, std::uint8_t>, std::uint32_t> slotNumbers_;
    std::deque<std::pair<Imp, Value>> imps_;
    /// By address and selector.
    llvm::DenseMap<std::pair<std::uint64_t, llvm::StringRef>, llvm::SmallVector<std::uint32_t, 1>> impNumbers_;
    std::deque<RealizedClass> madeUpClasses_;
    llvm::DenseSet<const RuntimeClass*> allocatedClasses_;
    ViewMap<Value> classesByName_;
    llvm::DenseMap<std::pair<std::uint32_t, llvm::StringRef>, Value> imports_;
    ViewMap<std::optional<Value>> flatExports_;
    ViewSet vendorImports_;
    // The machine asks these again and again, and each takes a search of the image.
    Memo<Value> addresses_;
    Memo<Callee> callees_;
    Memo<const Function*> functions_;
    Memo<std::optional<std::string_view>> strings_;
    Memo<std::optional<Receiver>> classes_;
};

} // namespace catscan
