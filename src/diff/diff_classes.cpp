#include "diff/diff_parts.h"
#include "diff/old_inheritance.h"
#include "support/format.h"
#include "support/parallel.h"

#include <algorithm>
#include <map>
#include <set>

namespace catscan {
namespace {

using Kind = Change::Kind;
using Entries = std::span<const MethodBehaviour>;
using CategoryKey = std::pair<std::string_view, std::string_view>; // Image and name.

constexpr std::size_t kAbsent = SIZE_MAX;

std::vector<Provider> providersOf(Entries entries) {
    std::vector<Provider> providers;
    for (const MethodBehaviour& entry : entries)
        providers.push_back(entry.provider);
    return providers;
}

bool isFromCategory(const MethodBehaviour& entry) {
    return !entry.provider.category.empty();
}

/// Compares one class, which may be on one side only.
class ClassComparer {
public:
    ClassComparer(const ProcessPair& pair, const OldInheritance& inheritance, std::size_t oldIndex,
                  std::size_t newIndex)
        : pair_(pair), inheritance_(inheritance), onBothSides_(oldIndex != kAbsent && newIndex != kAbsent),
          name_(oldIndex != kAbsent ? pair.before.classes[oldIndex].name : pair.after.classes[newIndex].name) {
        if (oldIndex != kAbsent)
            before_.methods = pair.before.methodsOf(oldIndex);
        if (newIndex != kAbsent)
            after_.methods = pair.after.methodsOf(newIndex);
        // A class that the inputs do not define is listed only while they extend it, but it was there before too.
        if (onBothSides_ || (newIndex != kAbsent && pair.after.classes[newIndex].image.empty()))
            oldSuperclass_ =
                onBothSides_ ? pair.before.classes[oldIndex].superclass : pair.after.classes[newIndex].superclass;
        // A class that moved to another image took its own methods along.
        if (onBothSides_)
            for (MethodBehaviour& method : before_.methods)
                if (!isFromCategory(method) && method.provider.image == pair.before.classes[oldIndex].image &&
                    !pair.after.classes[newIndex].image.empty())
                    method.provider.image = pair.after.classes[newIndex].image;
    }

    Differences run() {
        const auto isUnknown = [](const MethodBehaviour& method) {
            return method.provider.evidence == Provider::Evidence::Unknown;
        };
        if (before_.methods == after_.methods && std::ranges::none_of(before_.methods, isUnknown))
            return {};
        for (Build* build : {&before_, &after_}) {
            sortBySelector(build->methods);
            hasCategory_ |=
                std::ranges::any_of(build->methods, isFromCategory) || std::ranges::any_of(build->methods, isUnknown);
        }
        for (std::size_t old = 0, now = 0; old < before_.methods.size() || now < after_.methods.size();) {
            const auto order = old == before_.methods.size() ? std::strong_ordering::greater
                               : now == after_.methods.size()
                                   ? std::strong_ordering::less
                                   : before_.methods[old].key() <=> after_.methods[now].key();
            const Entries before = order <= 0 ? sameSelector(before_.methods, old) : Entries();
            const Entries after = order >= 0 ? sameSelector(after_.methods, now) : Entries();
            compareSelector(before, after);
            old += before.size();
            now += after.size();
        }
        reportUnmatched(before_, pair_.before, Kind::CategoryRemoved, Kind::MethodRemoved);
        reportUnmatched(after_, pair_.after, Kind::CategoryAdded, Kind::MethodAdded);
        return std::move(found_);
    }

private:
    struct Unmatched {
        const MethodBehaviour* entry;
        bool contests;
    };
    struct Build {
        std::vector<MethodBehaviour> methods;
        std::vector<Unmatched> unmatched;
        std::set<CategoryKey> matchedCategories; ///< Those that the other side may have under no name.

        void match(const MethodBehaviour& entry) {
            if (isFromCategory(entry))
                matchedCategories.emplace(entry.provider.image, entry.provider.category);
        }
    };

    [[nodiscard]] Change changeFor(Kind kind, const MethodBehaviour& entry, const ProcessBehaviour& process) const {
        return {.kind = kind,
                .className = std::string(name_),
                .category = std::string(entry.provider.category),
                .selector = std::string(entry.selector),
                .side = entry.side,
                .image = std::string(process.nameOfImage(entry.provider.image))};
    }

    [[nodiscard]] std::string messageOf(const MethodBehaviour& entry) const {
        return fmt::format("{}[{} {}]", signOf(entry.side), displayName(name_), entry.selector);
    }

