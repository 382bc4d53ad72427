// The table of commands. Each row is the function that a file in commands/ defines.
#include "cli/command.h"

namespace catscan {

// clang-format off
#define CATSCAN_COMMANDS(ROW) \
    ROW(overviewCommand) \
    ROW(categoriesCommand) \
    ROW(classesCommand) \
    ROW(protocolsCommand) \
    ROW(orderCommand) \
    ROW(whyCommand) \
    ROW(loadOrderCommand) \
    ROW(swizzlesCommand) \
    ROW(usesCommand) \
    ROW(checkCommand) \
    ROW(snapshotCommand) \
    ROW(diffCommand) \
    ROW(indexCommand) \
    ROW(reportCommand)
// clang-format on

#define CATSCAN_DECLARE(function) Command function();
CATSCAN_COMMANDS(CATSCAN_DECLARE)

std::span<const Command> commands() {
#define CATSCAN_CALL(function) function(),
    static const std::array all{CATSCAN_COMMANDS(CATSCAN_CALL)};
    return all;
}

} // namespace catscan
