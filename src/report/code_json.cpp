// `why`, `load-order`, `swizzles` and `uses`.
#include "report/json_parts.h"

namespace catscan {
namespace {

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
    if (call.swizzling.verdict == Swizzling::Verdict::Unknown)
        json.null();
    else
        json.boolean(call.swizzling.verdict == Swizzling::Verdict::Yes);
    json.key("followed").boolean(call.swizzling.isWhole);
    json.key("selectors").strings(call.swizzling.selectors).endObject();
}

void writeEntries(Json& json, std::span<const MethodEntry> entries) {
    json.array(entries, [&](const MethodEntry& entry) {
        writeLocatedEntry(json.beginObject(), entry);
        json.endObject();
    });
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
    json.key("swizzles").array(answer.swizzles, [&](const Swizzle* swizzle) { writeSwizzle(json, *swizzle); });
    writeAfterLaunch(json.key("after_launch"), answer.afterLaunch);
    if (!answer.isImplemented()) {
        json.key("sent_by").array(answer.senders, [&](const Sender& sender) { writeSender(json, sender); });
        writeEntries(json.key("near_misses"), answer.nearMisses);
        writeEntries(json.key("left_out"), answer.leftOut);
    }
    json.key("notes").strings(answer.caveats).endObject();
}

} // namespace

void writeWhyJson(const Report& report, Json& json, std::span<const Answer> answers) {
    json.key("answers").arrayOfLines(report.out, answers.size(),
                                     [&](std::size_t index, Json& item) { writeAnswer(item, answers[index]); });
}

void writeCallsJson(const Report& report, Json& json, const Process& process) {
    const std::vector<const Call*> calls = selectCalls(process, report.filter);
    json.key("calls").arrayOfLines(report.out, calls.size(),
                                   [&](std::size_t index, Json& item) { writeCall(item, *calls[index]); });
}

void writeSwizzlesJson(const Report& report, Json& json, const Process& process) {
    json.key("swizzles").beginArray();
    for (const std::vector<const Swizzle*>& hooks : selectSwizzles(process, report.filter))
        for (const Swizzle* swizzle : hooks)
            writeSwizzle(json.line(), *swizzle);
    json.endArray().key("notes").strings(process.swizzlingGaps());
}

void writeUsesJson(const Report& report, Json& json, std::span<const SelectorUses> uses) {
    json.key("selectors").arrayOfLines(report.out, uses.size(), [&](std::size_t index, Json& item) {
        const SelectorUses& use = uses[index];
        item.beginObject().key("selector").string(use.selector).key("public_api").boolean(use.isPublicApi);
        writeEntries(item.key("implemented_by"), use.implementers);
        item.key("sent_by").array(use.senders, [&](const Sender& sender) { writeSender(item, sender); }).endObject();
    });
}

} // namespace catscan
