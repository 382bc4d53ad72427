// Swift's demangler is not packaged outside its toolchain, and only the names of plain nested types are needed here.
// Anything else stays mangled.
#include "support/swift_names.h"

#include "support/limits.h"

#include <catscan/names.h>

#include <llvm/ADT/StringExtras.h>

#include <vector>

namespace catscan {
namespace {

using llvm::StringRef;

/// A length, then that many characters.
std::optional<StringRef> takeCounted(StringRef& rest) {
    std::size_t length = 0;
    if (rest.starts_with("0") || rest.consumeInteger(10, length) || length > rest.size())
        return std::nullopt;
    const StringRef text = rest.take_front(length);
    rest = rest.drop_front(length);
    return text;
}

/// Swift 5 identifiers can reuse the words of earlier ones.
class IdentifierReader {
public:
    std::optional<std::string> take(StringRef& rest) {
        std::string identifier;
        bool substituting = rest.consume_front("0");
        do {
            while (substituting && !rest.empty() && llvm::isAlpha(rest.front())) {
                substituting = llvm::isLower(rest.front());
                const auto index = static_cast<std::size_t>(llvm::toLower(rest.front()) - 'a');
                if (index >= words_.size() || identifier.size() > limits::kNameBytes)
                    return std::nullopt;
                identifier += words_[index];
                rest = rest.drop_front();
            }
            if (!identifier.empty() && rest.consume_front("0"))
                break;
            const auto text = takeCounted(rest);
            if (!text)
                return std::nullopt;
            identifier += *text;
            rememberWords(*text);
        } while (substituting);
        return identifier;
    }

private:
    void rememberWords(StringRef text) {
        std::size_t start = StringRef::npos;
        for (std::size_t at = 0; at <= text.size(); ++at) {
            const bool separator = at == text.size() || text[at] == '_';
            if (start != StringRef::npos && (separator || (llvm::isUpper(text[at]) && !llvm::isUpper(text[at - 1])))) {
                if (at - start >= 2)
                    words_.push_back(text.slice(start, at));
                start = StringRef::npos;
            }
            if (start == StringRef::npos && !separator && !llvm::isDigit(text[at]))
                start = at;
        }
    }

    std::vector<StringRef> words_;
};

bool isTypeKind(char kind) {
    return kind == 'C' || kind == 'V' || kind == 'O';
}

std::optional<std::string> demangleRuntimeName(StringRef rest) {
    rest = rest.drop_front(3);
    const bool isProtocol = rest.consume_front("P");
    if (isProtocol && !rest.consume_back("_"))
        return std::nullopt;
    const std::size_t depth = isProtocol ? 1 : rest.take_while(isTypeKind).size();
    if (!isProtocol)
        rest = rest.drop_front(depth);

    const auto module = rest.consume_front("s") ? StringRef("Swift") : takeCounted(rest);
    if (!module || depth == 0)
        return std::nullopt;
    std::string name = module->str();
    for (std::size_t level = 0; level < depth; ++level) {
        if (rest.consume_front("P") && !takeCounted(rest)) // A private type's file discriminator.
            return std::nullopt;
        const auto part = takeCounted(rest);
        if (!part)
            return std::nullopt;
        name += '.';
        name += *part;
    }
    return rest.empty() ? std::optional(name) : std::nullopt;
}

} // namespace

std::string displayName(std::string_view runtimeName) {
    if (isMangled(runtimeName))
        if (auto name = demangleRuntimeName(runtimeName))
            return *name;
    return std::string(runtimeName);
}

/// A symbol starts with its context: a module, then each type's name and kind. A module and `E` stand for an extension.
std::optional<std::string> extensionModuleOf(std::string_view symbol) {
    StringRef rest = symbol;
    IdentifierReader identifiers;
    if (!(rest.consume_front("_$s") || rest.consume_front("_$S")) ||
        !(rest.consume_front("So") || identifiers.take(rest)))
        return std::nullopt;
    std::string module;
    for (;;) {
        auto name = rest.consume_front("AA") ? std::string() : identifiers.take(rest);
        if (!name || rest.empty())
            return module;
        if (rest.front() == 'E')
            module = std::move(*name);
        else if (isTypeKind(rest.front()))
            module.clear();
        else
            return module;
        rest = rest.drop_front();
    }
}

std::optional<std::string> runtimeNameOfSwiftSymbol(std::string_view symbol) {
    StringRef rest = symbol;
    if (!rest.consume_front("_$s") || !(rest.consume_back("N") || rest.consume_back("Ms") || rest.consume_back("Mn")) ||
        !rest.ends_with("C"))
        return std::nullopt;
    IdentifierReader identifiers;
    const auto withLength = [](const std::string& text) { return std::to_string(text.size()) + text; };
    const auto module = rest.consume_front("s") ? "Swift" : identifiers.take(rest);
    if (!module)
        return std::nullopt;
    std::string kinds;
    std::string names = *module == "Swift" ? "s" : withLength(*module);
    while (!rest.empty()) {
        const auto name = rest.consume_front("AA") ? module : identifiers.take(rest);
        // Reused words can make a name far longer than its symbol.
        if (!name || names.size() + name->size() > limits::kNameBytes || rest.empty() || !isTypeKind(rest.front()))
            return std::nullopt;
        kinds.insert(kinds.begin(), rest.front());
        names += withLength(*name);
        rest = rest.drop_front();
    }
    return "_Tt" + kinds + names;
}

} // namespace catscan
