#include "report/json_parts.h"

#include <catscan/property.h>

namespace catscan {
namespace {

void writeAdopted(Json& json, const List<std::string_view>& protocols, bool& complete) {
    writeList(json.key("protocols"), protocols, complete, [&](std::string_view name) {
        writeDisplayName(json.beginObject().key("name").name(name), name).endObject();
    });
}

Json& beginProperty(Json& json, const Property& property) {
    return json.beginObject().key("name").name(property.name).key("attributes").name(property.attributes);
}

Json& keyOfProperties(Json& json, Side side) {
    return side == Side::Class ? json.key("class_properties") : json.key("properties");
}

void writeProtocol(Json& json, const Image& image, const Protocol& protocol, const Filter& filter) {
    bool complete = protocol.complete;
    writeDisplayName(json.beginObject().key("name").name(protocol.name), protocol.name)
        .key("address")
        .number(protocol.address);
    for (const auto& [side, isOptional, methods] : selectMethods(image, protocol, filter)) {
        if (isOptional)
            side == Side::Class ? json.key("optional_class_methods") : json.key("optional_instance_methods");
        else
            side == Side::Class ? json.key("class_methods") : json.key("instance_methods");
        writeList(json, methods, complete, [&](const Method& method) {
            json.beginObject().key("selector").name(method.selector).key("types").name(method.types).endObject();
        });
    }
    writeAdopted(json, image.protocols(protocol.protocols), complete);
    for (const Side side : kSides)
        writeList(keyOfProperties(json, side), image.properties(protocol.properties[side]), complete,
                  [&](const Property& property) { beginProperty(json, property).endObject(); });
    json.key("complete").boolean(complete).endObject();
}

class RowWriter {
public:
    RowWriter(Json& json, const TableView& view, const TableRow& row, const Filter& filter)
        : json_(json), image_(*row.image), owner_(*row.owner), filter_(filter), complete_(owner_.complete),
          associations_(view.associationsOf(image_)) {}

    void writeCategory(const Category& category) {
        json_.beginObject().key("class").name(category.className);
        writeDisplayName(json_, category.className)
            .key("name")
            .name(category.categoryName)
            .key("address")
            .number(category.address);
        json_.key("external")
            .boolean(category.cls.isInOtherImage())
            .key("class_image")
            .optional(image_.libraryOf(category.cls));
        json_.key("section")
            .string(category.inCatlist2 ? "__objc_catlist2" : "__objc_catlist")
            .key("non_lazy")
            .boolean(category.nonLazy);
        writeLists();
        json_.key("complete").boolean(complete_).endObject();
    }

    void writeClass(const Class& cls) {
        json_.beginObject().key("name").name(cls.className);
        writeDisplayName(json_, cls.className)
            .key("superclass")
            .optional(cls.superclass.name)
            .key("superclass_image")
            .optional(image_.libraryOf(cls.superclass));
        json_.key("address").number(cls.address).key("metaclass").number(cls.metaclass).key("flags").number(cls.flags);
        json_.key("instance_start")
            .number(cls.instanceStart)
            .key("instance_size")
            .number(cls.instanceSize)
            .key("swift")
            .boolean(cls.isSwift);
        json_.key("stub").boolean(cls.isStub);
        writeList(json_.key("ivars"), known(cls.ivars, image_.ivars(cls.ivars)), complete_, [&](const Ivar& ivar) {
            json_.beginObject().key("name").name(ivar.name).key("type").name(ivar.type).key("offset");
            (ivar.offset ? json_.number(*ivar.offset) : json_.null())
                .key("size")
                .number(ivar.size)
                .key("alignment")
                .number(ivar.alignment)
                .endObject();
        });
        writeLists();
        json_.key("complete").boolean(complete_).endObject();
    }

private:
    /// In a damaged structure, a null list may be one that was not reached.
    template <typename T>
    [[nodiscard]] List<T> known(ListRef ref, List<T> list) const {
        list.complete &= owner_.complete || ref;
        return list;
    }

