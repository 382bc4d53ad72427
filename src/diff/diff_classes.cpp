// Compares each class's methods between two builds, one selector at a time:
//
// - Where the selector has rivals in either build, the winners are compared.
// - Where the class has it in one build only, the message's whole lookup is compared, since it may be inherited.
// - The entries of the two builds are then paired, and those left over were added or removed.
#include "diff/diff_parts.h"
#include "diff/hierarchy.h"
#include "diff/matching.h"
#include "support/format.h"
#include "support/parallel.h"

namespace catscan {
namespace {

using Kind = Change::Kind;
using Evidence = Provider::Evidence;
using Entries = std::span<const MethodBehaviour>;
using CategoryKey = std::pair<std::string_view, std::string_view>; // Image and name.

constexpr std::size_t kAbsent = SIZE_MAX;

std::vector<Provider> providersOf(Entries entries) {
    const auto providers = entries | std::views::transform(&MethodBehaviour::provider);
    return {providers.begin(), providers.end()};
}

bool isFromCategory(const Provider& provider) {
    return !provider.category.empty();
}

CategoryKey categoryOf(const MethodBehaviour& entry) {
    return {entry.provider.image, entry.provider.category};
}

struct Hierarchies {
    Hierarchy before;
    Hierarchy after;
};

/// Compares one class, which may be in one build only.
class ClassComparer {
public:
    ClassComparer(const ProcessPair& pair, const Hierarchies& hierarchies, std::size_t oldIndex, std::size_t newIndex)
        : pair_(pair), hierarchies_(hierarchies), before_(pair.before, oldIndex), after_(pair.after, newIndex),
          name_((before_.cls != nullptr ? before_.cls : after_.cls)->name) {
        // A class that the inputs do not define is listed only while they extend it, but it is there in both builds.
        isSystemClass_ = (before_.cls != nullptr ? before_.cls : after_.cls)->image.empty();
        isInBoth_ = isSystemClass_ || (before_.cls != nullptr && after_.cls != nullptr);
    }

