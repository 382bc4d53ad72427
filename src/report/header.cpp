// Tables as an Objective-C header that clang accepts with no SDK. The interfaces are written first, which shows the
// types that they need, and the definitions of those are then put in front. What C cannot spell becomes a comment.
#include "report/c_types.h"
#include "report/method_remarks.h"
#include "report/report.h"
#include "report/text.h"
#include "support/format.h"
#include "support/string_map.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace catscan {
namespace {

using Kind = EncodedType::Kind;
using llvm::StringRef;
using Remarks = std::vector<std::string>;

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

class HeaderWriter {
public:
    HeaderWriter(const TableView& view, const MethodRemarks& remarks, const Filter& filter)
        : view_(view), remarks_(remarks), filter_(filter) {}

    void write(std::span<const TableRow> rows, Buffer& out) {
        for (const TableRow& row : rows)
            if (row.owner != nullptr && view_.table == Table::Classes)
                classes_.try_emplace(identifierFor(row.owner->className), Interface{&row});
        for (const TableRow& row : rows) {
            if (row.protocol != nullptr)
                writeProtocol(*row.image, *row.protocol);
            else if (row.owner != nullptr && view_.table == Table::Classes)
                writeClassAfterItsSuperclasses(row);
            else if (row.owner != nullptr)
                writeCategory(row);
        }
        out.append("// Declarations recovered by catscan. A `weak` property needs -fobjc-arc or -fobjc-weak.\n\n");
        types_.writeDefinitions(out);
        out.append(body_.view());
    }

private:
    struct Interface {
        const TableRow* row = nullptr; ///< Null for a class that is only named.
        bool isWritten = false;
        const Interface* superclass = nullptr;
        std::set<std::string> ivars; ///< No subclass may use these names.
    };
    /// The selectors that one interface has declared, for each side. Clang refuses a second declaration.
    using Declared = BySide<llvm::StringSet<>>;

    void endLine(const Remarks& remarks = {}) {
        if (!remarks.empty())
            comment(joined(remarks, "; "), " ");
        body_.append('\n');
    }

    void comment(std::string_view text, const char* before = "") {
        body_.append(before);
        (Text(body_, false) << "// ").types(text);
        // That would make the next line part of the comment.
        if (StringRef(body_.view()).rtrim(' ').ends_with("\\"))
            body_.append('.');
    }

    void commentLine(std::string_view text) {
        comment(text);
        endLine();
    }

    template <typename T>
    const std::vector<T>& entriesOf(const List<T>& list) {
        if (!list.complete)
            commentLine("a list could not be read in full");
        return list.entries;
    }

    /// Ends the first line of an interface.
    void writeAdopted(const Image& image, ListRef list, bool isComplete, std::string_view ownProtocol = {}) {
        const List<std::string_view> protocols = image.protocols(list);
        std::vector<std::string> names;
        for (const std::string_view name : protocols.entries)
            if (name != ownProtocol)
                names.push_back(types_.nameOfProtocol(name));
        if (!names.empty())
            body_.append(" <" + joined(names) + '>');
        endLine({image.info().name + (isComplete && protocols.complete ? "" : ", damaged")});
    }

    /// An empty interface, for a class that is extended or inherited from and is not in the header.
    Interface& interfaceOf(std::string_view className) {
        const auto [place, isNew] = classes_.try_emplace(identifierFor(className), Interface{.isWritten = true});
        if (isNew)
            body_.append(fmt::format("\n__attribute__((objc_root_class)) @interface {} @end // defined elsewhere\n",
                                     place->first));
        return place->second;
    }

    void writeCategory(const TableRow& row) {
        interfaceOf(row.owner->className);
        body_.append(fmt::format("\n@interface {} ({})", identifierFor(row.owner->className),
                                 identifierFor(row.owner->categoryName)));
        writeAdopted(*row.image, row.owner->protocols, row.owner->complete);
        writeMembers(row);
    }

