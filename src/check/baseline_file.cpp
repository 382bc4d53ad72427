#include "check/providers.h"
#include "check/stored_json.h"
#include "support/format.h"

#include <catscan/baseline.h>

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace catscan {
namespace {

using Entry = Baseline::Entry;

/// Version 1 is the same, without the providers' code, siblings and object files.
constexpr unsigned kVersion = 2;

Entry readEntry(const Stored& stored) {
    stored.allowOnly({"rule", "severity", "class", "method", "subject", "methods", "winner", "over", "archs",
                      "processes", "reason"});
    const auto wordOf = [&](const char* key) { return llvm::StringRef(stored[key].string()).trim().lower(); };
    Entry entry{.rule = wordOf("rule"),
                .className = std::string(stored.text("class")),
                .method = std::string(stored.text("method")),
                .subject = std::string(stored.text("subject")),
                .reason = std::string(stored.text("reason"))};
    if (std::ranges::count(rules(), entry.rule, &Rule::name) == 0)
        stored["rule"].fail(fmt::format("is \"{}\", which is not a rule", entry.rule));
    constexpr std::array kSeverities{Severity::Note, Severity::Warning, Severity::Error};
    const auto severity =
        std::ranges::find(kSeverities, wordOf("severity"), [](Severity value) { return nameOf(value); });
    if (severity == kSeverities.end())
        stored["severity"].fail("must be note, warning or error");
    entry.severity = *severity;
    for (const auto& [key, list] : {std::pair("methods", &entry.methods), std::pair("archs", &entry.archs),
                                    std::pair("processes", &entry.processes)})
        for (const Stored& name : stored.items(key))
            list->emplace_back(name.string());
    for (const std::string& method : entry.methodsCovered())
        if (!method.empty() || !entry.methods.empty())
            readSignedSelector(stored, method);
    if (const auto winner = stored.find("winner")) {
        entry.providers.push_back(readProvider(*winner));
        for (const Stored& loser : stored.items("over"))
            entry.providers.push_back(readProvider(loser));
    }
    return entry;
}

void writeEntry(Json& json, const Entry& entry) {
    constexpr std::size_t kIndent = 6;
    json.line(4)
        .beginObject()
        .line(kIndent)
        .key("rule")
        .string(entry.rule)
        .line(kIndent)
        .key("severity")
        .string(nameOf(entry.severity));
    if (!entry.className.empty())
        json.line(kIndent).key("class").string(entry.className);
    if (!entry.method.empty())
        json.line(kIndent).key("method").string(entry.method);
    if (!entry.subject.empty())
        json.line(kIndent).key("subject").string(entry.subject);
    if (!entry.methods.empty())
        json.line(kIndent).key("methods").strings(entry.methods);
    if (!entry.providers.empty()) {
        const bool withTypes = anyTypesDiffer(entry.providers);
        writeProvider(json.line(kIndent).key("winner"), entry.providers.front(), withTypes);
        json.line(kIndent).key("over").array(entry.providers | std::views::drop(1),
                                             [&](const Provider& loser) { writeProvider(json, loser, withTypes); });
    }
    if (!entry.archs.empty())
        json.line(kIndent).key("archs").strings(entry.archs);
    if (!entry.processes.empty())
        json.line(kIndent).key("processes").strings(entry.processes);
    json.line(kIndent).key("reason").string(entry.reason).lineBeforeEnd(4).endObject();
}

} // namespace

Baseline Baseline::read(const std::string& path) {
    const auto file = StoredFile::read(path, "baseline", kVersion);
    const Stored top(*file);
    top.allowOnly({"format", "version", "accepted"});
    Baseline baseline;
    baseline.owners_.push_back(file);
    for (const Stored& stored : top["accepted"].items())
        baseline.entries_.push_back(readEntry(stored));
    return baseline;
}

std::string Baseline::text() const {
    Buffer buffer;
    Json json(buffer);
    json.beginObject().line(2).key("format").string("catscan-baseline").line(2).key("version").number(kVersion);
    json.line(2).key("accepted").beginArray();
    for (const Entry& entry : entries_)
        writeEntry(json, entry);
    json.lineBeforeEnd(2).endArray().lineBeforeEnd().endObject().lineBeforeEnd();
    return std::string(buffer.view());
}

} // namespace catscan