    void addWinnerChange(const MethodBehaviour& winner, std::string_view oldClass, const Provider& old) {
        Change change = changeFor(Kind::WinnerChanged, winner, pair_.after);
        change.otherImage = pair_.before.nameOfImage(old.image);
        change.message =
            fmt::format("{} now runs {}, not {}", messageOf(winner), describe(name_, winner.provider, change.image),
                        describe(oldClass, old, change.otherImage));
        found_.changes.push_back(std::move(change));
    }

    void addUnknown(Unknown::Question question, const MethodBehaviour& entry) {
        found_.unknowns.push_back({question, changeFor(Kind::WinnerChanged, entry, pair_.after)});
        found_.unknowns.back().about.message = messageOf(entry);
    }

    /// For a selector that the class's record did not have: whether it now stands in front of what ran before.
    bool compareWithInherited(Entries after) {
        const MethodBehaviour& winner = after.front();
        if (!isFromCategory(winner) && winner.provider.evidence == Provider::Evidence::Confirmed)
            return false;
        auto hidden = inheritance_.find(oldSuperclass_, winner.side, winner.selector);
        const auto isSystem = [&](const MethodBehaviour& entry) {
            return pair_.after.isSystemRole(entry.provider.image);
        };
        if (const auto system = std::ranges::find_if(after, isSystem); system != after.end())
            hidden =
                system == after.begin() ? std::nullopt : std::optional(OldInheritance::Found{name_, system->provider});
        if (!hidden)
            return false;
        if (hidden->isPastLimit || !isFromCategory(winner)) {
            addUnknown(hidden->isPastLimit ? Unknown::Question::DeepInheritance : Unknown::Question::Hiding, winner);
            return false;
        }
        addWinnerChange(winner, hidden->className, hidden->provider);
        return true;
    }

    void compareSelector(Entries before, Entries after) {
        const MethodBehaviour& any = before.empty() ? after.front() : before.front();
        if (before.size() == 1 && after.size() == 1 && !isFromCategory(before[0]) && !isFromCategory(after[0]) &&
            before[0].provider.image == after[0].provider.image)
            return;
        if (std::ranges::equal(before, after) && before.front().provider.evidence != Provider::Evidence::Unknown)
            return;
        bool contests = after.size() > 1 || isLoad(any.side, any.selector);
        if (isLoad(any.side, any.selector)) {
            // Every +load runs; compareLoads sees to them.
        } else if (before.empty()) {
            contests |= compareWithInherited(after);
        } else if (!after.empty()) {
            const WinnerComparison winners = compareWinners(providersOf(before), providersOf(after));
            if (winners == WinnerComparison::Changed)
                addWinnerChange(after.front(), name_, before.front().provider);
            else if (winners == WinnerComparison::Unknowable)
                addUnknown(before.size() > 1 || after.size() > 1 ? Unknown::Question::Winner
                                                                 : Unknown::Question::Supplier,
                           after.front());
        }
        matchProviders(before, after, contests);
    }

    /// Pairs entries by name, then pairs what is left where stripping could hide that two are the same.
    void matchProviders(Entries before, Entries after, bool contests) {
        std::multimap<CategoryKey, const MethodBehaviour*> named;
        std::multimap<std::string_view, const MethodBehaviour*> leftInNew;
        std::vector<const MethodBehaviour*> leftInOld;
        const auto isKnown = [](const MethodBehaviour& entry) {
            return entry.provider.evidence != Provider::Evidence::Unknown;
        };
        for (const MethodBehaviour& entry : after)
            if (isKnown(entry))
                named.emplace(CategoryKey(entry.provider.image, entry.provider.category), &entry);
            else
                leftInNew.emplace(entry.provider.image, &entry);
        for (const MethodBehaviour& entry : before) {
            const auto same =
                isKnown(entry) ? named.find({entry.provider.image, entry.provider.category}) : named.end();
            if (same == named.end())
                leftInOld.push_back(&entry);
            else
                named.erase(same);
        }
        for (const auto& [key, entry] : named)
            leftInNew.emplace(key.first, entry);
        for (const MethodBehaviour* entry : leftInOld) {
            const auto other = leftInNew.lower_bound(entry->provider.image);
            if (other == leftInNew.end() || !mayBeSame(entry->provider, other->second->provider)) {
                before_.unmatched.push_back({entry, true});
                continue;
            }
            before_.match(*entry);
            after_.match(*other->second);
            leftInNew.erase(other);
        }
        for (const auto& [image, entry] : leftInNew)
            after_.unmatched.push_back({entry, contests});
    }

