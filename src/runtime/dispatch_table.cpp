#include "runtime/dispatch_table.h"

#include "runtime/attach_categories.h"
#include "support/string_map.h"
#include "system/api_table.h"

namespace catscan {
namespace {

bool getsRuntimeInitialize(Receiver receiver, std::string_view selector) {
    return receiver.side == Side::Class && selector == "initialize" && receiver.cls->isRoot();
}

} // namespace

const MethodIndex& DispatchTable::indexOf(Receiver receiver) {
    return static_cast<const RealizedClass*>(receiver.cls)->methods[receiver.side].get([&](MethodIndex& index) {
        const auto owners = methodListsOf(*receiver.cls, receiver.side);
        index.lists = std::vector<MethodIndex::List>(owners.size());
        for (std::uint32_t list = 0; list < owners.size(); ++list) {
            const ListOwner& from = index.lists[list].from = owners[list];
            const List<std::string_view> selectors = from.image->selectors(from.owner->methods[receiver.side]);
            if (list == 0)
                index.entries.reserve(selectors.entries.size());
            for (std::uint32_t position = 0; position < selectors.entries.size(); ++position)
                index.entries.push_back({selectors.entries[position], {list, position}});
        }
        index.bySelector = {index.entries.size(),
                            [&](std::size_t number) { return hashOf(index.entries[number].selector); }};
    });
}

void DispatchTable::prepare(const RuntimeClass& cls) {
    for (const Side side : kSides)
        static_cast<void>(indexOf({&cls, side}));
}

bool DispatchTable::implements(Receiver receiver, std::string_view selector) const {
    return indexOf(receiver).has(selector, hashOf(selector)) || declarationOf(receiver, selector) ||
           getsRuntimeInitialize(receiver, selector);
}

std::vector<MethodEntry> DispatchTable::entriesOf(Receiver receiver, std::string_view selector) const {
    const MethodIndex& index = indexOf(receiver);
    std::vector<MethodEntry> entries;
    index.bySelector.search(hashOf(selector), [&](std::size_t number) {
        const auto [name, position] = index.entries[number];
        if (name != selector)
            return false;
        const MethodIndex::List& list = index.lists[position.list];
        const MethodList& methods = list.methods.get(
            [&](MethodList& read) { read = list.from.image->methods(*list.from.owner, receiver.side); });
        // Damage can end the reading of whole entries sooner than that of their selectors.
        if (position.index < methods.entries.size() && methods.entries[position.index].selector == selector)
            entries.push_back({list.from, receiver.side, methods.entries[position.index]});
        return false;
    });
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
    const std::uint64_t hash = hashOf(selector);
    const auto home = lookUp(start, [&](Receiver receiver) {
        if (receiver.cls->isDeclared() || indexOf(receiver).has(selector, hash))
            entries = entriesOf(receiver, selector);
        return !entries.empty() || getsRuntimeInitialize(receiver, selector);
    });
    if (!home)
        return std::nullopt;
    return Found{*home, entries.empty() ? std::nullopt : std::optional(entries.front())};
}

std::optional<MethodEntry> DispatchTable::findInSystem(Receiver start, std::string_view selector) const {
    // Most selectors are none of Apple's, and one search of the table shows that for every class.
    if (declared_ != nullptr && !ApiTable::declaresAnywhere(selector))
        return std::nullopt;
    std::optional<MethodEntry> found;
    lookUp(std::optional(start), [&](Receiver receiver) {
        for (const MethodEntry& entry : entriesOf(receiver, selector))
            if (entry.image->info().isSystem && !found)
                found = entry;
        return found.has_value();
    });
    return found;
}

bool DispatchTable::isAnsweredByInputs(Receiver receiver, std::string_view selector) const {
    const auto found = find(receiver, selector);
    return found && found->entry && !found->entry->image->info().isSystem;
}

bool DispatchTable::mayResolve(Receiver receiver) const {
    return isAnsweredByInputs({receiver.cls, Side::Class},
                              receiver.side == Side::Class ? "resolveClassMethod:" : "resolveInstanceMethod:");
}

bool DispatchTable::mayForward(Receiver receiver) const {
    return isAnsweredByInputs(receiver, "forwardingTargetForSelector:") ||
           isAnsweredByInputs(receiver, "forwardInvocation:");
}

} // namespace catscan
