#include "report/process_text.h"
#include "report/report.h"

#include <algorithm>
#include <ranges>

namespace catscan {
namespace {

void writeVerdict(Text& text, const MethodOrder& order, MethodOrder::Position position, const Process& process) {
    const MethodOrder::Contest& contest = *order.contestOf(position);
    const MethodEntry winner = order.entry(contest.front());
    if (isLoad(order.side, winner.method.selector)) {
        const auto self = std::ranges::lower_bound(contest, position.list, {}, &MethodOrder::Position::list);
        *self == position ? text << Style::Dim << "not shadowed: +load is called directly"
                          : text << Style::Bad << "never called: this list has an earlier +load";
    } else if (position == contest.front()) {
        const bool certain = std::ranges::all_of(contest | std::views::drop(1), [&](MethodOrder::Position rival) {
            return process.certainlyBeats(winner, order.entry(rival));
        });
        text << Style::Good << "wins" << (certain ? "" : ", uncertainly: see `why`");
    } else if (winner.method.origin == Origin::Unknown) {
        text << Style::Warning << "shadowed by entry " << std::size_t{contest.front().index} + 1 << " of list "
             << std::size_t{contest.front().list} + 1;
    } else {
        text << Style::Warning << "shadowed by " << implementationName(winner.owner->className, winner.method.category);
    }
    text << Style::Plain;
}

void writeLists(Text& text, const MethodOrder& order, const Process& process, const Filter& filter) {
    std::size_t width = 0;
    for (const AttachedMethods& list : order.lists) {
        if (!isShown(list, order.side, filter))
            continue;
        width = std::max(width, list.owner->className.size() + list.owner->categoryName.size());
        for (const Method& method : list.methods.entries)
            width =
                std::max(width, filter.passesSelector(order.side, method.selector) ? method.selector.size() + 1 : 0);
    }
    if (width == 0)
        return;
    const std::size_t column = 9 + std::min(width, kWidestColumn);
    (text << "  " << Style::Dim << nameOf(order.side) << " methods, searched from the top" << Style::Plain).endLine();
    for (std::uint32_t number = 0; number < order.lists.size(); ++number) {
        const AttachedMethods& list = order.lists[number];
        if (!isShown(list, order.side, filter))
            continue;
        (text << "  " << std::size_t{number} + 1).tab(5).name(*list.owner).tab(column) << list.image->info().name;
        if (list.methods.merged)
            text << ", merged by the linker";
        if (!list.methods.complete)
            text << ", " << Style::Bad << (list.methods.entries.empty() ? "could not be read" : "not all readable")
                 << Style::Plain;
        text.endLine();
        for (std::uint32_t index = 0; index < list.methods.entries.size(); ++index) {
            const Method& method = list.methods.entries[index];
            if (!filter.passesSelector(order.side, method.selector))
                continue;
            text << "       " << order.side << method.selector;
            const bool contested = order.contestOf({number, index}) != nullptr;
            if (contested)
                writeVerdict(text.tab(column), order, {number, index}, process);
            if (list.methods.merged)
                writeOrigin(text, *list.owner, method, column);
            if (const std::string place = contested ? list.image->sourceOf(*list.owner, method).text() : "";
                !place.empty())
                text << "  " << Style::Dim << place << Style::Plain;
            text.endLine();
        }
    }
}

template <typename T, typename NameOf>
void writeNames(Text& text, std::string_view label, const List<Attached<T>>& list, NameOf nameOf) {
    if (list.entries.empty() && list.complete)
        return;
    text << "  " << Style::Dim << label << Style::Plain;
    for (const Attached<T>& entry : list.entries) {
        &entry == &list.entries.front() ? text << "  " : text << ", ";
        text.name(nameOf(entry.value));
        if (entry.owner->isCategory())
            text << " (" << entry.owner->categoryName << ")";
    }
    (text << (list.complete ? "" : "  not all readable")).endLine();
}

void writeClass(Text& text, const Process& process, const RuntimeClass& cls, const Filter& filter) {
    text.endLine() << Style::Bold;
    text.name(cls.name) << Style::Plain;
    if (cls.isExternal())
        text << "  from " << (cls.imageName.empty() ? "another image" : cls.imageName) << ", not read";
    else
        text << "  in " << cls.imageName;
    text.endLine();
    for (const Side side : kSides)
        writeLists(text, MethodOrder(cls, side), process, filter);
    if (!filter.selectors.empty())
        return;
    writeNames(text, "protocols", protocolOrder(cls, Side::Instance, process.os()), std::identity());
    for (const Side side : kSides)
        writeNames(text, side == Side::Class ? "class properties" : "properties", propertyOrder(cls, side),
                   [](const Property& property) { return property.name; });
}

} // namespace

bool writeOrderText(const Report& report, const Process& process) {
    Text text(report.out, report.colour);
    writeHeading(text, process);
    const std::vector<const RuntimeClass*> classes = selectClasses(process, report.filter, report.allClasses);
    if (classes.empty() && !process.classes().empty())
        (text << (report.filter.isEmpty() ? "  no class is known to have a category; --all-classes shows them all"
                                          : "  no class matches the filters"))
            .endLine();
    report.out.writeEach(classes.size(), [&](std::size_t index, Buffer& buffer) {
        Text item(buffer, report.colour);
        writeClass(item, process, *classes[index], report.filter);
    });
    return std::ranges::any_of(classes, &RuntimeClass::isExternal);
}

void writeExternalClassNote(const Report& report) {
    Text text(report.out, report.colour);
    text.endLine() << Style::Dim
                   << "On a class that was not read, a winner is the winner among the images that were. --system reads "
                      "the system's.";
    (text << Style::Plain).endLine();
}

} // namespace catscan
