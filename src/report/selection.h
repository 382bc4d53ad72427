// What the filters leave to be shown.
#pragma once

#include <catscan/process.h>
#include <catscan/property.h>

#include <map>

namespace catscan {

enum class Table : std::uint8_t { Categories, Classes, Protocols };

/// One class, category or protocol of a table. An image with none to show has one empty row.
struct TableRow : ListOwner {
    std::size_t position = 0; ///< Among the image's rows.
    std::size_t count = 0;    ///< Of the image's rows that are not empty.
    const Protocol* protocol = nullptr;

    [[nodiscard]] bool isFirst() const { return position == 0; }
    [[nodiscard]] bool isLast() const { return position + 1 >= count; }
};

/// "class"
const char* nounOf(Table table);
std::size_t sizeOf(Table table, const Image& image);

/// One of a protocol's four lists.
struct ProtocolMethods {
    Side side;
    bool isOptional;
    List<Method> methods; ///< Those that the filter passes.
};
/// The required ones first.
std::array<ProtocolMethods, 4> selectMethods(const Image& image, const Protocol& protocol, const Filter& filter);

/// Nothing where a setter stores no associated object. In a class, one that is not seen to is taken not to.
std::optional<AssociationPolicy> policyShownFor(const Associations& associations, ListOwner list,
                                                const PropertyAccessors& accessors);

/// One table of some images.
struct TableView {
    TableView(std::span<const ImagePtr> images, Table shown, const Filter& filter);

    /// Those of the images that have this one's architecture.
    [[nodiscard]] const Associations& associationsOf(const Image& image) const {
        return associations_.at(image.info().arch);
    }

    Table table;
    std::vector<TableRow> rows;

private:
    std::map<std::string_view, Associations> associations_;
};

/// Those with a category, unless `all` is set or the filter names one exactly.
std::vector<const RuntimeClass*> selectClasses(const Process& process, const Filter& filter, bool all);
bool isShown(const AttachedMethods& list, Side side, const Filter& filter);

std::vector<const Call*> selectCalls(const Process& process, const Filter& filter);

/// The hooks on each method, by class and selector. Those of one method are in the order installed.
std::vector<std::vector<const Swizzle*>> selectSwizzles(const Process& process, const Filter& filter);

std::vector<SelectorUses> selectUses(std::vector<SelectorUses> uses, const Filter& filter);

} // namespace catscan
