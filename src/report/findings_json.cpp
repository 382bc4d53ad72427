// `check` and `diff`.
#include "report/json_parts.h"

namespace catscan {
namespace {

void writeParty(Json& json, const Party& party) {
    json.beginObject();
    if (!party.entry.method.selector.empty()) {
        writeEntry(json, party.entry);
    } else {
        json.key("image")
            .string(party.entry.image->info().name)
            .key("class")
            .optional(party.entry.owner != nullptr ? party.entry.owner->className : "");
        json.key("category").optional(party.entry.method.category);
    }
    if (!party.function.empty())
        json.key("function").string(party.function);
    writeSource(json, party.source);
    if (!party.reason.empty())
        json.key("reason").string(party.reason);
    json.endObject();
}

void writeSubject(Json& json, std::string_view className, std::string_view selector, Side side) {
    json.key("class").optional(className).key("display_name").optional(displayName(className));
    json.key("selector").optional(selector).key("side").optional(selector.empty() ? "" : nameOf(side));
}

void writeFinding(Json& json, const Finding& finding) {
    const Party& first = finding.parties.front();
    json.beginObject().key("rule").string(finding.rule->name).key("severity").string(nameOf(finding.severity));
    writeSubject(json, finding.className, finding.selector, finding.side);
    json.key("category").optional(first.entry.method.category).key("image").string(first.entry.image->info().name);
    json.key("archs").strings(finding.archs).key("processes").strings(finding.processes).key("winner");
    if (finding.hasWinner)
        writeParty(json, first);
    else
        json.null();
    json.key("sides").array(finding.parties, [&](const Party& party) { writeParty(json, party); });
    if (!finding.methods.empty())
        json.key("methods").strings(finding.methods);
    json.key("platforms")
        .strings(finding.platforms)
        .key("cause")
        .string(finding.cause)
        .key("hurts")
        .strings(finding.hurts)
        .key("same_code");
    if (finding.sameCode)
        json.boolean(*finding.sameCode);
    else
        json.null();
    json.key("summary")
        .string(finding.summary)
        .key("message")
        .string(finding.message())
        .key("advice")
        .string(finding.rule->advice)
        .endObject();
}

} // namespace

void writeFindingsJson(const Report& report, Json& json, const CheckResult& result) {
    json.key("findings").arrayOfLines(report.out, result.findings.size(), [&](std::size_t index, Json& item) {
        writeFinding(item, result.findings[index]);
    });
}

void writeDiffJson(const Report& report, Json& json, const Diff& diff) {
    json.key("archs")
        .strings(diff.archs)
        .key("changes")
        .arrayOfLines(report.out, diff.changes.size(), [&](std::size_t index, Json& item) {
            const Change& change = diff.changes[index];
            item.beginObject()
                .key("kind")
                .string(nameOf(change.kind))
                .key("changes_behaviour")
                .boolean(change.changesBehaviour);
            writeSubject(item, change.className, change.selector, change.side);
            item.key("category")
                .optional(change.category)
                .key("image")
                .optional(change.image)
                .key("archs")
                .strings(change.archs);
            if (!change.methods.empty())
                item.key("methods").strings(change.methods);
            item.key("platforms").strings(change.platforms).key("cause").string(change.cause);
            item.key("message").string(change.message).endObject();
        });
    json.key("notes").strings(diff.unknowns).key("assumptions").strings(diff.assumptions);
}

} // namespace catscan
