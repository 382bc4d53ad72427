// A function is described as its instructions, less those that hold an address, followed by what those addresses stand
// for: selectors, classes, strings, imports, constants, and the code of the functions and blocks beside it.
#include "code/fingerprint.h"

#include "code/image_code.h"
#include "objc/symbol_names.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

namespace catscan {
namespace {

/// Two methods may differ only in a helper or a block of their own.
constexpr unsigned kDeepestCallee = 2;
/// The code that is described, callees included. The method's own always is.
constexpr std::size_t kMostCalleeBytes = 16384;

class Describer {
public:
    explicit Describer(const ImageCode& code) : code_(code) {}

    void addFunction(std::uint64_t address, unsigned depth) {
        if (depth > 0 && (calleeBytes_ += code_.functionSize(address)) > kMostCalleeBytes)
            return;
        const Function* function = code_.functionAt(address);
        if (function == nullptr)
            return;
        const std::vector<Function::AddressUse> uses = function->addressUses();
        std::set<std::uint64_t> withAddress;
        for (const Function::AddressUse& use : uses)
            withAddress.insert(use.step->address);

        // What follows the last instruction that can be reached is padding, which differs with the next function.
        const auto last = std::ranges::find_if(function->steps | std::views::reverse, [](const Step& step) {
            return step.op == Step::Op::Call || step.op == Step::Op::Jump || step.op == Step::Op::Return;
        });
        std::optional<std::uint64_t> previous;
        for (const Step& step : std::ranges::subrange(function->steps.begin(), last.base()))
            if (std::exchange(previous, step.address) != step.address && !withAddress.contains(step.address))
                text += function->bytes.substr(step.address - address, step.length);
        for (const Function::AddressUse& use : uses)
            if (!use.isPartial)
                addTarget(use.address, depth);
    }

    std::string text;

private:
    void addName(std::string_view name) { (text += name) += '\0'; }

    /// Adds what is at an address, if it has a name or contents that a relink keeps.
    bool addNamed(std::uint64_t address) {
        if (const auto selector = code_.selectorAt(address))
            addName(*selector);
        else if (const auto import = code_.importAt(address))
            addName(import->name);
        else if (const auto string = code_.stringAt(address))
            addName(*string);
        else if (const auto cls = code_.classAt(address))
            addName(std::string(kClassSymbolPrefix) += cls->first.name);
        else
            return false;
        return true;
    }

    void addTarget(std::uint64_t address, unsigned depth) {
        if (addNamed(address))
            return;
        if (const std::uint64_t function = code_.globalBlockAt(address).value_or(address);
            code_.functionSize(function) != 0) {
            if (depth < kDeepestCallee)
                addFunction(function, depth + 1);
            return;
        }
        const Word word = code_.read(address, code_.pointerSize());
        if (word.kind == Word::Kind::Import)
            addName(word.import.name);
        else if (word.kind == Word::Kind::Address)
            addNamed(word.value);
        else if (const std::string_view section = code_.sectionNameAt(address);
                 section.starts_with("__literal") || section == "__const")
            addName(std::to_string(section == "__literal8" ? word.value : code_.read(address, 4).value));
    }

    const ImageCode& code_;
    std::size_t calleeBytes_ = 0;
};

} // namespace

std::uint64_t fingerprintOf(const Image& image, std::uint64_t function) {
    const ImageCode* code = codeOf(image);
    if (code == nullptr || code->functionAt(function) == nullptr)
        return 0;
    Describer describer(*code);
    describer.addFunction(function, 0);
    return llvm::xxh3_64bits(llvm::StringRef(describer.text)) | 1;
}

} // namespace catscan
