#include "launch/senders.h"
#include "report/finding_groups.h"
#include "report/json_parts.h"
#include "report/page.h"
#include "report/report.h"
#include "support/format.h"
#include "support/parallel.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Support/xxhash.h>

#include <unordered_map>

namespace catscan {

namespace {

/// Extensions share most of their app's classes. A repeat is written as the numbers of its first process and class.
class SharedClasses {
public:
    void write(const Report& report, Json& json, const Process& process) {
        const std::vector<const RuntimeClass*> classes = selectClasses(process, report.filter, report.allClasses);
        const auto texts =
            parallelCollect<Buffer>(classes.size(), 64, [&](std::size_t index, std::vector<Buffer>& all) {
                Json item(all.emplace_back());
                writeClassOrderJson(item, process, *classes[index], report.filter);
            });
        json.key("classes").beginArray();
        for (std::size_t index = 0; index < texts.size(); ++index) {
            const auto [first, isNew] = places_.try_emplace(llvm::xxh3_64bits(llvm::StringRef(texts[index].view())),
                                                            std::array{processNumber_, index});
            if (isNew)
                json.line().raw(texts[index].view());
            else
                json.array(first->second, [&](std::size_t number) { json.number(number); });
        }
        json.endArray();
        ++processNumber_;
    }

private:
    std::size_t processNumber_ = 0;
    std::unordered_map<std::uint64_t, std::array<std::size_t, 2>> places_;
};

/// The names of the classes that are not listed, so that a search or a link can still find them.
void writePlainClasses(const Report& report, Json& json, const Process& process) {
    const std::vector<const RuntimeClass*> listed = selectClasses(process, report.filter, report.allClasses);
    const llvm::DenseSet<const RuntimeClass*> isListed(listed.begin(), listed.end());
    std::map<std::string_view, std::vector<std::string_view>> namesByImage;
    for (const RuntimeClass* cls : selectClasses(process, report.filter, true))
        if (!isListed.contains(cls) && report.filter.selectors.empty())
            namesByImage[cls->imageName].push_back(cls->name);
    json.key("plain_classes").array(namesByImage, [&](const auto& image) {
        json.line()
            .beginObject()
            .key("image")
            .string(image.first)
            .key("names")
            .array(image.second, [&](std::string_view name) {
                isMangled(name) ? json.beginArray().string(name).string(displayName(name)).endArray()
                                : json.string(name);
            });
        json.endObject();
    });
}

void writeHookedMethods(const Report& report, Json& json, const Process& process) {
    const std::vector<std::vector<const Swizzle*>> methods = selectSwizzles(process, report.filter);
    const auto isTraced = [](const Swizzle& first) {
        return first.when == Swizzle::When::Launch && first.side && !first.selector.empty();
    };
    std::vector<Message> messages;
    for (const std::vector<const Swizzle*>& hooks : methods)
        if (const Swizzle& first = *hooks.front(); isTraced(first))
            messages.push_back({*first.side, std::string(first.className), std::string(first.selector)});
    const std::vector<Answer> answers = process.why(messages);

    auto answer = answers.begin();
    json.key("hooked").array(methods, [&](const std::vector<const Swizzle*>& hooks) {
        json.line().beginObject().key("message").string(hooks.front()->target());
        json.key("hooks").array(hooks, [&](const Swizzle* hook) { writeSwizzle(json, *hook); });
        if (isTraced(*hooks.front()))
            writeAfterLaunch(json.key("after_launch"), (answer++)->afterLaunch);
        json.endObject();
    });
    json.key("notes").strings(process.swizzlingGaps());
}

/// Who sends each selector that a finding says is contested.
void writeSenders(Json& json, const Process& process, const CheckResult& result) {
    constexpr std::size_t kMostNamed = 3;
    llvm::MapVector<llvm::StringRef, std::vector<Sender>> senders;
    for (const Finding& finding : result.findings)
        if (finding.hasWinner && !finding.selector.empty())
            senders[finding.selector];
    if (!senders.empty())
        for (const Senders::Use& use :
             process.senders().usesOf([&](std::string_view selector) { return senders.contains(selector); }))
            if (use.function)
                senders[use.selector].push_back(use);
    json.key("senders").array(senders, [&](const auto& each) {
        json.beginObject().key("selector").string(each.first).key("count").number(each.second.size());
        json.key("sent_by").array(each.second | std::views::take(kMostNamed),
                                  [&](const Sender& sender) { writeSender(json, sender); });
        json.endObject();
    });
}

void writeCauses(Json& json, std::span<const Finding> findings) {
    json.key("causes").array(groupFindings(findings, true), [&](const FindingGroup& group) {
        json.line().beginObject().key("advice").string(group.advice);
        json.key("findings").array(group.findings, [&](const Finding* finding) {
            json.number(static_cast<std::size_t>(finding - findings.data()));
        });
        if (group.findings.size() > 1) {
            json.key("severity").string(nameOf(group.severity)).key("summary").string(group.summary);
            json.key("details").array(group.details, [&](const FindingGroup::Line& line) {
                json.string(line.aside.empty() ? line.text : line.text + ": " + line.aside);
            });
        }
        json.endObject();
    });
}

/// "--class NS* --selector md5"
std::string optionsOf(const Filter& filter) {
    std::vector<std::string> words;
    for (const auto& [option, patterns] :
         {std::pair("--class ", &filter.classes), std::pair("--selector ", &filter.selectors),
          std::pair("--image ", &filter.images)})
        for (const std::string& pattern : *patterns)
            words.push_back(option + pattern);
    return joined(words, " ");
}

void writeProcesses(const Report& report, Json& json, const CheckResult& result) {
    SharedClasses shared;
    json.key("processes").array(result.processes, [&](const auto& process) {
        writeProcessJson(json.line().beginObject(), *process);
        if (result.processes.size() == 1)
            writeOrderJson(report, json, *process);
        else
            shared.write(report, json, *process);
        writeCallsJson(report, json, *process);
        json.key("release").string(process->os().displayName());
        writePlainClasses(report, json, *process);
        writeHookedMethods(report, json, *process);
        writeSenders(json, *process, result);
        json.endObject();
    });
}

} // namespace

/// The page holds the JSON of `order`, `load-order` and `check`, and its script draws that.
void writeHtml(const Report& report, const CheckResult& result, const std::function<std::vector<Problem>()>& problems) {
    std::string_view rest = page::kHtml;
    const auto copyUpTo = [&](std::string_view marker) {
        const std::size_t place = rest.find(marker);
        report.out.append(rest.substr(0, place));
        rest.remove_prefix(place + marker.size());
    };
    copyUpTo("/*STYLE*/");
    report.out.append(page::kStyle);
    copyUpTo("/*DATA*/");

    // In JSON a '<' can only be inside a string. Without any, no name can end the script element or open a comment.
    Output data([&](std::string_view text) {
        for (std::size_t bracket = 0; (bracket = text.find('<')) != std::string_view::npos;
             text.remove_prefix(bracket + 1)) {
            report.out.append(text.substr(0, bracket));
            report.out.append("\\u003c");
        }
        report.out.append(text);
        report.out.flush();
    });
    const Report inner{data, report.filter, false, report.allClasses};
    Json json(data);
    beginDocument(json);
    writeFindingsJson(inner, json, result);
    writeCauses(json, result.findings);
    json.key("filter").optional(optionsOf(report.filter));
    writeProcesses(inner, json, result);
    endDocument(json, problems());
    data.flush();

    copyUpTo("/*SCRIPT*/");
    report.out.append(page::kScript);
    report.out.append(rest);
}

} // namespace catscan
