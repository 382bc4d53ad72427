#include "report/header_members.h"

#include "report/text.h"
#include "support/format.h"

#include <llvm/ADT/StringExtras.h>

namespace catscan {
namespace {

using Kind = EncodedType::Kind;
using llvm::StringRef;

/// "oneway "
std::string qualifiersOf(const EncodedType& type) {
    constexpr std::array<std::pair<char, const char*>, 6> kWords{
        {{'V', "oneway "}, {'n', "in "}, {'N', "inout "}, {'o', "out "}, {'O', "bycopy "}, {'R', "byref "}}};
    std::string words;
    for (const auto& [code, word] : kWords)
        if (StringRef(type.qualifiers).contains(code))
            words += word;
    return words;
}

std::vector<std::string> spellSignature(std::string_view encoding, CTypes& types) {
    auto parsed = parseMethodTypes(encoding);
    if (!parsed || parsed->size() < 3)
        return {};
    parsed->erase(parsed->begin() + 1, parsed->begin() + 3); // self and _cmd
    std::vector<std::string> signature;
    for (const EncodedType& type : *parsed) {
        const auto spelled = signature.empty() ? types.declareResult(type) : types.declare(type);
        if (!spelled)
            return {};
        signature.push_back('(' + qualifiersOf(type) + *spelled + ')');
    }
    return signature;
}

} // namespace

void HeaderText::endLine(const Remarks& remarks) {
    if (!remarks.empty()) {
        append(' ');
        comment(joined(remarks, "; "));
    }
    append('\n');
}

void HeaderText::commentLine(std::string_view text) {
    comment(text);
    endLine();
}

void HeaderText::comment(std::string_view text) {
    (Text(*this, false) << "// ").types(text);
    // That would make the next line part of the comment.
    if (StringRef(view()).rtrim(' ').ends_with("\\"))
        append('.');
}

void MemberWriter::write(const TableRow& row) {
    const Associations& associations = view_.associationsOf(*row.image);
    writeProperties(*row.image, row.owner->properties);
    for (const Side side : {Side::Class, Side::Instance})
        for (const MethodList list = row.image->methods(*row.owner, side);
             const Method& method : body_.entriesOf(list)) {
            if (!filter_.passesSelector(side, method.selector))
                continue;
            Remarks remarks = remarks_.on(*row.owner, side, method);
            if (const auto policy = commonPolicy(associations.callsIn(*row.image, method)))
                remarks.push_back(fmt::format("associates with {}", nameOf(*policy)));
            writeMethod(side, method, std::move(remarks));
        }
    end();
}

void MemberWriter::write(const Image& image, const Protocol& protocol) {
    writeProperties(image, protocol.properties);
    bool isInOptional = false;
    for (const auto& [side, isOptional, methods] : selectMethods(image, protocol, filter_))
        for (const Method& method : body_.entriesOf(methods)) {
            if (isOptional && !std::exchange(isInOptional, true))
                body_.append("@optional\n");
            writeMethod(side, method, {});
        }
    end();
}

void MemberWriter::end() {
    body_.append("@end\n");
    for (ViewSet& selectors : declared_.values)
        selectors.clear();
    accessors_.clear();
}

void MemberWriter::writeProperties(const Image& image, const BySide<ListRef>& lists) {
    for (const Side side : kSides) {
        ViewSet names;
        const List<Property> list = filter_.selectors.empty() ? image.properties(lists[side]) : List<Property>();
        for (const Property& property : body_.entriesOf(list)) {
            if (!names.insert(property.name).second)
                continue;
            const PropertyAttributes attributes(property);
            const bool isNew =
                !declared_[side].contains(attributes.getter) && !declared_[side].contains(attributes.setter);
            const auto declaration = isNew ? declare(property, attributes, side) : std::nullopt;
            if (!declaration) {
                body_.commentLine(fmt::format("@property {}: {}", property.name, property.attributes));
                continue;
            }
            declared_[side].insert(accessors_.emplace_back(attributes.getter));
            if (!attributes.setter.empty())
                declared_[side].insert(accessors_.emplace_back(attributes.setter));
            body_.append(*declaration);
            body_.endLine(attributes.dynamic ? Remarks{"@dynamic"} : Remarks());
        }
    }
}

std::optional<std::string> MemberWriter::declare(const Property& property, const PropertyAttributes& attributes,
                                                 Side side) {
    const auto type = parseType(attributes.type);
    const StringRef setter = attributes.setter;
    if (!type || type->kind == Kind::Array || !isIdentifier(property.name) || !isIdentifier(attributes.getter, true) ||
        (!setter.empty() && !(setter.ends_with(":") && isIdentifier(setter.drop_back(), true))))
        return std::nullopt;
    const auto declaration = types_.declare(*type, std::string(property.name));
    if (!declaration)
        return std::nullopt;

    const PropertyAttributes usual(Property{property.name, ""});
    PropertyAttributes spelled = attributes;
    spelled.dynamic = false;
    if (type->kind != Kind::Object && type->kind != Kind::Block && type->code != '#')
        spelled.ownership = PropertyAttributes::Ownership::Assign;
    return fmt::format("@property ({}{}{}{}) {};", side == Side::Class ? "class, " : "", spelled.declaration(),
                       attributes.getter != usual.getter ? ", getter=" + attributes.getter : "",
                       !setter.empty() && setter != usual.setter ? ", setter=" + attributes.setter : "", *declaration);
}

const std::vector<std::string>& MemberWriter::signatureOf(std::string_view encoding) {
    const auto [place, isNew] = signatures_.try_emplace(encoding);
    Signature& signature = place->second;
    if (isNew) {
        const std::size_t usesBefore = types_.recordUses;
        signature.types = spellSignature(encoding, types_);
        signature.recordUses = types_.recordUses - usesBefore;
    } else {
        types_.recordUses += signature.recordUses;
    }
    return signature.types;
}

void MemberWriter::writeMethod(Side side, const Method& method, Remarks remarks) {
    const std::vector<std::string>& signature = signatureOf(method.types);
    llvm::SmallVector<StringRef, 8> parts;
    StringRef(method.selector).split(parts, ':');
    const bool isSpellable =
        parts.size() == signature.size() && (parts.size() == 1 ? !parts[0].empty() : parts.back().empty()) &&
        std::ranges::all_of(parts, [](StringRef part) { return part.empty() || isIdentifier(part, true); });
    if (!isSpellable) {
        remarks.insert(remarks.begin(), fmt::format("{}{} {}", signOf(side), method.selector, method.types));
        body_.commentLine(joined(remarks, "; "));
        return;
    }
    // A property stands for its accessors, unless there is more to say of one.
    if (!declared_[side].insert(method.selector).second) {
        if (remarks.empty())
            return;
        body_.append("// ");
    }
    body_.append(side == Side::Class ? "+ " : "- ");
    body_.append(signature.front());
    body_.append(parts.front());
    for (std::size_t index = 1; index < parts.size(); ++index) {
        body_.append(':');
        body_.append(signature[index]);
        body_.append("arg");
        body_.appendDecimal(index);
        body_.append(index + 1 < parts.size() ? " " : "");
        body_.append(parts[index]);
    }
    body_.append(';');
    body_.endLine(remarks);
}

} // namespace catscan
