// `order`, `why` and `load-order`.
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

void writeClass(Json& json, const Process& process, const RuntimeClass& cls, const Filter& filter) {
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

void writeCall(Json& json, const Call& call) {
    json.beginObject().key("kind").string(call.load ? "load" : "initializer").key("name").string(call.name());
    if (call.load) {
        writeEntry(json, *call.load);
        writeSource(json, call.image->sourceOf(*call.load->owner, call.load->method));
    } else {
        json.key("image")
            .string(call.image->info().name)
            .key("class")
            .null()
            .key("category")
            .null()
            .key("symbol")
            .optional(call.initializer.name);
        if (!call.image->info().isSystem)
            json.key("imp").number(call.initializer.address);
    }
    json.key("swizzles");
    call.swizzling.verdict == Swizzling::Verdict::Unknown
        ? json.null()
        : json.boolean(call.swizzling.verdict == Swizzling::Verdict::Yes);
    json.key("selectors").strings(call.swizzling.selectors).endObject();
}

void writeCalls(const Report& report, Json& json, const Process& process) {
    const std::vector<const Call*> calls = selectCalls(process, report.filter);
    json.key("calls").arrayOfLines(report.out, calls.size(),
                                   [&](std::size_t index, Json& item) { writeCall(item, *calls[index]); });
}

void writeLocatedEntry(Json& json, const MethodEntry& entry) {
    writeEntry(json, entry);
    writeSource(json, entry.image->sourceOf(*entry.owner, entry.method));
}

void writeAnswer(Json& json, const Answer& answer) {
    constexpr std::array kReasons{
        "linker-merge", "category-over-class", "category-order", "link-order", "image-priority", "dlopen", "subclass"};
    json.beginObject()
        .key("message")
        .string(answer.message.text())
        .key("certain")
        .boolean(answer.certain)
        .key("winner");
    if (answer.winner) {
        writeLocatedEntry(json.beginObject(), *answer.winner);
        json.endObject();
    } else if (answer.runtimeInitializeOf != nullptr) {
        json.beginObject()
            .key("image")
            .string("libobjc.A.dylib")
            .key("class")
            .name(answer.runtimeInitializeOf->name)
            .key("category")
            .null();
        json.key("side").string(nameOf(Side::Class)).key("runtime_added").boolean(true).endObject();
    } else {
        json.null();
    }
    json.key("path").array(answer.path, [&](const Answer::Step& step) {
        json.beginObject()
            .key("class")
            .name(step.cls->name)
            .key("side")
            .string(nameOf(step.side))
            .key("external")
            .boolean(step.cls->isExternal())
            .endObject();
    });
    json.key("rivals").array(answer.rivals, [&](const Rival& rival) {
        writeLocatedEntry(json.beginObject(), rival.entry);
        json.key("reason")
            .string(kReasons[static_cast<std::size_t>(rival.reason.kind)])
            .key("explanation")
            .string(rival.reason.text)
            .endObject();
    });
    if (answer.mayInherit) {
        writeLocatedEntry(json.key("may_inherit").beginObject(), *answer.mayInherit);
        json.endObject();
    }
    json.key("may_be_swizzled_by").array(answer.swizzlers, [&](const Call* call) { writeCall(json, *call); });
    json.key("notes").strings(answer.caveats).endObject();
}

template <typename WriteRest>
void writeEachProcess(Json& json, Processes processes, WriteRest writeRest) {
    json.key("processes").beginArray();
    for (std::size_t index = 0; index < processes.size(); ++index) {
        writeProcess(json.line().beginObject(), *processes[index]);
        writeRest(*processes[index], index);
        json.endObject();
    }
    json.endArray();
}

} // namespace

void writeOrderJson(const Report& report, Json& json, Processes processes, bool withCalls) {
    writeEachProcess(json, processes, [&](const Process& process, std::size_t) {
        const std::vector<const RuntimeClass*> classes = selectClasses(process, report.filter, report.allClasses);
        json.key("classes").arrayOfLines(report.out, classes.size(), [&](std::size_t index, Json& item) {
            writeClass(item, process, *classes[index], report.filter);
        });
        if (withCalls)
            writeCalls(report, json, process);
    });
}

void writeWhyJson(const Report& report, Json& json, Processes processes, Answers answers) {
    writeEachProcess(json, processes, [&](const Process&, std::size_t number) {
        json.key("answers").arrayOfLines(report.out, answers[number].size(), [&](std::size_t index, Json& item) {
            writeAnswer(item, answers[number][index]);
        });
    });
}

void writeLoadOrderJson(const Report& report, Json& json, Processes processes) {
    writeEachProcess(json, processes, [&](const Process& process, std::size_t) { writeCalls(report, json, process); });
}

} // namespace catscan
