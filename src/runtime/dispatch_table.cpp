#include "runtime/dispatch_table.h"

#include "runtime/attach_categories.h"

namespace catscan {
namespace {

bool getsRuntimeInitialize(Receiver receiver, std::string_view selector) {
    return receiver.side == Side::Class && selector == "initialize" && receiver.cls->isRoot();
}

} // namespace

const MethodIndex& DispatchTable::indexOf(Receiver receiver) {
    return static_cast<const RealizedClass*>(receiver.cls)->methods[receiver.side].get([&](MethodIndex& index) {
        for (const ListOwner& from : methodListsOf(*receiver.cls, receiver.side)) {
            const auto list = static_cast<std::uint32_t>(index.lists.size());
            index.lists.emplace_back().from = from;
            std::uint32_t position = 0;
            for (const std::string_view selector : from.image->selectors(from.owner->methods[receiver.side]).entries)
                index.positions[selector].push_back({list, position++});
        }
    });
}

bool DispatchTable::implements(Receiver receiver, std::string_view selector) const {
    return indexOf(receiver).positions.contains(selector) || declarationOf(receiver, selector) ||
           getsRuntimeInitialize(receiver, selector);
}

std::vector<MethodEntry> DispatchTable::entriesOf(Receiver receiver, std::string_view selector) const {
    const MethodIndex& index = indexOf(receiver);
    std::vector<MethodEntry> entries;
    for (const MethodOrder::Position position : index.positions.lookup(selector)) {
        const MethodIndex::List& list = index.lists[position.list];
        const MethodList& methods = list.methods.get(
            [&](MethodList& read) { read = list.from.image->methods(*list.from.owner, receiver.side); });
        // Damage can end the reading of whole entries sooner than that of their selectors.
        if (position.index < methods.entries.size() && methods.entries[position.index].selector == selector)
            entries.push_back({list.from, receiver.side, methods.entries[position.index]});
    }
    if (const auto declaration = declarationOf(receiver, selector))
        entries.push_back(*declaration);
    return entries;
}

std::optional<MethodEntry> DispatchTable::declarationOf(Receiver receiver, std::string_view selector) const {
    if (!receiver.cls->isDeclared())
        return std::nullopt;
    const ListOwner& from = receiver.cls->declaration;
    auto method =
        declared_->findMethod(static_cast<const DeclaredClasses::Declared&>(*from.owner), receiver.side, selector);
    if (!method)
        return std::nullopt;
    method->selector = selectors_.intern(selector);
    return MethodEntry{from, receiver.side, *method};
}

std::optional<DispatchTable::Found> DispatchTable::find(std::optional<Receiver> start,
                                                        std::string_view selector) const {
    std::vector<MethodEntry> entries;
    const auto home = lookUp(start, [&](Receiver receiver) {
        entries = entriesOf(receiver, selector);
        return !entries.empty() || getsRuntimeInitialize(receiver, selector);
    });
    if (!home)
        return std::nullopt;
    return Found{*home, entries.empty() ? std::nullopt : std::optional(entries.front())};
}

std::optional<MethodEntry> DispatchTable::findInSystem(Receiver start, std::string_view selector) const {
    std::optional<MethodEntry> found;
    lookUp(std::optional(start), [&](Receiver receiver) {
        for (const MethodEntry& entry : entriesOf(receiver, selector))
            if (entry.image->info().isSystem && !found)
                found = entry;
        return found.has_value();
    });
    return found;
}

} // namespace catscan