    void writeClassAfterItsSuperclasses(const TableRow& row) {
        Interface& own = interfaceOf(row.owner->className);
        if (own.row != &row) {
            body_.append("\n#if 0 // Another class has this name.");
            Interface twin{&row};
            writeClass(twin, nullptr);
            body_.append("#endif\n");
            return;
        }
        std::vector<Interface*> chain;
        Interface* next = &own;
        while (next != nullptr && !std::exchange(next->isWritten, true)) {
            chain.push_back(next);
            const ClassRef& superclass = static_cast<const Class&>(*next->row->owner).superclass;
            next = superclass.kind != ClassRef::Kind::Null ? &interfaceOf(superclass.name) : nullptr;
        }
        // A class can have the name of its own superclass, once both are made identifiers.
        if (llvm::is_contained(chain, next))
            next = nullptr;
        for (Interface* each : llvm::reverse(chain))
            writeClass(*each, std::exchange(next, each));
    }

    void writeClass(Interface& interface, const Interface* superclass) {
        const TableRow& row = *interface.row;
        const auto& cls = static_cast<const Class&>(*row.owner);
        interface.superclass = superclass;
        const bool isRoot = superclass == nullptr;
        body_.append(fmt::format("\n{}@interface {}{}", isRoot ? "__attribute__((objc_root_class)) " : "",
                                 identifierFor(cls.className),
                                 isRoot ? "" : " : " + identifierFor(cls.superclass.name)));
        writeAdopted(*row.image, cls.protocols, cls.complete);
        if (const List<Ivar> ivars = row.image->ivars(cls.ivars); cls.ivars && filter_.selectors.empty()) {
            body_.append("{\n");
            for (const Ivar& ivar : entriesOf(ivars))
                writeIvar(ivar, interface);
            body_.append("}\n");
        }
        writeMembers(row);
    }

    void writeIvar(const Ivar& ivar, Interface& interface) {
        const auto isInherited = [&](const std::string& name) {
            const Interface* above = interface.superclass;
            while (above != nullptr && !above->ivars.contains(name))
                above = above->superclass;
            return above != nullptr;
        };
        std::string name = uniqueIdentifierFor(ivar.name, interface.ivars);
        while (isInherited(name))
            name = uniqueIdentifierFor(name, interface.ivars);

        Remarks remarks{ivar.offset ? fmt::format("+{}", *ivar.offset) : "Swift sets its offset at run time"};
        const auto type = parseType(ivar.type);
        const auto declaration = type ? types_.declareField(*type, name) : std::nullopt;
        if (!declaration)
            remarks.push_back(ivar.type.empty() ? "no type is recorded" : std::string(ivar.type));
        body_.append("    ");
        body_.append(declaration ? *declaration
                                 : fmt::format("unsigned char {}[{}]", name, std::min(ivar.size, kLargestOpaqueIvar)));
        body_.append(';');
        endLine(remarks);
    }

    Remarks remarksOn(const TableRow& row, Side side, const Method& method) {
        Remarks remarks = remarks_.on(*row.owner, side, method);
        if (const auto policy = commonPolicy(view_.associationsOf(*row.image).callsIn(*row.image, method)))
            remarks.push_back(fmt::format("associates with {}", nameOf(*policy)));
        return remarks;
    }

    void writeMembers(const TableRow& row) {
        Declared declared;
        writeProperties(*row.image, row.owner->properties, declared);
        for (const Side side : {Side::Class, Side::Instance})
            for (const MethodList list = row.image->methods(*row.owner, side); const Method& method : entriesOf(list))
                if (filter_.passesSelector(side, method.selector))
                    writeMethod(side, method, remarksOn(row, side, method), declared);
        body_.append("@end\n");
    }

    void writeProtocol(const Image& image, const Protocol& protocol) {
        // Every image that uses a protocol has a copy of it.
        if (!protocols_.insert(identifierFor(protocol.name)).second)
            return;
        body_.append("\n@protocol " + identifierFor(protocol.name));
        writeAdopted(image, protocol.protocols, protocol.complete, protocol.name);
        Declared declared;
        writeProperties(image, protocol.properties, declared);
        bool isInOptional = false;
        for (const auto& [side, isOptional, methods] : selectMethods(image, protocol, filter_))
            for (const Method& method : entriesOf(methods)) {
                if (isOptional && !std::exchange(isInOptional, true))
                    body_.append("@optional\n");
                writeMethod(side, method, {}, declared);
            }
        body_.append("@end\n");
    }

