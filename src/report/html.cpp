#include "report/page.h"
#include "report/report.h"

namespace catscan {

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
    writeOrderJson(inner, json, result.processes, true);
    endDocument(json, problems());
    data.flush();

    copyUpTo("/*SCRIPT*/");
    report.out.append(page::kScript);
    report.out.append(rest);
}

} // namespace catscan
