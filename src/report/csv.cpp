#include "report/report.h"
#include "report/text.h"

#include <catscan/property.h>

#include <algorithm>

namespace catscan {
namespace {

/// Writes the cells of rows, as RFC 4180 has them.
class Csv {
public:
    explicit Csv(Buffer& out) : out_(out) {}

    Csv& operator<<(std::string_view cell) {
        separate();
        // A spreadsheet would run a cell that starts like a formula, even after spaces. Type encodings start with @.
        const std::size_t first = cell.starts_with(' ') ? std::min(cell.find_first_not_of(' '), cell.size()) : 0;
        const bool isFormula = first < cell.size() &&
                               (cell[first] == '=' || cell[first] == '+' || cell[first] == '-' || cell[first] == '@');
        if (!isPlain<',', '"', ';', '#'>(cell) || cell.starts_with("::")) {
            appendQuoted(cell, isFormula);
            return *this;
        }
        if (isFormula)
            out_.append('\'');
        out_.append(cell);
        return *this;
    }
    Csv& operator<<(std::size_t number) {
        separate();
        out_.appendDecimal(number);
        return *this;
    }
    Csv& hex(std::uint64_t number) {
        separate();
        out_.appendHex(number);
        return *this;
    }
    /// Starts a row with cells that another Csv wrote.
    Csv& begin(const Buffer& cells) {
        out_.append(cells.view());
        isFirst_ = false;
        return *this;
    }
    void endRow() {
        out_.append('\n');
        isFirst_ = true;
    }

private:
    void separate() {
        if (!std::exchange(isFirst_, false))
            out_.append(',');
    }

    void appendQuoted(std::string_view cell, bool isFormula) {
        escaped_.clear();
        Text(escaped_, false) << cell;
        out_.append(isFormula ? "\"'" : "\"");
        char previous = '\0';
        for (const char letter : escaped_.view()) {
            // Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
            if (std::exchange(previous, letter) == ';' &&
                std::string_view("=+-@").find(letter) != std::string_view::npos)
                out_.append('\'');
            if (letter == '"')
                out_.append('"');
            out_.append(letter);
        }
        out_.append('"');
    }

