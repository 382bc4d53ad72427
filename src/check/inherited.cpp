#include "check/rules.h"

#include <deque>

namespace catscan {
namespace {

/// From the last entry searched to the first, so that the winner is pushed last.
template <typename Visit>
void forEachEntryBackwards(const MethodOrder& order, Visit visit) {
    for (const AttachedMethods& list : llvm::reverse(order.lists))
        for (const Method& method : llvm::reverse(list.methods.entries))
            visit(MethodEntry{list, order.side, method});
}

} // namespace

const MethodEntry* Inherited::find(Side side, std::string_view selector, bool systemOnly) const {
    for (const Scope* scope : {&scopes_[side], side == Side::Class ? &rootInstanceMethods_ : nullptr}) {
        if (scope == nullptr || !scope->contains(selector))
            continue;
        for (const MethodEntry& entry : llvm::reverse(scope->find(selector)->second))
            if (!systemOnly || entry.image->info().isSystem)
                return &entry;
    }
    return nullptr;
}

void Inherited::push(const ClassView& view) {
    for (const Side side : kSides)
        forEachEntryBackwards(view.order()[side],
                              [&](const MethodEntry& entry) { scopes_[side][entry.method.selector].push_back(entry); });
}

void Inherited::pop(const ClassView& view) {
    for (const Side side : kSides)
        forEachEntryBackwards(view.order()[side],
                              [&](const MethodEntry& entry) { scopes_[side][entry.method.selector].pop_back(); });
}

void Inherited::forEach(const Process& process, std::span<const RuntimeClass* const> classes,
                        const std::function<void(const ClassView&, const Inherited&)>& visit) {
    const llvm::DenseSet<const RuntimeClass*> wanted(classes.begin(), classes.end());
    llvm::DenseSet<const RuntimeClass*> inTree;
    llvm::DenseMap<const RuntimeClass*, std::vector<const RuntimeClass*>> subclasses; // The roots are under null.
    for (const RuntimeClass* cls : classes)
        for (; cls != nullptr && inTree.insert(cls).second; cls = cls->superclass)
            subclasses[cls->superclass].push_back(cls);

    Inherited inherited;
    std::deque<ClassView> path;
    for (;;) {
        std::vector<const RuntimeClass*>& remaining = subclasses[path.empty() ? nullptr : &path.back().cls];
        if (remaining.empty()) {
            if (path.empty())
                return;
            inherited.pop(path.back());
            path.pop_back();
            continue;
        }
        const ClassView& view = path.emplace_back(process, *remaining.back());
        remaining.pop_back();
        if (path.size() == 1) {
            inherited.rootInstanceMethods_.clear();
            if (!view.cls.isExternal() || view.cls.name == "NSObject")
                forEachEntryBackwards(view.order()[Side::Instance], [&](const MethodEntry& entry) {
                    inherited.rootInstanceMethods_[entry.method.selector].push_back(entry);
                });
        }
        if (wanted.contains(&view.cls))
            visit(view, inherited);
        if (subclasses.contains(&view.cls))
            inherited.push(view);
        else
            path.pop_back();
    }
}

} // namespace catscan
