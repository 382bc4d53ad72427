#include "report/c_types.h"

#include "support/format.h"
#include "support/string_map.h"

#include <catscan/names.h>

#include <llvm/ADT/StringExtras.h>

namespace catscan {
namespace {

using Kind = EncodedType::Kind;
using llvm::StringRef;

constexpr std::uint64_t kLongestArray = 1 << 20;
constexpr unsigned kDeepestRecord = 256;

ViewSet setOf(StringRef words) {
    const auto each = llvm::split(words, ' ');
    ViewSet all;
    for (const StringRef word : each)
        all.insert(word);
    return all;
}

bool isKeyword(std::string_view name) {
    static const ViewSet keywords = setOf(
        "asm auto break case char const continue default do double else enum extern float for goto if inline int long "
        "register restrict return short signed sizeof static struct switch typedef typeof union unsigned void volatile "
        "while "
        "id SEL Class BOOL instancetype");
    return keywords.contains(name);
}

/// What clang gives a meaning of its own, wherever it stands.
bool isTheCompilers(StringRef name) {
    static const ViewSet words = setOf(
        "_Atomic _Bool _Complex _Generic _Nonnull _Nullable _Noreturn __attribute __autoreleasing __block __const "
        "__inline __int128 __kindof __nonnull __nullable __real __imag __restrict __signed __strong __thread __typeof "
        "__asm __unsafe_unretained __volatile __weak "
        "IBAction IBOutlet IBInspectable");
    return ((name.starts_with("_") || name.starts_with("IB")) && words.contains(name)) ||
           (name.size() > 4 && name.starts_with("__") && name.ends_with("__"));
}

bool isIdentifierLetter(char letter) {
    return llvm::isAlnum(letter) || letter == '_' || letter == '$';
}

const char* nameOfScalar(char code) {
    constexpr std::string_view kCodes = "cislqCISLQtTfdDBv*#:";
    constexpr std::array kNames{"signed char",   "int",
                                "short",         "long",
                                "long long",     "unsigned char",
                                "unsigned int",  "unsigned short",
                                "unsigned long", "unsigned long long",
                                "__int128",      "unsigned __int128",
                                "float",         "double",
                                "long double",   "BOOL",
                                "void",          "char *",
                                "Class",         "SEL"};
    const std::size_t index = kCodes.find(code);
    return index < kNames.size() ? kNames[index] : nullptr;
}

std::string attach(std::string_view base, std::string_view declarator) {
    std::string text(base);
    if (!declarator.empty() && !base.ends_with('*'))
        text += ' ';
    return text += declarator;
}

bool isAnonymous(const EncodedType& record) {
    return record.name.empty() || record.name == "?";
}

/// What tells two structs apart. Nested ones go by name, since encodings leave out their fields at some depth.
std::string layoutOf(const EncodedType& type, bool isOutermost = true) {
    std::string layout = fmt::format("{}{}", type.kind == Kind::Block ? '&' : type.code, type.count);
    const bool isRecord = type.kind == Kind::Struct || type.kind == Kind::Union;
    if (isRecord)
        layout += type.name;
    if (type.kind != Kind::Block && (!isRecord || isOutermost || isAnonymous(type)))
        for (const EncodedType& part : type.parts)
            layout += '(' + layoutOf(part, false) + ')';
    return layout;
}

} // namespace

bool isIdentifier(std::string_view name, bool mayBeKeyword) {
    return !name.empty() && !llvm::isDigit(name.front()) && std::ranges::all_of(name, isIdentifierLetter) &&
           !isTheCompilers(name) && (mayBeKeyword || !isKeyword(name));
}

std::string identifierFor(std::string_view name) {
    std::string identifier = displayName(name);
    std::ranges::replace_if(identifier, std::not_fn(isIdentifierLetter), '_');
    return isIdentifier(identifier) ? identifier : "x_" + identifier;
}

std::string uniqueIdentifierFor(std::string_view name, std::set<std::string>& taken) {
    std::string identifier = identifierFor(name);
    while (!taken.insert(identifier).second)
        identifier += fmt::format("_{}", taken.size());
    return identifier;
}

std::optional<std::string> CTypes::declare(const EncodedType& type, const std::string& name) {
    return type.code == 'v' ? std::nullopt : spell(type, name, false, false);
}

std::optional<std::string> CTypes::declareField(const EncodedType& type, const std::string& name) {
    if (type.kind != Kind::BitField)
        return declare(type, name);
    if (type.count > 64)
        return std::nullopt;
    return fmt::format("unsigned {} {} : {}", type.count > 32 ? "long long" : "int", type.count == 0 ? "" : name,
                       type.count);
}

std::optional<std::string> CTypes::declareResult(const EncodedType& type, const std::string& name) {
    return type.kind == Kind::Array ? std::nullopt : spell(type, name, false, false);
}

/// C wraps the name in its type from the inside out, so each level adds to the declarator and passes it on.
std::optional<std::string> CTypes::spell(const EncodedType& type, const std::string& declarator, bool isConst,
                                         bool isPointee) {
    // The mark is on the outermost pointer, and means the innermost pointee.
    isConst |= StringRef(type.qualifiers).contains('r');
    const auto of = [&](std::string_view base) { return (isConst ? "const " : "") + attach(base, declarator); };
    switch (type.kind) {
    case Kind::Scalar:
        if (type.code == '?')
            return isPointee ? std::optional(fmt::format("void ({})()", declarator)) : std::nullopt;
        return of(nameOfScalar(type.code));
    case Kind::Object: return of(spellObject(type.name));
    case Kind::Block: return spellBlock(type, declarator);
    case Kind::Pointer: return spell(type.parts.front(), '*' + declarator, isConst, true);
    case Kind::Array: {
        const EncodedType& element = type.parts.front();
        if (type.count > kLongestArray || element.code == 'v')
            return std::nullopt;
        return spell(element, fmt::format(fmt::runtime(isPointee ? "({})[{}]" : "{}[{}]"), declarator, type.count),
                     isConst, false);
    }
    case Kind::Struct:
    case Kind::Union: {
        Record& record = recordFor(type);
        record.isUsedByValue |= !isPointee;
        return of(record.spelling);
    }
    case Kind::Atomic: {
        const EncodedType& value = type.parts.front();
        const bool isPlain = value.kind == Kind::Scalar || value.kind == Kind::Pointer || value.kind == Kind::Struct;
        const auto inner = isPlain && value.qualifiers.empty() ? declare(value) : std::nullopt;
        return inner ? std::optional(of("_Atomic(" + *inner + ')')) : std::nullopt;
    }
    case Kind::Complex:
        if (StringRef("fdDi").contains(type.parts.front().code))
            return of(std::string("_Complex ") + nameOfScalar(type.parts.front().code));
        break;
    case Kind::BitField: break;
    }
    return std::nullopt;
}

/// The parts are the result, the block itself, and the arguments.
std::optional<std::string> CTypes::spellBlock(const EncodedType& type, const std::string& declarator) {
    if (type.parts.size() < 2)
        return fmt::format("void (^{})()", declarator);
    std::vector<std::string> arguments;
    for (const EncodedType& part : type.parts | std::views::drop(2))
        if (auto argument = declare(part))
            arguments.push_back(std::move(*argument));
        else
            return std::nullopt;
    return declareResult(type.parts.front(),
                         fmt::format("(^{})({})", declarator, arguments.empty() ? "void" : joined(arguments)));
}

/// From `Class<One><Other>`, where every part may be absent.
std::string CTypes::spellObject(std::string_view name) {
    std::string& spelling = objects_[name];
    if (!spelling.empty())
        return spelling;
    const auto [cls, rest] = StringRef(name).split('<');
    std::vector<std::string> protocols;
    for (const StringRef protocol : llvm::split(rest.rtrim('>'), "><"))
        if (!protocol.empty())
            protocols.push_back(nameOfProtocol(protocol));
    const std::string adopted = protocols.empty() ? "" : '<' + joined(protocols) + '>';
    return spelling = cls.empty() ? "id" + adopted : nameOfClass(cls) + adopted + " *";
}

CTypes::Record& CTypes::recordFor(const EncodedType& type) {
    ++recordUses;
    // The first layout of a name has the name alone as its key, so that an encoding without fields finds it.
    std::string key = isAnonymous(type) ? layoutOf(type) : type.code + std::string(type.name);
    if (const auto first = records_.find(key); first != records_.end() && !type.parts.empty() &&
                                               !first->second.type.parts.empty() &&
                                               layoutOf(first->second.type) != layoutOf(type))
        key = '=' + layoutOf(type);
    const auto [place, isNew] = records_.try_emplace(key);
    Record& record = place->second;
    if (isNew)
        record.spelling = isAnonymous(type) ? uniqueIdentifierFor("Anonymous", tags_)
                                            : (type.kind == Kind::Union ? "union " : "struct ") +
                                                  uniqueIdentifierFor(type.name, tags_);
    const auto detail = [](const EncodedType& each) {
        return std::pair(!each.parts.empty(), !each.parts.empty() && !each.parts.front().fieldName.empty());
    };
    if (record.state == Record::State::Waiting && (isNew || detail(type) > detail(record.type))) {
        record.type = type;
        // This notes what its fields need.
        for (const EncodedType& field : type.parts)
            declareField(field, "field");
    }
    return record;
}

bool CTypes::defineWhatIsHeldBy(const EncodedType& type, std::string& out, unsigned depth) {
    if (type.kind != Kind::Struct && type.kind != Kind::Union) {
        const bool pointsToTag =
            type.kind == Kind::Pointer && type.parts.front().kind == Kind::Struct && !isAnonymous(type.parts.front());
        return pointsToTag || std::ranges::all_of(type.parts, [&](const EncodedType& part) {
                   return defineWhatIsHeldBy(part, out, depth);
               });
    }
    Record& record = recordFor(type);
    if (record.state == Record::State::Waiting && depth < kDeepestRecord)
        define(record, out, depth + 1);
    return record.state == Record::State::Defined;
}

void CTypes::define(Record& record, std::string& out, unsigned depth) {
    record.state = Record::State::BeingDefined;
    std::string fields;
    std::set<std::string> names;
    for (std::size_t index = 0; index < record.type.parts.size(); ++index) {
        const EncodedType& field = record.type.parts[index];
        const std::string name = uniqueIdentifierFor(
            field.fieldName.empty() ? fmt::format("field{}", index) : std::string(field.fieldName), names);
        const auto declaration = defineWhatIsHeldBy(field, out, depth) ? declareField(field, name) : std::nullopt;
        if (declaration)
            fields += fmt::format("    {};\n", *declaration);
        else
            fields += field.kind == Kind::Pointer ? fmt::format("    void *{};\n", name)
                                                  : fmt::format("    // {} has a type that C cannot spell\n", name);
    }
    if (isAnonymous(record.type))
        out += fmt::format("\ntypedef {} {{\n{}}} {};\n", record.type.kind == Kind::Union ? "union" : "struct", fields,
                           record.spelling);
    else
        out += fmt::format("\n{} {{\n{}}};\n", record.spelling, fields);
    record.state = Record::State::Defined;
}

void CTypes::writeDefinitions(Buffer& out) {
    std::string definitions;
    for (auto& [key, record] : records_)
        if (record.state == Record::State::Waiting &&
            (record.isUsedByValue || isAnonymous(record.type) || !record.type.parts.empty()))
            define(record, definitions, 0);

    out.append("typedef _Bool BOOL;\n");
    for (const std::string& name : classes_)
        out.append(fmt::format("@class {};\n", name));
    for (const std::string& name : protocols_)
        out.append(fmt::format("@protocol {};\n", name));
    for (const auto& [key, record] : records_)
        if (!isAnonymous(record.type))
            out.append(record.spelling + ";\n");
    out.append(definitions);
}

} // namespace catscan