    Buffer& out_;
    Buffer escaped_;
    bool isFirst_ = true;
};

void writeTableRow(Buffer& buffer, const TableView& view, const TableRow& row, const Filter& filter) {
    const Table table = view.table;
    const Image& image = *row.image;
    const Implementation& owner = *row.owner;
    const ClassRef& related =
        table == Table::Classes ? static_cast<const Class&>(owner).superclass : static_cast<const Category&>(owner).cls;
    Buffer prefix;
    Csv(prefix) << image.info().name << image.info().arch << displayName(owner.className)
                << (table == Table::Classes ? displayName(related.name) : std::string(owner.categoryName))
                << image.libraryOf(related);
    Csv csv(buffer);
    const std::size_t sizeBefore = buffer.size();
    bool complete = owner.complete;
    const auto writeOther = [&](std::string_view kind, std::string_view side, std::string_view name,
                                std::string_view types) {
        (csv.begin(prefix) << kind << side << name << types << "" << "" << "" << "").endRow();
    };
    const Associations& associations = view.associationsOf(image);
    for (const Side side : kSides) {
        const MethodList methods = image.methods(owner, side);
        complete &= methods.complete;
        for (const Method& method : methods.entries) {
            if (!filter.passesSelector(side, method.selector))
                continue;
            const auto policy = commonPolicy(associations.callsIn(image, method));
            (csv.begin(prefix) << "method" << nameOf(side) << method.selector << method.types).hex(method.imp);
            (csv << method.category << nameOf(method.origin) << (policy ? nameOf(*policy) : "")).endRow();
        }
    }
    const auto forEach = [&](const auto& list, auto write) {
        complete &= list.complete;
        if (filter.selectors.empty())
            std::ranges::for_each(list.entries, write);
    };
    forEach(image.protocols(owner.protocols),
            [&](std::string_view name) { writeOther("protocol", "", displayName(name), ""); });
    for (const Side side : kSides)
        forEach(image.properties(owner.properties[side]), [&](const Property& property) {
            writeOther("property", nameOf(side), property.name, property.attributes);
        });
    if (table == Table::Classes)
        forEach(image.ivars(static_cast<const Class&>(owner).ivars),
                [&](const Ivar& ivar) { writeOther("ivar", "", ivar.name, ivar.type); });
    if (!complete || buffer.size() == sizeBefore)
        writeOther(complete ? "empty" : "unreadable", "", "", "");
}

void writeProtocolRow(Buffer& buffer, const Image& image, const Protocol& protocol, const Filter& filter) {
    const std::size_t sizeBefore = buffer.size();
    bool complete = protocol.complete;
    const auto write = [&](std::string_view kind, std::string_view side, std::string_view name,
                           std::string_view types) {
        (Csv(buffer) << image.info().name << image.info().arch << displayName(protocol.name) << kind << side << name
                     << types)
            .endRow();
    };
    for (const auto& [side, isOptional, methods] : selectMethods(image, protocol, filter)) {
        complete &= methods.complete;
        for (const Method& method : methods.entries)
            write(isOptional ? "optional_method" : "method", nameOf(side), method.selector, method.types);
    }
    if (filter.selectors.empty()) {
        const List<std::string_view> adopted = image.protocols(protocol.protocols);
        complete &= adopted.complete;
        for (const std::string_view name : adopted.entries)
            write("protocol", "", displayName(name), "");
        for (const Side side : kSides) {
            const List<Property> properties = image.properties(protocol.properties[side]);
            complete &= properties.complete;
            for (const Property& property : properties.entries)
                write("property", nameOf(side), property.name, property.attributes);
        }
    }
    if (!complete || buffer.size() == sizeBefore)
        write(complete ? "empty" : "unreadable", "", "", "");
}

void writeClassOrder(Buffer& buffer, const Process& process, const RuntimeClass& cls, const Filter& filter) {
    Csv csv(buffer);
    Buffer prefix;
    for (const Side side : kSides) {
        const MethodOrder order(cls, side);
        for (std::uint32_t number = 0; number < order.lists.size(); ++number) {
            const AttachedMethods& list = order.lists[number];
            if (!filter.passesImage(list.image->info().name))
                continue;
            prefix.clear();
            Csv(prefix) << process.name() << process.arch() << process.os().name() << displayName(cls.name)
                        << cls.imageName << nameOf(side) << std::size_t{number} + 1 << list.image->info().name
                        << list.owner->categoryName;
            for (std::uint32_t index = 0; index < list.methods.entries.size(); ++index)
                if (const Method& method = list.methods.entries[index]; filter.passesSelector(side, method.selector))
                    (csv.begin(prefix) << method.selector << (order.wins({number, index}) ? "true" : "false")
                                       << method.category << nameOf(method.origin))
                        .endRow();
            if (list.methods.entries.empty() && !list.methods.complete)
                (csv.begin(prefix) << kUnreadable << "" << "" << nameOf(Origin::Unknown)).endRow();
        }
    }
}

} // namespace

void writeTableCsvHeader(const Report& report, Table table) {
    if (table == Table::Protocols) {
        report.out.append("image,arch,protocol,kind,side,name,types\n");
        return;
    }
    report.out.append(table == Table::Classes ? "image,arch,class,superclass,superclass_image,"
                                              : "image,arch,class,category,class_image,");
    report.out.append("kind,side,name,types,imp,written_in,origin,association_policy\n");
}

void writeTableCsv(const Report& report, const TableView& view) {
    report.out.writeEach(view.rows.size(), [&](std::size_t index, Buffer& buffer) {
        if (const TableRow& row = view.rows[index]; row.protocol != nullptr)
            writeProtocolRow(buffer, *row.image, *row.protocol, report.filter);
        else if (row.owner != nullptr)
            writeTableRow(buffer, view, row, report.filter);
    });
}

void writeOrderCsvHeader(const Report& report) {
    report.out.append(
        "process,arch,os,class,class_image,side,list,image,list_category,selector,wins,category,origin\n");
}

void writeOrderCsv(const Report& report, const Process& process) {
    const std::vector<const RuntimeClass*> classes = selectClasses(process, report.filter, report.allClasses);
    report.out.writeEach(classes.size(), [&](std::size_t index, Buffer& buffer) {
        writeClassOrder(buffer, process, *classes[index], report.filter);
    });
}

} // namespace catscan