    void reportUnmatched(const Build& build, const ProcessBehaviour& process, Kind wholeCategory, Kind oneMethod) {
        const bool removed = oneMethod == Kind::MethodRemoved;
        const Build& other = removed ? after_ : before_;
        std::set<CategoryKey> stillNamed;
        for (const MethodBehaviour& entry : build.unmatched.empty() ? Entries() : other.methods)
            if (isFromCategory(entry))
                stillNamed.emplace(entry.provider.image, entry.provider.category);

        std::map<CategoryKey, std::vector<Unmatched>> categories;
        for (const Unmatched& unmatched : build.unmatched) {
            const MethodBehaviour& entry = *unmatched.entry;
            if (process.isSystemRole(entry.provider.image))
                continue;
            const CategoryKey key(entry.provider.image, entry.provider.category);
            if (isFromCategory(entry) && !build.matchedCategories.contains(key) && !stillNamed.contains(key)) {
                categories[key].push_back(unmatched);
                continue;
            }
            // A class's own methods matter where it has categories, or where stripping may hide that one was a
            // category's.
            const bool matters =
                isFromCategory(entry) ||
                (onBothSides_ &&
                 (hasCategory_ || (removed && entry.provider.evidence != Provider::Evidence::Confirmed)));
            if (!matters || isLoad(entry.side, entry.selector))
                continue;
            Change change = changeFor(oneMethod, entry, process);
            change.changesBehaviour = unmatched.contests;
            change.message = fmt::format("{} was {} {}", messageOf(entry), removed ? "removed from" : "added to",
                                         describe(name_, entry.provider, change.image));
            found_.changes.push_back(std::move(change));
        }
        for (const auto& [key, methods] : categories) {
            Change change = changeFor(wholeCategory, *methods.front().entry, process);
            change.selector.clear();
            change.changesBehaviour = std::ranges::any_of(methods, &Unmatched::contests);
            change.message =
                fmt::format("{} was {}, with {}", describe(name_, methods.front().entry->provider, change.image),
                            removed ? "removed" : "added", counted(methods.size(), "method"));
            for (const Unmatched& method : methods)
                change.methods.push_back(signOf(method.entry->side) + std::string(method.entry->selector));
            found_.changes.push_back(std::move(change));
        }
    }

    const ProcessPair& pair_;
    const OldInheritance& inheritance_;
    std::string_view oldSuperclass_;
    bool onBothSides_;
    std::string_view name_;
    Build before_;
    Build after_;
    bool hasCategory_ = false;
    Differences found_;
};

/// Classes are paired by name and, where several have one name, by image.
std::vector<std::pair<std::size_t, std::size_t>> pairClasses(const std::vector<ClassIdentity>& before,
                                                             const std::vector<ClassIdentity>& after) {
    const auto isAlone = [](const std::vector<ClassIdentity>& classes, std::size_t index) {
        return (index == 0 || classes[index - 1].name != classes[index].name) &&
               (index + 1 == classes.size() || classes[index + 1].name != classes[index].name);
    };
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t old = 0, now = 0; old < before.size() || now < after.size();) {
        auto order = old == before.size()  ? std::strong_ordering::greater
                     : now == after.size() ? std::strong_ordering::less
                                           : before[old].name <=> after[now].name;
        if (order == 0 && !(isAlone(before, old) && isAlone(after, now)))
            order = before[old].image <=> after[now].image;
        pairs.emplace_back(order <= 0 ? old++ : kAbsent, kAbsent);
        pairs.back().second = order >= 0 ? now++ : kAbsent;
    }
    return pairs;
}

} // namespace

void compareClasses(const ProcessPair& pair, Differences& found) {
    const OldInheritance inheritance(pair.before);
    const auto pairs = pairClasses(pair.before.classes, pair.after.classes);
    for (Differences& part :
         parallelCollect<Differences>(pairs.size(), 128, [&](std::size_t index, std::vector<Differences>& parts) {
             if (Differences own = ClassComparer(pair, inheritance, pairs[index].first, pairs[index].second).run();
                 !own.changes.empty() || !own.unknowns.empty())
                 parts.push_back(std::move(own));
         })) {
        std::ranges::move(part.changes, std::back_inserter(found.changes));
        std::ranges::move(part.unknowns, std::back_inserter(found.unknowns));
    }
}

} // namespace catscan
