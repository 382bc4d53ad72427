#include "report/process_text.h"
#include "report/report.h"
#include "support/format.h"

#include <catscan/property.h>

namespace catscan {
namespace {

template <typename T>
bool beginList(Text& text, std::string_view label, const List<T>& list) {
    if (list.entries.empty() && list.complete)
        return false;
    text << "  " << Style::Dim << label << Style::Plain;
    if (!list.complete)
        text << Style::Bad << (list.entries.empty() ? ": could not be read" : ", not all readable") << Style::Plain;
    text.endLine();
    return true;
}

void endHeading(Text& text, bool isComplete) {
    if (!isComplete)
        text << Style::Bad << ", damaged: fields may be missing below" << Style::Plain;
    text.endLine();
}

void writeAdopted(Text& text, const Image& image, ListRef list) {
    if (const auto protocols = image.protocols(list); beginList(text, "protocols", protocols))
        for (const std::string_view protocol : protocols.entries)
            (text << "    ").name(protocol).endLine();
}

/// `describe` may add to the line of a property that could be read.
template <typename Describe>
void writeProperties(Text& text, const List<Property>& properties, Side side, Describe describe) {
    if (!beginList(text, side == Side::Class ? "class properties" : "properties", properties))
        return;
    for (const Property& property : properties.entries) {
        text << "    " << property.name;
        if (property.attributes != kUnreadable) {
            const PropertyAttributes attributes(property);
            (text.tab(28) << "(" << attributes.declaration() << ") ").types(attributes.type);
            describe(property);
        }
        text.endLine();
    }
}

void writeProtocol(Text& text, const Image& image, const Protocol& protocol, const Filter& filter) {
    text.endLine() << Style::Bold;
    (text.name(protocol.name) << Style::Plain << "  protocol_t at ").hex(protocol.address);
    endHeading(text, protocol.complete);
    for (const auto& [side, isOptional, methods] : selectMethods(image, protocol, filter))
        if (beginList(text, fmt::format("{}{} methods", isOptional ? "optional " : "", nameOf(side)), methods))
            for (const Method& method : methods.entries)
                (((text << "    " << side << method.selector).tab(40) << Style::Dim).types(method.types)
                 << Style::Plain)
                    .endLine();
    if (!filter.selectors.empty())
        return;
    writeAdopted(text, image, protocol.protocols);
    for (const Side side : kSides)
        writeProperties(text, image.properties(protocol.properties[side]), side, [](const Property&) {});
}

class RowWriter {
public:
    RowWriter(Text& text, const TableView& view, const TableRow& row, const Filter& filter)
        : text_(text), image_(*row.image), owner_(*row.owner), filter_(filter),
          associations_(view.associationsOf(image_)) {}

    void writeCategory(const Category& category) {
        text_.endLine() << Style::Bold;
        text_.name(category) << Style::Plain << "  category_t at ";
        text_.hex(category.address);
        if (const std::string_view library = image_.libraryOf(category.cls); category.cls.isInOtherImage())
            text_ << ", class from " << (library.empty() ? "another image" : library)
                  << (category.cls.weak ? " (weak)" : "");
        text_ << (category.inCatlist2 ? ", in __objc_catlist2" : "") << (category.nonLazy ? ", has +load" : "");
        writeLists();
    }

    void writeClass(const Class& cls) {
        text_.endLine() << Style::Bold;
        text_.name(cls.className) << Style::Plain;
        if (cls.superclass.kind != ClassRef::Kind::Null)
            (text_ << " : ").name(cls.superclass.name);
        if (const std::string_view library = image_.libraryOf(cls.superclass);
            cls.superclass.isInOtherImage() && !library.empty())
            text_ << " (from " << library << ")";
        if (cls.isStub)
            text_ << "  a stub: Swift builds it at run time";
        else
            (text_ << "  class_t at ").hex(cls.address)
                << ", " << std::size_t{cls.instanceSize} << " bytes" << (cls.isSwift ? ", Swift" : "");
        writeLists();
        if (const List<Ivar> ivars = filter_.selectors.empty() ? image_.ivars(cls.ivars) : List<Ivar>();
            beginList(text_, "ivars", ivars))
            for (const Ivar& ivar : ivars.entries) {
                text_ << "    ";
                ivar.offset ? text_ << std::size_t{*ivar.offset} : text_ << "?";
                (text_.tab(10) << ivar.name).tab(40).types(ivar.type);
                text_.endLine();
            }
    }

private:
    void writeLists() {
        endHeading(text_, owner_.complete);
        const BySide<MethodList> methods{{image_.methods(owner_, Side::Instance), image_.methods(owner_, Side::Class)}};
        writeMethods("instance methods", methods[Side::Instance], Side::Instance);
        writeMethods("class methods", methods[Side::Class], Side::Class);
        if (!filter_.selectors.empty())
            return;
        writeAdopted(text_, image_, owner_.protocols);
        for (const Side side : kSides) {
            if (!owner_.properties[side])
                continue;
            const MethodsBySelector bySelector(methods[side]);
            writeProperties(text_, image_.properties(owner_.properties[side]), side, [&](const Property& property) {
                if (methods[side].complete)
                    writeAccessors(PropertyAccessors(property, bySelector));
            });
        }
    }

