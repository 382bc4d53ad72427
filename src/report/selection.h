// What the filters leave to be shown.
#pragma once

#include <catscan/process.h>

namespace catscan {

enum class Table : std::uint8_t { Categories, Classes };

/// One class or category of a table. An image with none to show has one row with no owner.
struct TableRow : ListOwner {
    std::size_t position = 0; ///< Among the image's rows.
    std::size_t count = 0;    ///< Of the image's rows with an owner.

    [[nodiscard]] bool isFirst() const { return position == 0; }
    [[nodiscard]] bool isLast() const { return position + 1 >= count; }
};

std::vector<TableRow> selectRows(std::span<const std::shared_ptr<const Image>> images, Table table,
                                 const Filter& filter);

/// Those with a category, unless `all` is set or the filter names one exactly.
std::vector<const RuntimeClass*> selectClasses(const Process& process, const Filter& filter, bool all);
bool isShown(const AttachedMethods& list, Side side, const Filter& filter);

std::vector<const Call*> selectCalls(const Process& process, const Filter& filter);

} // namespace catscan
