#include "report/process_text.h"
#include "report/report.h"

#include <algorithm>

namespace catscan {
namespace {

constexpr std::size_t kNameColumn = 18;

void writeUses(Text& text, const SelectorUses& uses) {
    (text.endLine() << Style::Bold << uses.selector << Style::Plain
                    << (uses.isPublicApi ? "  is public API of some class or protocol of Apple's" : ""))
        .endLine();
    for (const MethodEntry& entry : uses.implementers)
        ((text << "  implemented by").tab(kNameColumn)
         << entry.name() << " in " << placeOf(*entry.image, entry.image->sourceOf(*entry.owner, entry.method)))
            .endLine();
    if (uses.implementers.empty())
        (text << "  " << Style::Dim << "no image that was read implements it" << Style::Plain).endLine();
    bool anySender = false;
    for (const Sender& sender : uses.senders) {
        // A relative method list refers to its own selectors.
        const auto isOwnList = [&](const MethodEntry& entry) { return entry.image == sender.image; };
        if (!sender.function && sender.kind == Sender::Kind::Reference &&
            std::ranges::any_of(uses.implementers, isOwnList))
            continue;
        anySender = true;
        (text << "  " << std::array{"sent by", "named by", "a string in"}[static_cast<std::size_t>(sender.kind)])
            .tab(kNameColumn);
        if (sender.function)
            text << sender.functionName() << " in ";
        (text << placeOf(*sender.image, sender.source())).endLine();
    }
    if (!anySender)
        (text << "  " << Style::Dim << "no image that was read sends or names it" << Style::Plain).endLine();
}

} // namespace

void writeUsesText(const Report& report, const Process& process, std::span<const SelectorUses> uses) {
    Text text(report.out, report.colour);
    writeHeading(text, process);
    if (uses.empty())
        (text << "  no selector matches").endLine();
    report.out.writeEach(uses.size(), [&](std::size_t index, Buffer& buffer) {
        Text item(buffer, report.colour);
        writeUses(item, uses[index]);
    });
}

} // namespace catscan
