#include "cli/command.h"
#include "support/format.h"

#include <llvm/ADT/StringMap.h>

#include <filesystem>

namespace catscan {
namespace {

void writeHeadersInto(const std::filesystem::path& folder, Job& job, const TableView& view,
                      const MethodRemarks& remarks) {
    std::error_code error;
    if (create_directories(folder, error); error)
        throw Error(folder, "cannot be made: " + error.message());
    llvm::StringMap<unsigned> uses; // A Mac's disk ignores letter case.
    for (const TableRow& row : view.rows) {
        if (row.count == 0)
            continue;
        std::string name = headerNameOf(row);
        if (const unsigned count = ++uses[llvm::StringRef(name).lower()]; count > 1)
            name += fmt::format("-{}", count);
        Buffer header;
        writeHeader(header, view, {&row, 1}, remarks, job.report().filter);
        OutputFile file(folder / (name + ".h"));
        file.write(header.view());
        file.commit();
    }
}

void writeHeaders(Job& job, Table table) {
    Inputs& inputs = job.open(job.arguments.inputs, job.arguments.options);
    const TableView view(inputs.images(), table, job.report().filter);
    MethodRemarks remarks;
    // A shared cache makes no process to replay.
    const auto isCached = [](const ImagePtr& image) { return image->info().sharedCache.has_value(); };
    if (table != Table::Protocols && std::ranges::none_of(inputs.images(), isCached))
        for (const auto& process : inputs.processes())
            remarks.add(*process);
    std::string& output = job.arguments.output;
    if (std::error_code ignored; output.ends_with('/') || std::filesystem::is_directory(output, ignored))
        writeHeadersInto(std::exchange(output, ""), job, view, remarks);
    else
        writeHeader(job.report().out, view, view.rows, remarks, job.report().filter);
}

template <Table Which>
int list(Job& job) {
    const Report report = job.report();
    bool isFirst = true;
    const auto forEachProduct = [&](auto write) {
        job.forEachProduct([&](Inputs& inputs) {
            const TableView view(inputs.images(), Which, report.filter);
            write(view);
            isFirst &= view.rows.empty();
        });
    };
    if (job.isFormat("json")) {
        job.writeJson([&](Json& json) {
            json.key("images").beginArray();
            forEachProduct([&](const TableView& view) { writeTableJson(report, view, isFirst); });
            json.endArray();
        });
    } else if (job.isFormat("objc")) {
        writeHeaders(job, Which);
    } else if (job.isFormat("csv")) {
        writeTableCsvHeader(report, Which);
        forEachProduct([&](const TableView& view) { writeTableCsv(report, view); });
    } else {
        forEachProduct([&](const TableView& view) { writeTableText(report, view, isFirst); });
    }
    return kNothingToReport;
}

} // namespace

Command categoriesCommand() {
    return {.name = "categories",
            .operands = "INPUT...",
            .description = "Each category_t, field by field, in __objc_catlist order",
            .formats = "text json csv objc",
            .takes = Origins | Filters,
            .examples = "catscan categories Demo.ipa --class 'NS*'\n"
                        "catscan categories libKit.a --arch all --format csv -o categories.csv",
            .run = list<Table::Categories>};
}

Command classesCommand() {
    return {.name = "classes",
            .operands = "INPUT...",
            .description = "Each class as stored, in __objc_classlist order",
            .formats = "text json csv objc",
            .takes = Origins | Filters,
            .examples = "catscan classes Kit.framework --class 'Kit.*' --format json\n"
                        "catscan classes Kit.framework --format objc -o headers/",
            .run = list<Table::Classes>};
}

Command protocolsCommand() {
    return {.name = "protocols",
            .operands = "INPUT...",
            .description = "Each protocol_t as stored, in __objc_protolist order",
            .formats = "text json csv objc",
            .takes = Filters,
            .examples = "catscan protocols Kit.framework --format objc",
            .run = list<Table::Protocols>};
}

} // namespace catscan
