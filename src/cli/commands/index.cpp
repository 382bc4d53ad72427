#include "cli/command.h"
#include "support/format.h"

#include <catscan/system_index.h>

namespace catscan {
namespace {

int makeIndex(Job& job) {
    const Options& options = job.arguments.options;
    SystemIndexFile index =
        indexSystem(job.arguments.inputs.front(), options.arch == "all" ? "" : options.arch, options.progress);
    for (Problem& problem : index.problems)
        job.add(std::move(problem));
    if (!job.isWhole())
        job.keepOldOutput();
    job.write(index.bytes);
    job.printReceipt(fmt::format("Indexed {}, {} and {}.", counted(index.images, "image"),
                                 counted(index.classes, "class"), counted(index.categories, "category")),
                     [&](Json& json) {
                         json.key("image_count").number(index.images).key("class_count").number(index.classes);
                         json.key("category_count").number(index.categories);
                     });
    return kNothingToReport;
}

void prepare(Arguments& arguments) {
    if (arguments.inputs.size() != 1)
        throw Error("`index` takes one system root or shared cache");
}

} // namespace

Command indexCommand() {
    return {.name = "index",
            .operands = "SYSTEM -o FILE",
            .description = "A compact table of one OS release's classes and methods, for --system",
            .formats = "text json",
            .takes = NeedsOutput,
            .examples = "catscan index RuntimeRoot -o ios18.index\n"
                        "catscan index dyld_shared_cache_arm64e -o ios26.index",
            .run = makeIndex,
            .prepare = prepare};
}

} // namespace catscan
