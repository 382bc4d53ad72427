// Results to text, JSON, CSV, Markdown, SARIF and HTML. Nothing here decides anything.
#pragma once

#include "report/markdown.h"
#include "report/method_remarks.h"
#include "report/selection.h"
#include "support/json_writer.h"

#include <catscan/catscan.h>

namespace catscan {

/// Where and what to write.
struct Report {
    Output& out;
    const Filter& filter;
    bool colour = false;
    bool allClasses = false;
    bool verbose = false;
};

/// The result of `check`, after its baseline.
struct Checked {
    CheckResult result;
    std::size_t accepted = 0; ///< How many more findings the baseline covered.
    std::vector<std::string> stale;
    bool isWhole = true;
};

/// `isFirst` if no table has been written yet.
void writeTableText(const Report& report, const TableView& view, bool isFirst);
/// Returns whether it showed a class that was not read.
bool writeOrderText(const Report& report, const Process& process);
void writeExternalClassNote(const Report& report);
void writeWhyText(const Report& report, const Process& process, std::span<const Answer> answers);
void writeLoadOrderText(const Report& report, const Process& process);
void writeSwizzlesText(const Report& report, const Process& process);
void writeUsesText(const Report& report, const Process& process, std::span<const SelectorUses> uses);
void writeFindingsText(const Report& report, const Checked& checked);
void writeDiffText(const Report& report, const Diff& diff, bool isWhole);

/// The first screen about some inputs.
class Overview {
public:
    explicit Overview(const Report& report) : report_(report) {}

    void add(const Process& process);
    /// `input` is what to type to go on.
    void finish(const Checked& checked, std::string_view input);

private:
    Report report_;
    std::size_t processes_ = 0;
    bool anySwizzle_ = false;
};

/// These write members of the object that beginDocument() opens and endDocument() closes, or of a process in it.
void beginDocument(Json& json);
void endDocument(Json& json, std::span<const Problem> problems);
/// Items of an open array.
void writeTableJson(const Report& report, const TableView& view, bool isFirst);
void writeProcessJson(Json& json, const Process& process);
void writeOrderJson(const Report& report, Json& json, const Process& process);
void writeClassOrderJson(Json& json, const Process& process, const RuntimeClass& cls, const Filter& filter);
void writeWhyJson(const Report& report, Json& json, std::span<const Answer> answers);
void writeCallsJson(const Report& report, Json& json, const Process& process);
void writeSwizzlesJson(const Report& report, Json& json, const Process& process);
void writeUsesJson(const Report& report, Json& json, std::span<const SelectorUses> uses);
void writeFindingsJson(const Report& report, Json& json, const CheckResult& result);
void writeDiffJson(const Report& report, Json& json, const Diff& diff);

/// Some of the view's rows, as one Objective-C header that stands alone.
void writeHeader(Buffer& out, const TableView& view, std::span<const TableRow> rows, const MethodRemarks& remarks,
                 const Filter& filter);
/// "NSString+Trim", which is safe as a file name.
std::string headerNameOf(const TableRow& row);

void writeTableCsvHeader(const Report& report, Table table);
void writeTableCsv(const Report& report, const TableView& view);
void writeOrderCsvHeader(const Report& report);
void writeOrderCsv(const Report& report, const Process& process);

void writeFindingsMarkdown(const Report& report, const Checked& checked);
void writeDiffMarkdown(const Report& report, const Diff& diff, bool isWhole);
void addSwizzlesMarkdown(const Report& report, Markdown& page, const Process& process);

void writeFindingsXcode(const Report& report, const CheckResult& result);
void writeDiffXcode(const Report& report, const Diff& diff);
void writeFindingsSarif(const Report& report, const CheckResult& result, std::span<const Problem> problems);
/// Changes have no source line, so they are placed in the file `newBuild`.
void writeDiffSarif(const Report& report, const Diff& diff, std::string_view newBuild,
                    std::span<const Problem> problems);

/// `problems` is asked last, once every list has been read.
void writeHtml(const Report& report, const CheckResult& result, const std::function<std::vector<Problem>()>& problems);

std::string_view nameOf(Origin origin);
std::string_view nameOf(Side side);

} // namespace catscan