    void writeMethods(std::string_view label, const MethodList& list, Side side) {
        std::size_t width = 0;
        for (const Method& method : list.entries)
            if (filter_.passesSelector(side, method.selector))
                width = std::max(width, method.selector.size());
        if ((width == 0 && list.complete) || !beginList(text_, label, list))
            return;
        const std::size_t column = 20 + std::min(width, kWidestColumn);

        for (const Method& method : list.entries) {
            if (!filter_.passesSelector(side, method.selector))
                continue;
            (text_ << "    ").hex(method.imp).tab(17) << side << method.selector;
            text_.tab(column) << Style::Dim << method.types << Style::Plain;
            if (list.merged)
                writeOrigin(text_, owner_, method, 0);
            if (const auto calls = associations_.callsIn(image_, method); !calls.empty() && calls.front().address != 0)
                text_ << "  associates with " << joined(calls | std::views::transform([](const AssociationCall& call) {
                                                            return nameOf(call.policy);
                                                        }));
            text_.endLine();
        }
    }

    void writeAccessors(const PropertyAccessors& accessors) {
        text_ << (accessors.getter != nullptr ? "  getter" : "  no getter here");
        if (!accessors.attributes.setter.empty())
            text_ << (accessors.setter != nullptr ? ", setter" : ", no setter here");
        if (const auto policy = policyShownFor(associations_, {&image_, &owner_}, accessors))
            text_ << ", policy " << nameOf(*policy);
    }

    Text& text_;
    const Image& image_;
    const Implementation& owner_;
    const Filter& filter_;
    const Associations& associations_;
};

void writeImageHeading(Text& text, const TableRow& row, Table table) {
    const ImageInfo& info = row.image->info();
    text << Style::Bold << info.name << Style::Plain << "  " << info.arch;
    if (info.target.platform != Platform::Unknown)
        text << ", " << info.target.platformName() << " " << info.target.minimum.text();
    const std::size_t total = sizeOf(table, *row.image);
    if (info.encrypted)
        text << ", " << Style::Bad << "encrypted" << Style::Plain;
    if (total == 0 && hasUnreadable(row.image->problems()) && !info.encrypted)
        text << ", could not be read in full";
    else if (total == 0 && row.image->classCount() == 0 && row.image->categories().empty())
        text << ", no Objective-C classes or categories";
    else if (row.count < total)
        text << ", " << row.count << " of " << counted(total, nounOf(table));
    else
        text << ", " << counted(total, nounOf(table));
    text.endLine();
}

} // namespace

void writeTableText(const Report& report, const TableView& view, bool isFirst) {
    const std::vector<TableRow>& rows = view.rows;
    const Table table = view.table;
    report.out.writeEach(rows.size(), [&](std::size_t index, Buffer& buffer) {
        Text text(buffer, report.colour);
        const TableRow& row = rows[index];
        if (row.isFirst()) {
            if (index == 0 ? !isFirst : row.count != 0 || rows[index - 1].count != 0)
                text.endLine();
            writeImageHeading(text, row, table);
        }
        if (row.protocol != nullptr)
            writeProtocol(text, *row.image, *row.protocol, report.filter);
        else if (row.owner != nullptr && table == Table::Classes)
            RowWriter(text, view, row, report.filter).writeClass(static_cast<const Class&>(*row.owner));
        else if (row.owner != nullptr)
            RowWriter(text, view, row, report.filter).writeCategory(static_cast<const Category&>(*row.owner));
    });
}

} // namespace catscan