    void writeProperties(const Image& image, const BySide<ListRef>& lists, Declared& declared) {
        for (const Side side : kSides) {
            ViewSet names;
            const List<Property> list = filter_.selectors.empty() ? image.properties(lists[side]) : List<Property>();
            for (const Property& property : entriesOf(list)) {
                if (!names.insert(property.name).second)
                    continue;
                const PropertyAttributes attributes(property);
                const bool isNew =
                    !declared[side].contains(attributes.getter) && !declared[side].contains(attributes.setter);
                const auto declaration = isNew ? declare(property, attributes, side) : std::nullopt;
                if (!declaration) {
                    commentLine(fmt::format("@property {}: {}", property.name, property.attributes));
                    continue;
                }
                declared[side].insert(attributes.getter);
                if (!attributes.setter.empty())
                    declared[side].insert(attributes.setter);
                body_.append(*declaration);
                endLine(attributes.dynamic ? Remarks{"@dynamic"} : Remarks());
            }
        }
    }

    std::optional<std::string> declare(const Property& property, const PropertyAttributes& attributes, Side side) {
        const auto type = parseType(attributes.type);
        const StringRef setter = attributes.setter;
        if (!type || type->kind == Kind::Array || !isIdentifier(property.name) ||
            !isIdentifier(attributes.getter, true) ||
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
                           !setter.empty() && setter != usual.setter ? ", setter=" + attributes.setter : "",
                           *declaration);
    }

    /// The result's type and each argument's, or none if one cannot be spelled.
    const std::vector<std::string>& signatureOf(std::string_view encoding) {
        const auto [place, isNew] = signatures_.try_emplace(encoding);
        const auto parsed = isNew ? parseMethodTypes(encoding) : std::nullopt;
        for (std::size_t index = 0; parsed && parsed->size() >= 3 && index < parsed->size();
             index += index == 0 ? 3 : 1) {
            const EncodedType& type = (*parsed)[index];
            const auto spelled = index == 0 ? types_.declareResult(type) : types_.declare(type);
            if (!spelled) {
                place->second.clear();
                break;
            }
            place->second.push_back('(' + qualifiersOf(type) + *spelled + ')');
        }
        return place->second;
    }

    void writeMethod(Side side, const Method& method, Remarks remarks, Declared& declared) {
        const std::vector<std::string>& signature = signatureOf(method.types);
        llvm::SmallVector<StringRef, 8> parts;
        StringRef(method.selector).split(parts, ':');
        const bool isSpellable =
            parts.size() == signature.size() && (parts.size() == 1 ? !parts[0].empty() : parts.back().empty()) &&
            std::ranges::all_of(parts, [](StringRef part) { return part.empty() || isIdentifier(part, true); });
        if (!isSpellable) {
            remarks.insert(remarks.begin(), fmt::format("{}{} {}", signOf(side), method.selector, method.types));
            commentLine(joined(remarks, "; "));
            return;
        }
        // A property stands for its accessors, unless there is more to say of one.
        if (!declared[side].insert(method.selector).second) {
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
        endLine(remarks);
    }

    static constexpr std::uint32_t kLargestOpaqueIvar = 1 << 20;

    const TableView& view_;
    const MethodRemarks& remarks_;
    const Filter& filter_;
    CTypes types_;
    Buffer body_;
    std::map<std::string, Interface> classes_;
    std::set<std::string> protocols_;
    ViewMap<std::vector<std::string>> signatures_;
};

} // namespace

void writeHeader(Buffer& out, const TableView& view, std::span<const TableRow> rows, const MethodRemarks& remarks,
                 const Filter& filter) {
    HeaderWriter(view, remarks, filter).write(rows, out);
}

std::string headerNameOf(const TableRow& row) {
    constexpr std::size_t kLongestPart = 100;
    const auto part = [](std::string_view name) { return identifierFor(name).substr(0, kLongestPart); };
    if (row.protocol != nullptr)
        return part(row.protocol->name) + "-Protocol";
    return part(row.owner->className) + (row.owner->isCategory() ? '+' + part(row.owner->categoryName) : "");
}

} // namespace catscan
