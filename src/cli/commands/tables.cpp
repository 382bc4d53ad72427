#include "cli/command.h"

namespace catscan {
namespace {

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
            .formats = "text json csv",
            .takes = Origins | Filters,
            .examples = "catscan categories Demo.ipa --class 'NS*'\n"
                        "catscan categories libKit.a --arch all --format csv -o categories.csv",
            .run = list<Table::Categories>};
}

Command classesCommand() {
    return {.name = "classes",
            .operands = "INPUT...",
            .description = "Each class as stored, in __objc_classlist order",
            .formats = "text json csv",
            .takes = Origins | Filters,
            .examples = "catscan classes Kit.framework --class 'Kit.*' --format json",
            .run = list<Table::Classes>};
}

} // namespace catscan
