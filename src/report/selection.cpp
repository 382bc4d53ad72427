#include "report/selection.h"

#include "support/parallel.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace catscan {
namespace {

bool hasSelector(const MethodList& list, Side side, const Filter& filter) {
    return filter.selectors.empty() || std::ranges::any_of(list.entries, [&](const Method& method) {
               return filter.passesSelector(side, method.selector);
           });
}

bool hasShownList(const RuntimeClass& cls, const Filter& filter) {
    if (filter.selectors.empty())
        return filter.passesImage(cls.imageName) || std::ranges::any_of(cls.categories, [&](const ListOwner& category) {
                   return filter.passesImage(category.image->info().name);
               });
    return std::ranges::any_of(kSides, [&](Side side) {
        return std::ranges::any_of(MethodOrder(cls, side).lists,
                                   [&](const AttachedMethods& list) { return isShown(list, side, filter); });
    });
}

std::vector<TableRow> protocolRows(const Image& image, const Filter& filter) {
    std::vector<TableRow> rows;
    const auto hasAny = [](const ProtocolMethods& list) { return !list.methods.entries.empty(); };
    for (const Protocol& protocol : image.details()->protocolDefinitions())
        if (filter.passesClass(protocol.name) &&
            (filter.selectors.empty() || std::ranges::any_of(selectMethods(image, protocol, filter), hasAny)))
            rows.push_back({{&image}, 0, 0, &protocol});
    return rows;
}

std::vector<TableRow> implementationRows(const Image& image, Table table, const Filter& filter) {
    return parallelCollect<TableRow>(
        sizeOf(table, image), filter.selectors.empty() ? SIZE_MAX / 2 : 256, [&](std::size_t index, auto& chosen) {
            const Implementation* owner = table == Table::Classes
                                              ? static_cast<const Implementation*>(&image.classAt(index))
                                              : &image.categories()[index];
            const auto hasMatch = [&](Side side) { return hasSelector(image.methods(*owner, side), side, filter); };
            if (filter.passesClass(owner->className) &&
                (filter.selectors.empty() || std::ranges::any_of(kSides, hasMatch)))
                chosen.push_back({{&image, owner}});
        });
}

} // namespace

const char* nounOf(Table table) {
    return std::array{"category", "class", "protocol"}[static_cast<std::size_t>(table)];
}

std::size_t sizeOf(Table table, const Image& image) {
    if (table == Table::Protocols)
        return image.details()->protocolDefinitions().size();
    return table == Table::Classes ? image.classCount() : image.categories().size();
}

std::array<ProtocolMethods, 4> selectMethods(const Image& image, const Protocol& protocol, const Filter& filter) {
    const auto select = [&](Side side, bool isOptional) {
        List<Method> list = image.details()->protocolMethods(protocol, side, isOptional);
        std::erase_if(list.entries,
                      [&](const Method& method) { return !filter.passesSelector(side, method.selector); });
        return ProtocolMethods{side, isOptional, std::move(list)};
    };
    return {select(Side::Instance, false), select(Side::Class, false), select(Side::Instance, true),
            select(Side::Class, true)};
}

std::optional<AssociationPolicy> policyShownFor(const Associations& associations, ListOwner list,
                                                const PropertyAccessors& accessors) {
    if (!accessors.mayBeAssociated ||
        (!list.owner->isCategory() && associations.callsIn(*list.image, *accessors.setter).empty()))
        return std::nullopt;
    return associations.policyOf(*list.image, *accessors.setter);
}

TableView::TableView(std::span<const ImagePtr> images, Table shown, const Filter& filter) : table(shown) {
    std::map<std::string_view, std::vector<const Image*>> byArch;
    for (const ImagePtr& image : images)
        byArch[image->info().arch].push_back(image.get());
    for (auto& [arch, same] : byArch)
        associations_.try_emplace(arch, std::move(same));

    for (const auto& image : images) {
        if (!filter.passesImage(image->info().name))
            continue;
        std::vector<TableRow> own =
            table == Table::Protocols ? protocolRows(*image, filter) : implementationRows(*image, table, filter);
        // A static library has hundreds of members, and most have nothing that a filter asks for.
        if (own.empty() && (filter.isEmpty() || !image->info().name.ends_with(')')))
            rows.push_back({{image.get()}});
        for (std::size_t position = 0; position < own.size(); ++position) {
            own[position].position = position;
            own[position].count = own.size();
        }
        rows.insert(rows.end(), own.begin(), own.end());
    }
}

std::vector<const RuntimeClass*> selectClasses(const Process& process, const Filter& filter, bool all) {
    std::vector<const RuntimeClass*> classes(process.classes().begin(), process.classes().end());
    // A system class that the inputs leave alone is there only when it is asked for by name.
    for (const std::string& pattern : filter.classes)
        if (process.hasSystemImages() && !isGlob(pattern))
            for (const RuntimeClass* cls : process.classesNamed(pattern))
                if (cls->isSystem() && std::ranges::count(classes, cls) == 0)
                    classes.push_back(cls);
    return parallelCollect<const RuntimeClass*>(classes.size(), 256, [&](std::size_t index, auto& chosen) {
        const RuntimeClass& cls = *classes[index];
        if (!filter.passesClass(cls.name))
            return;
        const bool isNamed =
            !filter.classes.empty() && (std::ranges::count(filter.classes, cls.name) +
                                        std::ranges::count(filter.classes, displayName(cls.name))) != 0;
        if ((all || isNamed || hasCategory(cls)) && hasShownList(cls, filter))
            chosen.push_back(&cls);
    });
}

bool isShown(const AttachedMethods& list, Side side, const Filter& filter) {
    return filter.passesImage(list.image->info().name) && hasSelector(list.methods, side, filter);
}

std::vector<const Call*> selectCalls(const Process& process, const Filter& filter) {
    std::vector<const Call*> calls;
    for (const Call& call : process.loadOrder())
        if (filter.passesImage(call.image->info().name) &&
            filter.passes(call.load ? call.load->owner->className : "", Side::Class, call.load ? "load" : ""))
            calls.push_back(&call);
    return calls;
}

std::vector<SelectorUses> selectUses(std::vector<SelectorUses> uses, const Filter& filter) {
    for (SelectorUses& use : uses) {
        std::erase_if(use.implementers, [&](const MethodEntry& entry) {
            return !filter.passesImage(entry.image->info().name) || !filter.passesClass(entry.owner->className);
        });
        std::erase_if(use.senders,
                      [&](const Sender& sender) { return !filter.passesImage(sender.image->info().name); });
    }
    if (!filter.isEmpty() && uses.size() > 1)
        std::erase_if(uses, [](const SelectorUses& use) { return use.implementers.empty() && use.senders.empty(); });
    return uses;
}

std::vector<std::vector<const Swizzle*>> selectSwizzles(const Process& process, const Filter& filter) {
    std::map<std::tuple<bool, std::string_view, std::optional<Side>, std::string_view>, std::vector<const Swizzle*>>
        byMethod;
    for (const Swizzle& swizzle : process.swizzles())
        if (filter.passesImage(swizzle.by.image->info().name) &&
            filter.passes(swizzle.className, swizzle.side.value_or(Side::Instance), swizzle.selector))
            byMethod[{swizzle.className.empty(), swizzle.className, swizzle.side, swizzle.selector}].push_back(
                &swizzle);
    const auto all = byMethod | std::views::values;
    return {all.begin(), all.end()};
}

} // namespace catscan
