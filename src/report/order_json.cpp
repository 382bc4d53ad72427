#include "report/json_parts.h"

#include <algorithm>
#include <ranges>

namespace catscan {
namespace {

void writeContest(Json& json, const Process& process, const MethodOrder& order, MethodOrder::Position position) {
    const MethodOrder::Contest& contest = *order.contestOf(position);
    const MethodEntry entry = order.entry(position);
    if (position == contest.front())
        json.key("certain").boolean(
            std::ranges::all_of(contest | std::views::drop(1), [&](MethodOrder::Position rival) {
                return process.certainlyBeats(entry, order.entry(rival));
            }));
    json.key("entries").number(contest.size());
    writeSource(json, entry.image->sourceOf(*entry.owner, entry.method));
}

void writeMethodLists(Json& json, const Process& process, const MethodOrder& order, const Filter& filter) {
    json.beginArray();
    for (std::uint32_t number = 0; number < order.lists.size(); ++number) {
        const AttachedMethods& list = order.lists[number];
        if (!isShown(list, order.side, filter))
            continue;
        json.beginObject()
            .key("image")
            .string(list.image->info().name)
            .key("category")
            .optional(list.owner->categoryName);
        json.key("merged").boolean(list.methods.merged);
        bool complete = true;
        writeList(json.key("methods"), list.methods, complete, [&](const Method& method) {
            if (!filter.passesSelector(order.side, method.selector))
                return;
            const MethodOrder::Position position{number,
                                                 static_cast<std::uint32_t>(&method - list.methods.entries.data())};
            json.beginObject().key("selector").name(method.selector).key("wins");
            writeOrigin(method.selector == kUnreadable ? json.null() : json.boolean(order.wins(position)), method);
            if (order.contestOf(position) != nullptr)
                writeContest(json, process, order, position);
            else if (method.origin == Origin::LinkMap)
                writeSource(json, list.image->sourceOf(*list.owner, method));
            json.endObject();
        });
        json.endObject();
    }
    json.endArray();
}

} // namespace

void writeClassOrderJson(Json& json, const Process& process, const RuntimeClass& cls, const Filter& filter) {
    writeDisplayName(json.beginObject().key("name").name(cls.name), cls.name);
    json.key("image").optional(cls.imageName).key("external").boolean(cls.isExternal());
    if (!cls.isExternal())
        json.key("superclass").optional(cls.definition->superclass.name);
    bool complete = true;
    for (const Side side : kSides) {
        const MethodOrder order(cls, side);
        complete &= order.isComplete();
        writeMethodLists(side == Side::Class ? json.key("class") : json.key("instance"), process, order, filter);
    }
    const auto writeNamed = [&](std::string_view name, const ListOwner& from) {
        json.beginObject()
            .key("name")
            .name(name)
            .key("image")
            .string(from.image->info().name)
            .key("category")
            .optional(from.owner->categoryName)
            .endObject();
    };
    for (const Side side : kSides) {
        writeList(side == Side::Class ? json.key("class_protocols") : json.key("protocols"),
                  protocolOrder(cls, side, process.os()), complete,
                  [&](const Attached<std::string_view>& protocol) { writeNamed(protocol.value, protocol); });
        writeList(side == Side::Class ? json.key("class_properties") : json.key("properties"), propertyOrder(cls, side),
                  complete, [&](const Attached<Property>& property) { writeNamed(property.value.name, property); });
    }
    json.key("complete").boolean(complete).endObject();
}

void writeOrderJson(const Report& report, Json& json, const Process& process) {
    const std::vector<const RuntimeClass*> classes = selectClasses(process, report.filter, report.allClasses);
    json.key("classes").arrayOfLines(report.out, classes.size(), [&](std::size_t index, Json& item) {
        writeClassOrderJson(item, process, *classes[index], report.filter);
    });
}

} // namespace catscan
