#include "report/selection.h"

#include "support/parallel.h"

#include <algorithm>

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

} // namespace

std::vector<TableRow> selectRows(std::span<const std::shared_ptr<const Image>> images, Table table,
                                 const Filter& filter) {
    std::vector<TableRow> rows;
    for (const auto& image : images) {
        if (!filter.passesImage(image->info().name))
            continue;
        const auto owners = parallelCollect<const Implementation*>(
            table == Table::Classes ? image->classCount() : image->categories().size(),
            filter.selectors.empty() ? SIZE_MAX / 2 : 256, [&](std::size_t index, auto& chosen) {
                const Implementation* owner = table == Table::Classes
                                                  ? static_cast<const Implementation*>(&image->classAt(index))
                                                  : &image->categories()[index];
                if (filter.passesClass(owner->className) &&
                    (filter.selectors.empty() || std::ranges::any_of(kSides, [&](Side side) {
                         return hasSelector(image->methods(*owner, side), side, filter);
                     })))
                    chosen.push_back(owner);
            });
        if (owners.empty())
            rows.push_back({{image.get()}});
        for (std::size_t position = 0; position < owners.size(); ++position)
            rows.push_back({{image.get(), owners[position]}, position, owners.size()});
    }
    return rows;
}

std::vector<const RuntimeClass*> selectClasses(const Process& process, const Filter& filter, bool all) {
    const auto classes = process.classes();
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

} // namespace catscan
