// What a rule is given, and the functions that each file in rules/ defines. check.cpp calls them.
#pragma once

#include "check/providers.h"
#include "support/string_map.h"

namespace catscan {

using Findings = std::vector<Finding>;

/// Throws if there is none.
const Rule& ruleNamed(std::string_view name);

/// One class of one process, after attachment.
struct ClassView {
    ClassView(const Process& inProcess, const RuntimeClass& viewed) : process(inProcess), cls(viewed) {}

    /// Read when a rule first asks, which for most classes none does.
    [[nodiscard]] const BySide<MethodOrder>& order() const {
        if (!order_)
            order_ = {{MethodOrder(cls, Side::Instance), MethodOrder(cls, Side::Class)}};
        return *order_;
    }

    /// Calls `visit(order, position)` for each method that the inputs, not the system, wrote in a category.
    template <typename Visit>
    void forEachCategoryMethod(Visit visit) const {
        for (const MethodOrder& side : order().values)
            for (std::uint32_t list = 0; list < side.lists.size(); ++list) {
                const AttachedMethods& attached = side.lists[list];
                if (attached.image->info().isSystem || (!attached.owner->isCategory() && !attached.methods.merged))
                    continue;
                for (std::uint32_t index = 0; index < attached.methods.entries.size(); ++index)
                    if (const Method& method = attached.methods.entries[index];
                        (attached.owner->isCategory() || !method.category.empty()) && method.selector != kUnreadable)
                        visit(side, MethodOrder::Position{list, index});
            }
    }

    const Process& process;
    const RuntimeClass& cls;

private:
    mutable std::optional<BySide<MethodOrder>> order_;
};

/// The methods that a class would get from its superclasses.
class Inherited {
public:
    /// The nearest, or the nearest of those in system images.
    [[nodiscard]] const MethodEntry* find(Side side, std::string_view selector, bool systemOnly = false) const;

    /// Walks the tree of these classes and their superclasses once, so that the cost does not grow with its depth.
    static void forEach(const Process& process, std::span<const RuntimeClass* const> classes,
                        const std::function<void(const ClassView&, const Inherited&)>& visit);

private:
    using Scope = ViewMap<std::vector<MethodEntry>>; ///< The nearest is last.
    void push(const ClassView& view);
    void pop(const ClassView& view);

    BySide<Scope> scopes_;
    Scope rootInstanceMethods_;
};

Party partyOf(const Process& process, const MethodEntry& entry);
/// A party that is a whole category or class.
Party partyOf(const Process& process, const ListOwner& owner);
/// A finding about one selector, whose first entry wins.
Finding contestFinding(std::string_view rule, Severity severity, const ClassView& view,
                       std::span<const MethodEntry> entries, std::string summary);
/// "-[Foo test]"
std::string messageName(const RuntimeClass& cls, Side side, std::string_view selector);

/// The later copies of categories that are linked more than once, which conflict with nothing themselves.
using Copies = llvm::DenseSet<const Method*>;
Copies findLinkedTwice(const ClassView& view, Findings& findings);
void findConflicts(const ClassView& view, const Copies& copies, Findings& findings);
void findUnprefixedSelectors(const ClassView& view, Findings& findings);
void findLoadOnSwiftClass(const ClassView& view, Findings& findings);
void findWrongPolicies(const ClassView& view, Findings& findings);
bool mayLackAccessor(const ClassView& view);
void findMissingAccessors(const ClassView& view, const Inherited& inherited, Findings& findings);
void findHiddenMethods(const ClassView& view, const Inherited& inherited, Findings& findings);

/// Replays the order of images for every release that the deployment target allows.
class OSDependentWinners {
public:
    explicit OSDependentWinners(const Process& process);
    ~OSDependentWinners();
    void find(const ClassView& view, Findings& findings) const;

private:
    struct Replay;
    std::vector<std::unique_ptr<Replay>> replays_;
};

void findDuplicateClasses(const Process& process, Findings& findings);
void findNeverLoadedImages(const Process& process, Findings& findings);
/// `product` is every process of one architecture.
void findDroppedCategories(std::span<const Process* const> product, std::span<const Image* const> library,
                           Findings& findings);

} // namespace catscan
