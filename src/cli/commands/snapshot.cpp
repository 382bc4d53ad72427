#include "cli/command.h"

namespace catscan {
namespace {

int takeSnapshot(Job& job) {
    Snapshot::write([&](const auto& add) { job.forEachProduct([&](Inputs& inputs) { add(Snapshot(inputs)); }); },
                    job.arguments.options.os, [&](std::string_view bytes) { job.write(bytes); },
                    [&] { return job.isWhole(); });
    if (!job.isWhole())
        job.keepOldOutput();
    job.printReceipt();
    return kNothingToReport;
}

} // namespace

Command snapshotCommand() {
    return {.name = "snapshot",
            .operands = "INPUT... -o FILE",
            .description = "A record of behaviour to commit, with no addresses or paths",
            .formats = "text json",
            .takes = Replay | Origins | Gate,
            .examples = "catscan snapshot Demo.app -o Demo.snapshot.json",
            .run = takeSnapshot};
}

} // namespace catscan
