#include "report/page.h"
#include "report/report.h"
#include "support/parallel.h"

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

void writeProcesses(const Report& report, Json& json, const CheckResult& result) {
    SharedClasses shared;
    json.key("processes").array(result.processes, [&](const auto& process) {
        writeProcessJson(json.line().beginObject(), *process);
        if (result.processes.size() == 1)
            writeOrderJson(report, json, *process);
        else
            shared.write(report, json, *process);
        writeCallsJson(report, json, *process);
        writeSwizzlesJson(report, json, *process);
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
    writeProcesses(inner, json, result);
    endDocument(json, problems());
    data.flush();

    copyUpTo("/*SCRIPT*/");
    report.out.append(page::kScript);
    report.out.append(rest);
}

} // namespace catscan