    void writeLists() {
        const BySide<MethodList> methods{{image_.methods(owner_, Side::Instance), image_.methods(owner_, Side::Class)}};
        for (const Side side : kSides)
            writeList(side == Side::Class ? json_.key("class_methods") : json_.key("instance_methods"), methods[side],
                      complete_, [&](const Method& method) {
                          if (filter_.passesSelector(side, method.selector))
                              writeMethod(method);
                      });
        writeAdopted(json_, known(owner_.protocols, image_.protocols(owner_.protocols)), complete_);
        for (const Side side : kSides) {
            std::optional<MethodsBySelector> bySelector;
            if (owner_.properties[side] && methods[side].complete)
                bySelector.emplace(methods[side]);
            writeList(keyOfProperties(json_, side),
                      known(owner_.properties[side], image_.properties(owner_.properties[side])), complete_,
                      [&](const Property& property) {
                          beginProperty(json_, property);
                          if (bySelector && property.attributes != kUnreadable)
                              writeAccessors(PropertyAccessors(property, *bySelector));
                          json_.endObject();
                      });
        }
    }

    void writeMethod(const Method& method) {
        json_.beginObject()
            .key("selector")
            .name(method.selector)
            .key("types")
            .name(method.types)
            .key("imp")
            .number(method.imp);
        writeOrigin(json_, method);
        writeAssociations(associations_.callsIn(image_, method));
        json_.endObject();
    }

    void writeAssociations(std::vector<AssociationCall> calls) {
        const auto policy = commonPolicy(calls);
        if (!policy)
            return;
        json_.key("association_policy").string(nameOf(*policy));
        std::erase_if(calls, [](const AssociationCall& call) { return call.address == 0; });
        if (!calls.empty())
            json_.key("association_calls").array(calls, [&](const AssociationCall& call) {
                json_.beginObject()
                    .key("address")
                    .number(call.address)
                    .key("policy")
                    .string(nameOf(call.policy))
                    .endObject();
            });
    }

    void writeAccessors(const PropertyAccessors& accessors) {
        json_.key("declared").string(accessors.attributes.declaration());
        json_.key("getter").string(accessors.attributes.getter).key("has_getter").boolean(accessors.getter != nullptr);
        json_.key("setter")
            .optional(accessors.attributes.setter)
            .key("has_setter")
            .boolean(accessors.setter != nullptr);
        const auto policy = policyShownFor(associations_, {&image_, &owner_}, accessors);
        json_.key("association_policy").optional(policy ? nameOf(*policy) : "");
    }

    Json& json_;
    const Image& image_;
    const Implementation& owner_;
    const Filter& filter_;
    bool complete_;
    const Associations& associations_;
};

void beginImage(Json& json, const ImageInfo& info, Table table) {
    json.line().beginObject().key("name").string(info.name).key("arch").string(info.arch).key("path").string(info.path);
    json.key("kind").string(std::array{"executable", "dylib", "bundle", "object"}[static_cast<std::size_t>(info.kind)]);
    json.key("platform")
        .string(info.target.platformName())
        .key("minimum_os")
        .string(info.target.minimum.text())
        .key("uuid")
        .optional(info.uuid);
    json.key("objc").boolean(info.hasObjC).key("encrypted").boolean(info.encrypted);
    if (table == Table::Protocols)
        json.key("protocols").beginArray();
    else
        (table == Table::Classes ? json.key("classes") : json.key("categories")).beginArray();
}

} // namespace

void writeTableJson(const Report& report, const TableView& view, bool isFirst) {
    const std::vector<TableRow>& rows = view.rows;
    const Table table = view.table;
    report.out.writeEach(rows.size(), [&](std::size_t index, Buffer& buffer) {
        Json item(buffer, index > 0 || !isFirst);
        const TableRow& row = rows[index];
        if (row.isFirst())
            beginImage(item, row.image->info(), table);
        if (row.protocol != nullptr)
            writeProtocol(item.line(), *row.image, *row.protocol, report.filter);
        else if (row.owner != nullptr && table == Table::Classes)
            RowWriter(item.line(), view, row, report.filter).writeClass(static_cast<const Class&>(*row.owner));
        else if (row.owner != nullptr)
            RowWriter(item.line(), view, row, report.filter).writeCategory(static_cast<const Category&>(*row.owner));
        if (row.isLast())
            item.endArray().endObject();
    });
}

} // namespace catscan
