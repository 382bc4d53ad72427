// Tables as an Objective-C header that clang accepts with no SDK. The interfaces are written first, which shows the
// types that they need, and the definitions of those are then put in front. What C cannot spell becomes a comment.
#include "report/header_members.h"
#include "report/report.h"
#include "support/format.h"
#include "support/parallel.h"

#include <llvm/ADT/STLExtras.h>

#include <mutex>
#include <unordered_map>

namespace catscan {
namespace {

class HeaderWriter {
public:
    HeaderWriter(const TableView& view, const MethodRemarks& remarks, const Filter& filter)
        : view_(view), remarks_(remarks), filter_(filter) {}

    void write(std::span<const TableRow> rows, Buffer& out) {
        if (view_.table != Table::Protocols)
            writeMembersEarly(rows);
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

    /// Members are most of a header, so they are written first, on every core. That cannot be done for a row that has a
    /// struct, whose name depends on the structs before it.
    void writeMembersEarly(std::span<const TableRow> rows) {
        constexpr std::size_t kRowsInAChunk = 128;
        firstRow_ = rows.data();
        earlyMembers_.resize(rows.size());
        std::mutex mutex;
        forEachChunk(rows.size(), kRowsInAChunk, [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
            CTypes types;
            HeaderText text;
            MemberWriter members(view_, remarks_, filter_, types, text);
            for (std::size_t index = begin; index < end; ++index) {
                const std::size_t usesBefore = types.recordUses;
                text.clear();
                if (rows[index].owner != nullptr)
                    members.write(rows[index]);
                if (types.recordUses == usesBefore)
                    earlyMembers_[index] = text.view();
            }
            const std::scoped_lock lock(mutex);
            types_.takeClassesAndProtocolsOf(types);
        });
    }

    void writeMembers(const TableRow& row) {
        if (const auto text = std::exchange(earlyMembers_[static_cast<std::size_t>(&row - firstRow_)], {}))
            body_.append(*text);
        else
            members_.write(row);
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
        body_.endLine({image.info().name + (isComplete && protocols.complete ? "" : ", damaged")});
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
            for (const Ivar& ivar : body_.entriesOf(ivars))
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
        body_.endLine(remarks);
    }

    void writeProtocol(const Image& image, const Protocol& protocol) {
        // Every image that uses a protocol has a copy of it.
        if (!protocols_.insert(identifierFor(protocol.name)).second)
            return;
        body_.append("\n@protocol " + identifierFor(protocol.name));
        writeAdopted(image, protocol.protocols, protocol.complete, protocol.name);
        members_.write(image, protocol);
    }

    static constexpr std::uint32_t kLargestOpaqueIvar = 1 << 20;

    const TableView& view_;
    const MethodRemarks& remarks_;
    const Filter& filter_;
    CTypes types_;
    HeaderText body_;
    MemberWriter members_{view_, remarks_, filter_, types_, body_};
    const TableRow* firstRow_ = nullptr;
    std::vector<std::optional<std::string>> earlyMembers_; ///< For each row.
    std::unordered_map<std::string, Interface> classes_;
    std::set<std::string> protocols_;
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