    Differences run() {
        if (before_.cls != nullptr && after_.cls != nullptr && !isSystemClass_ &&
            before_.cls->superclass != after_.cls->superclass)
            compareInherited();
        if (before_.methods == after_.methods &&
            std::ranges::none_of(before_.methods, [](const MethodBehaviour& method) {
                return method.provider.evidence == Evidence::Unknown && method.provider.code == 0;
            }))
            return std::move(found_);
        for (Build* build : {&before_, &after_}) {
            sortBySelector(build->methods);
            hasCategory_ |= std::ranges::any_of(
                build->methods, [](const MethodBehaviour& method) { return isFromCategory(method.provider); });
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
        reportUnmatched(before_, after_, Kind::CategoryRemoved, Kind::MethodRemoved);
        reportUnmatched(after_, before_, Kind::CategoryAdded, Kind::MethodAdded);
        return std::move(found_);
    }

private:
    struct Unmatched {
        const MethodBehaviour* entry;
        bool changesBehaviour;
    };
    struct Build {
        Build(const ProcessBehaviour& inProcess, std::size_t index) : process(inProcess) {
            if (index != kAbsent) {
                cls = &process.classes[index];
                methods = process.methodsOf(index);
            }
        }

        const ProcessBehaviour& process;
        const ClassIdentity* cls = nullptr;
        std::vector<MethodBehaviour> methods;
        std::vector<Unmatched> unmatched;
        std::set<CategoryKey> survivors; ///< The categories of which the other build has some method, under any name.
    };
    using Found = Hierarchy::Found;

    [[nodiscard]] Change changeFor(Kind kind, const MethodBehaviour& entry, const ProcessBehaviour& process) const {
        return {.kind = kind,
                .className = std::string(name_),
                .category = std::string(entry.provider.category),
                .selector = std::string(entry.selector),
                .side = entry.side,
                .image = std::string(process.nameOfImage(entry.provider.image)),
                .isOnSystemClass = isSystemClass_};
    }

    [[nodiscard]] std::string messageOf(const MethodBehaviour& entry) const {
        return fmt::format("{}[{} {}]", signOf(entry.side), displayName(name_), entry.selector);
    }

    void addWinnerChange(Side side, std::string_view selector, const Found& old, const Found& now) {
        const MethodBehaviour winner{side, selector, now.provider};
        Change change = changeFor(Kind::WinnerChanged, winner, pair_.after);
        change.otherImage = pair_.before.nameOfImage(old.provider.image);
        const std::string oldName = describe(old.className, old.provider, change.otherImage);
        const std::string newName = describe(now.className, now.provider, change.image);
        change.message =
            oldName == newName
                ? fmt::format("{} now runs another of the implementations that {} has", messageOf(winner), newName)
                : fmt::format("{} now runs {}, not {}", messageOf(winner), newName, oldName);
        change.cause = fmt::format("{} over {}", newName, oldName);
        found_.changes.push_back(std::move(change));
    }

    void addUnknown(Unknown::Question question, const MethodBehaviour& entry) {
        found_.unknowns.push_back({question, changeFor(Kind::WinnerChanged, entry, pair_.after)});
        found_.unknowns.back().about.message = messageOf(entry);
    }

    /// For a message that now ends at another class. That counts if a category's method is on either end.
    bool compareHomes(const MethodBehaviour& message, const std::optional<Found>& old,
                      const std::optional<Found>& now) {
        if (!old || !now || (old->className == now->className && old->isSystem == now->isSystem))
            return false;
        const auto mayBeFromCategory = [](const Found& found) {
            return !found.isSystem && found.provider.evidence != Evidence::Confirmed;
        };
        const bool involvesCategory = isFromCategory(old->provider) || isFromCategory(now->provider) ||
                                      (isSystemClass_ && old->isSystem != now->isSystem);
        if (involvesCategory)
            addWinnerChange(message.side, message.selector, *old, *now);
        else if (mayBeFromCategory(*old) || mayBeFromCategory(*now))
            addUnknown(Unknown::Question::Hiding, message);
        return involvesCategory;
    }

    bool compareHomes(const MethodBehaviour& message) {
        return compareHomes(message, hierarchies_.before.find(name_, message.side, message.selector),
                            hierarchies_.after.find(name_, message.side, message.selector));
    }

    /// For a class that has another superclass.
    void compareInherited() {
        auto messages = hierarchies_.before.categoryMessagesOf(before_.cls->superclass);
        messages.merge(hierarchies_.after.categoryMessagesOf(after_.cls->superclass));
        for (const auto& [side, selector] : messages) {
            const auto old = hierarchies_.before.find(name_, side, selector);
            const auto now = hierarchies_.after.find(name_, side, selector);
            if (isLoad(side, selector) || (old && old->className == name_) || (now && now->className == name_))
                continue;
            if (old && !now && isFromCategory(old->provider)) {
                const MethodBehaviour lost{side, selector, old->provider};
                found_.changes.push_back(changeFor(Kind::MethodRemoved, lost, pair_.before));
                found_.changes.back().message =
                    fmt::format("{} no longer reaches {}, since the superclass changed", messageOf(lost),
                                describe(old->className, old->provider, found_.changes.back().image));
            }
            compareHomes({side, selector}, old, now);
        }
    }

    void compareSelector(Entries before, Entries after) {
        const MethodBehaviour& any = before.empty() ? after.front() : before.front();
        bool contests = after.size() > 1;
        if (isLoad(any.side, any.selector)) {
            contests = true; // Every +load runs, and compareLoads sees to them.
        } else if (before.empty() && after.size() > 1 && pair_.after.isSystemRole(after.back().provider.image)) {
            compareHomes(any, Found{name_, after.back().provider, true},
                         Found{name_, any.provider, pair_.after.isSystemRole(any.provider.image)});
        } else if (before.empty() || after.empty()) {
            contests |= isInBoth_ && compareHomes(any);
        } else if (before.size() > 1 || after.size() > 1) {
            const WinnerComparison winners = compareWinners(providersOf(before), providersOf(after));
            if (winners == WinnerComparison::Changed)
                addWinnerChange(any.side, any.selector, {name_, before.front().provider},
                                {name_, after.front().provider});
            else if (winners == WinnerComparison::Unknowable && before.size() == after.size())
                addUnknown(Unknown::Question::Winner, after.front());
            if (winners != WinnerComparison::Changed)
                compareSystemRivals(before, after);
        }
        matchProviders(before, after, contests);
    }

    /// For a method of the inputs' that the system has gained too. The same code runs, but now in place of Apple's.
    void compareSystemRivals(Entries before, Entries after) {
        const auto systemEntry = [](Entries entries, const ProcessBehaviour& process) {
            return std::ranges::find_if(
                entries, [&](const MethodBehaviour& entry) { return process.isSystemRole(entry.provider.image); });
        };
        const auto gained = systemEntry(after, pair_.after);
        if (!pair_.before.hasSystem || systemEntry(before, pair_.before) != before.end() || gained == after.end())
            return;
        Change& change = found_.changes.emplace_back(changeFor(Kind::MethodAdded, after.front(), pair_.after));
        change.otherImage = gained->provider.image;
        change.cause = fmt::format("added to the system's {}, and replaced by {}", change.otherImage,
                                   describe(name_, after.front().provider, change.image));
        change.message = fmt::format("{} was {}", messageOf(*gained), change.cause);
    }

    void matchProviders(Entries before, Entries after, bool contests) {
        const auto keep = [&](const MethodBehaviour& old, const MethodBehaviour& now) {
            if (isFromCategory(old.provider))
                before_.survivors.insert(categoryOf(old));
            if (isFromCategory(now.provider))
                after_.survivors.insert(categoryOf(now));
        };
        // With no rival, it is the same method whatever its category or its library is called.
        if (before.size() == 1 && after.size() == 1) {
            keep(before.front(), after.front());
            return;
        }
        Matching<MethodBehaviour> matching(before, after);
        if (!before.empty() && !after.empty()) {
            matching.pairBy([](const MethodBehaviour& entry) {
                return std::tie(entry.provider.image, entry.provider.category, entry.provider.code);
            });
            matching.pairBy(categoryOf);
            matching.pairBy([](const MethodBehaviour& entry) { return entry.provider.code; },
                            [](const MethodBehaviour& old, const MethodBehaviour&) { return old.provider.code != 0; });
            matching.pairBy([](const MethodBehaviour&) { return 0; },
                            [](const MethodBehaviour& old, const MethodBehaviour& now) {
                                return mayBeSame(old.provider, now.provider);
                            });
        }
        for (std::size_t index = 0; index < after.size(); ++index)
            if (const std::size_t old = matching.partners()[index]; old != matching.kUnpaired)
                keep(before[old], after[index]);
        for (const MethodBehaviour* entry : matching.removed())
            before_.unmatched.push_back({entry, true});
        for (const MethodBehaviour* entry : matching.added())
            after_.unmatched.push_back({entry, contests});
        if (before.size() > 1 || after.size() > 1)
            contested_.insert((before.empty() ? after : before).front().key());
    }

    /// Whether a method that no category is known to have written is worth reporting.
    [[nodiscard]] bool matters(const MethodBehaviour& entry, bool isRemoved) const {
        if (!isInBoth_)
            return false;
        if (isSystemClass_ || contested_.contains(entry.key()) ||
            (!isRemoved && entry.provider.evidence == Evidence::Unknown))
            return true;
        // In a stripped class it may have been a merged category's, which is missed only if something still wants it.
        if (entry.provider.evidence != Evidence::Confirmed && isRemoved)
            return pair_.after.mayReferTo(entry.selector);
        return hasCategory_ && (!isRemoved || pair_.after.mayReferTo(entry.selector));
    }

    void reportUnmatched(const Build& build, const Build& other, Kind wholeCategory, Kind oneMethod) {
        const bool isRemoved = oneMethod == Kind::MethodRemoved;
        std::set<CategoryKey> stillThere = build.survivors;
        if (!build.unmatched.empty())
            std::ranges::transform(other.methods, std::inserter(stillThere, stillThere.end()), categoryOf);

        std::map<CategoryKey, std::vector<Unmatched>> categories;
        for (const Unmatched& unmatched : build.unmatched) {
            const MethodBehaviour& entry = *unmatched.entry;
            if (build.process.isSystemRole(entry.provider.image))
                continue;
            if (isFromCategory(entry.provider) && !stillThere.contains(categoryOf(entry))) {
                categories[categoryOf(entry)].push_back(unmatched);
            } else if (!isLoad(entry.side, entry.selector) &&
                       (isFromCategory(entry.provider) || matters(entry, isRemoved))) {
                Change& change = found_.changes.emplace_back(changeFor(oneMethod, entry, build.process));
                const std::string owner = describe(name_, entry.provider, change.image);
                change.changesBehaviour = unmatched.changesBehaviour;
                change.message =
                    fmt::format("{} was {} {}", messageOf(entry), isRemoved ? "removed from" : "added to", owner);
                change.cause = fmt::format("{} {}", isRemoved ? "removed from" : "added to", owner);
            }
        }
        for (const auto& [key, methods] : categories) {
            Change& change =
                found_.changes.emplace_back(changeFor(wholeCategory, *methods.front().entry, build.process));
            change.selector.clear();
            change.changesBehaviour = std::ranges::any_of(methods, &Unmatched::changesBehaviour);
            change.message =
                fmt::format("{} was {}, with {}", describe(name_, methods.front().entry->provider, change.image),
                            isRemoved ? "removed" : "added", counted(methods.size(), "method"));
            for (const Unmatched& method : methods)
                change.methods.push_back(signOf(method.entry->side) + std::string(method.entry->selector));
        }
    }

    const ProcessPair& pair_;
    const Hierarchies& hierarchies_;
    Build before_;
    Build after_;
    std::string_view name_;
    bool isSystemClass_ = false;
    bool isInBoth_ = false;
    bool hasCategory_ = false;
    std::set<std::pair<Side, std::string_view>> contested_;
    Differences found_;
};

/// Classes are paired by name and, where several have one name, by image.
std::vector<std::pair<std::size_t, std::size_t>> pairClasses(const std::vector<ClassIdentity>& before,
                                                             const std::vector<ClassIdentity>& after) {
    Matching<ClassIdentity> matching(before, after);
    matching.pairBy([](const ClassIdentity& cls) { return std::tie(cls.name, cls.image); });
    matching.pairBy([](const ClassIdentity& cls) { return cls.name; });
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    pairs.reserve(after.size());
    for (std::size_t index = 0; index < after.size(); ++index)
        pairs.emplace_back(matching.partners()[index], index);
    for (const ClassIdentity* cls : matching.removed())
        pairs.emplace_back(cls - before.data(), kAbsent);
    return pairs;
}

} // namespace

void compareClasses(const ProcessPair& pair, Differences& found) {
    const Hierarchies hierarchies{{pair.before, pair.after}, {pair.after, pair.before}};
    const auto pairs = pairClasses(pair.before.classes, pair.after.classes);
    for (Differences& part :
         parallelCollect<Differences>(pairs.size(), 128, [&](std::size_t index, std::vector<Differences>& parts) {
             if (Differences own = ClassComparer(pair, hierarchies, pairs[index].first, pairs[index].second).run();
                 !own.changes.empty() || !own.unknowns.empty())
                 parts.push_back(std::move(own));
         })) {
        std::ranges::move(part.changes, std::back_inserter(found.changes));
        std::ranges::move(part.unknowns, std::back_inserter(found.unknowns));
    }
}

} // namespace catscan
