// Results to text, JSON, CSV, SARIF and HTML. Nothing here decides anything.
#pragma once

#include "report/selection.h"
#include "support/json_writer.h"

#include <catscan/snapshot.h>

namespace catscan {

using Processes = std::span<const std::shared_ptr<const Process>>;

/// Where and what to write.
struct Report {
    Output& out;
    const Filter& filter;
    bool colour = false;
    bool allClasses = false;
};

/// The answers of `why`, for each process.
using Answers = std::span<const std::vector<Answer>>;

void writeTableText(const Report& report, std::span<const TableRow> rows, Table table);
void writeOrderText(const Report& report, Processes processes);
void writeWhyText(const Report& report, Processes processes, Answers answers);
void writeLoadOrderText(const Report& report, Processes processes);
/// `accepted` is how many more a baseline covered.
void writeFindingsText(const Report& report, const CheckResult& result, std::size_t accepted, bool isWhole);
void writeDiffText(const Report& report, const Diff& diff, bool isWhole);
/// `input` is what to type to go on.
void writeOverviewText(const Report& report, const CheckResult& result, std::string_view input, bool isWhole);

/// These write members of the object that beginDocument() opens and endDocument() closes.
void beginDocument(Json& json);
void endDocument(Json& json, std::span<const Problem> problems);
void writeTableJson(const Report& report, Json& json, std::span<const TableRow> rows, Table table);
void writeOrderJson(const Report& report, Json& json, Processes processes, bool withCalls = false);
void writeWhyJson(const Report& report, Json& json, Processes processes, Answers answers);
void writeLoadOrderJson(const Report& report, Json& json, Processes processes);
void writeProcessesJson(Json& json, Processes processes);
void writeFindingsJson(const Report& report, Json& json, const CheckResult& result);
void writeDiffJson(const Report& report, Json& json, const Diff& diff);

void writeTableCsv(const Report& report, std::span<const TableRow> rows, Table table);
void writeOrderCsv(const Report& report, Processes processes);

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
