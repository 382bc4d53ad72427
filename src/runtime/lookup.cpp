// lookUpImpOrForward: the class's lists, then each superclass's, then for a class message the root's instance methods.
#include "runtime/attach_categories.h"
#include "runtime/runtime.h"
#include "support/format.h"
#include "support/parallel.h"

#include <catscan/inputs.h>

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace catscan {
namespace {

using Step = Answer::Step;

bool isRoot(const RuntimeClass& cls) {
    return cls.isExternal() ? cls.name == "NSObject" || cls.name == "NSProxy" : cls.superclass == nullptr;
}

/// The root metaclass's superclass is the root class.
std::optional<Step> nextStep(const Step& step) {
    if (step.cls->superclass != nullptr)
        return Step{step.cls->superclass, step.side};
    if (step.side == Side::Class && isRoot(*step.cls))
        return Step{step.cls, Side::Instance};
    return std::nullopt;
}

/// methodizeClass gives a root metaclass an empty +initialize, behind those of its categories.
bool getsRuntimeInitialize(const Step& step, std::string_view selector) {
    return step.side == Side::Class && selector == "initialize" && isRoot(*step.cls);
}

/// The entries for a selector on one class, the winner first.
std::vector<MethodEntry> entriesFor(const Step& step, std::string_view selector) {
    std::vector<MethodEntry> entries;
    for (const ListOwner& from : methodListsOf(*step.cls, step.side))
        if (mayImplement(from, step.side, selector))
            for (const Method& method : from.image->methods(*from.owner, step.side).entries)
                if (method.selector == selector)
                    entries.push_back({from, step.side, method});
    return entries;
}

class Answerer {
public:
    explicit Answerer(const Process& process) : process_(process), runtime_(process.runtime()) {
        for (const Call& call : runtime_.calls())
            for (const std::string_view selector : call.swizzling.selectors)
                swizzlers_[selector].push_back(&call);
    }

    [[nodiscard]] Answer lookUp(const Message& message, const RuntimeClass& receiver) const {
        Answer answer{.message = message};
        std::optional<Step> step = Step{&receiver, message.side};
        for (; step && !answer.isImplemented(); step = nextStep(*step)) {
            answer.path.push_back(*step);
            settle(answer, *step, entriesFor(*step, message.selector));
        }
        // The nearest method that the winner overrides.
        for (; step && answer.winner; step = nextStep(*step))
            if (const std::vector<MethodEntry> entries = entriesFor(*step, message.selector); !entries.empty()) {
                answer.rivals.push_back(
                    {entries.front(), {Reason::Kind::Subclass, "the lookup stops before it reaches that class"}});
                break;
            }
        const RuntimeClass& last = *answer.path.back().cls;
        if (!answer.isImplemented() && last.isExternal() && !isRoot(last))
            answer.mayInherit = inheritedFromNSObject(message);
        addCaveats(answer, last);
        return answer;
    }

    [[nodiscard]] Answer unknownClass(const Message& message) const {
        Answer answer{.message = message, .certain = process_.unreadLibraries().empty() && !runtime_.hasUnreadable()};
        answer.caveats.push_back(
            fmt::format("no image that was read defines or extends a class named {}", message.className));
        answer.mayInherit = inheritedFromNSObject(message);
        return answer;
    }

    /// Takes the winner and its rivals from the entries that one class has.
    void settle(Answer& answer, const Step& step, const std::vector<MethodEntry>& entries) const {
        if (entries.empty()) {
            if (getsRuntimeInitialize(step, answer.message.selector))
                answer.runtimeInitializeOf = step.cls;
            return;
        }
        answer.winner = entries.front();
        for (const MethodEntry& rival : entries | std::views::drop(1)) {
            answer.rivals.push_back({rival, process_.explain(entries.front(), rival)});
            answer.certain &= answer.rivals.back().reason.certain;
        }
        const auto isLinkersChoice = [&](const Rival& rival) {
            return rival.entry.owner->isCategory() &&
                   (rival.entry.image != entries.front().image || rival.entry.image->info().kind == ImageKind::Object);
        };
        if (process_.isPrediction() && std::ranges::any_of(answer.rivals, isLinkersChoice) &&
            (runtime_.graph.nodes[0].links.size() > 1 || !runtime_.graph.nodes[0].images.empty()))
            doubt(answer, "this is a prediction: the app's link order, and the linker's merging, can change it");
    }

    /// `last` is the class where the lookup ended.
    void addCaveats(Answer& answer, const RuntimeClass& last) const {
        if (last.isExternal())
            doubt(answer, answer.isImplemented()
                              ? fmt::format("{} was not read, so this is the winner among the images that were",
                                            displayName(last.name))
                              : fmt::format("the lookup reaches {}, which was not read", displayName(last.name)));
        if (hasUnreadable_.get([&] { return runtime_.hasUnreadable(); }) || hasNewDamage(answer))
            doubt(answer, "part of the process could not be read");
        const bool executableWins = answer.winner && answer.winner->image->info().kind == ImageKind::Executable;
        if (answer.certain && runtime_.lacksLibrary() &&
            (!answer.isImplemented() || (last.isSystem() && !executableWins)))
            doubt(answer, "a library that was not found may have a category for it");
        if (isLoad(answer.message.side, answer.message.selector))
            answer.caveats.emplace_back(
                "this is what a message would run; at launch every +load is called, as `load-order` shows");
        if (const auto found = swizzlers_.find(answer.message.selector); found != swizzlers_.end())
            addSwizzlers(answer, found->second);
    }

private:
    /// Only the first few, since every class's answer may repeat them.
    static void addSwizzlers(Answer& answer, llvm::ArrayRef<const Call*> calls) {
        constexpr std::size_t kMostListed = 32;
        answer.swizzlers = calls.take_front(kMostListed);
        if (calls.size() > kMostListed)
            answer.caveats.push_back(
                fmt::format("{} more may swizzle it; `load-order` lists them all", calls.size() - kMostListed));
    }

    static void doubt(Answer& answer, std::string caveat) {
        answer.certain = false;
        answer.caveats.push_back(std::move(caveat));
    }

    /// Damage inside a list shows only once the list has been searched.
    static bool hasNewDamage(const Answer& answer) {
        const Image* checked = nullptr;
        for (const Step& step : answer.path)
            for (const ListOwner& from : methodListsOf(*step.cls, step.side))
                if (std::exchange(checked, from.image) != from.image && hasUnreadable(from.image->problems()))
                    return true;
        return false;
    }

    [[nodiscard]] std::optional<MethodEntry> inheritedFromNSObject(const Message& message) const {
        const auto& roots = rootClasses_.get([&] { return runtime_.classesNamed({"NSObject"}).lookup("NSObject"); });
        if (roots.empty())
            return std::nullopt;
        for (std::optional<Step> step = Step{roots.front(), message.side}; step; step = nextStep(*step))
            if (const std::vector<MethodEntry> entries = entriesFor(*step, message.selector); !entries.empty())
                return entries.front();
        return std::nullopt;
    }

    const Process& process_;
    const Runtime& runtime_;
    ViewMap<std::vector<const Call*>> swizzlers_;
    Lazy<bool> hasUnreadable_;
    Lazy<std::vector<const RuntimeClass*>> rootClasses_;
};

/// Answers one selector for many classes, searching each class once however many inherit from it.
class SelectorSurvey {
public:
    SelectorSurvey(const Process& process, const Answerer& answerer, std::string_view selector)
        : answerer_(answerer), selector_(selector) {
        using Found = std::pair<Key, std::vector<MethodEntry>>;
        const auto classes = process.classes();
        for (Found& found :
             parallelCollect<Found>(classes.size(), 256, [&](std::size_t index, std::vector<Found>& results) {
                 for (const Side side : kSides)
                     if (auto entries = entriesFor({classes[index], side}, selector); !entries.empty())
                         results.emplace_back(keyOf({classes[index], side}), std::move(entries));
             }))
            entries_.insert(std::move(found));
    }

    std::optional<Answer> answerFor(const Step& receiver) {
        const std::optional<Step> home = homeOf(receiver);
        if (!home)
            return std::nullopt;
        const auto [settled, isNew] = settled_.try_emplace(keyOf(*home));
        Answer& own = settled->second;
        if (isNew) {
            own.message = {home->side, {}, std::string(selector_)};
            own.path = {*home};
            answerer_.settle(own, *home, entries_.lookup(keyOf(*home)));
            answerer_.addCaveats(own, *home->cls);
        }
        Message message{receiver.side, displayName(receiver.cls->name), std::string(selector_)};
        if (keyOf(*home) != keyOf(receiver))
            return Answer{.message = std::move(message),
                          .winner = own.winner,
                          .runtimeInitializeOf = own.runtimeInitializeOf,
                          .certain = own.certain};
        Answer answer = own;
        answer.message = std::move(message);
        return answer;
    }

private:
    using Key = std::pair<const RuntimeClass*, unsigned>;
    static Key keyOf(const Step& step) { return {step.cls, static_cast<unsigned>(step.side)}; }

    /// Where the lookup finds the selector.
    std::optional<Step> homeOf(const Step& receiver) {
        llvm::SmallVector<Key, 8> passed;
        std::optional<Step> step = receiver;
        for (; step; step = nextStep(*step)) {
            if (const auto known = homes_.find(keyOf(*step)); known != homes_.end()) {
                step = known->second;
                break;
            }
            passed.push_back(keyOf(*step));
            // Only the inputs' classes were searched ahead.
            if (step->cls->isSystem() || step->cls->isExternal())
                if (auto entries = entriesFor(*step, selector_); !entries.empty())
                    entries_[keyOf(*step)] = std::move(entries);
            if (entries_.contains(keyOf(*step)) || getsRuntimeInitialize(*step, selector_))
                break;
        }
        for (const Key& key : passed)
            homes_[key] = step;
        return step;
    }

    const Answerer& answerer_;
    std::string_view selector_;
    llvm::DenseMap<Key, std::vector<MethodEntry>> entries_;
    llvm::DenseMap<Key, std::optional<Step>> homes_;
    std::map<Key, Answer> settled_;
};

/// The selectors that the patterns stand for.
std::set<std::string_view> selectorsMatching(const Process& process, const Filter& filter) {
    std::set<std::string_view> selectors;
    if (std::ranges::none_of(filter.selectors, [](const std::string& pattern) {
            return pattern.find_first_of("*?[") != std::string::npos;
        })) {
        for (const std::string& pattern : filter.selectors)
            selectors.insert(llvm::StringRef(pattern).ltrim("-+"));
        return selectors;
    }
    for (const RuntimeClass* cls : process.classes())
        for (const Side side : kSides)
            for (const ListOwner& from : methodListsOf(*cls, side))
                for (const Method& method : from.image->methods(*from.owner, side).entries)
                    // A class message can end at an instance method.
                    if (filter.passesSelector(side, method.selector) ||
                        filter.passesSelector(Side::Class, method.selector))
                        selectors.insert(method.selector);
    constexpr std::size_t kMostSelectors = 100;
    if (selectors.size() > kMostSelectors)
        throw Error(fmt::format(
            "--selector matches {} selectors, and `why` answers at most {} at once; narrow it, or use `order`",
            selectors.size(), kMostSelectors));
    return selectors;
}

} // namespace

std::optional<Message> Message::parse(std::string_view text) {
    llvm::StringRef rest = llvm::StringRef(text).trim();
    const Side side = rest.starts_with("+") ? Side::Class : Side::Instance;
    if (!(rest.consume_front("-[") || rest.consume_front("+[")) || !rest.consume_back("]"))
        return std::nullopt;
    const auto [receiver, selector] = rest.trim().rsplit(' ');
    const llvm::StringRef className = receiver.substr(0, receiver.find('(')).trim();
    if (className.empty() || selector.empty() || className.contains(' '))
        return std::nullopt;
    return Message{side, className.str(), selector.str()};
}

std::string Message::text() const {
    return fmt::format("{}[{} {}]", signOf(side), className, selector);
}

std::vector<Answer> Process::why(std::span<const Message> messages, const Filter& filter) const {
    std::vector<std::string_view> names;
    for (const Message& message : messages)
        names.push_back(message.className);
    const auto named = runtime_->classesNamed(names);
    const Answerer answerer(*this);
    std::vector<Answer> answers;
    for (const Message& message : messages) {
        if (!filter.passesClass(message.className) || !filter.passesSelector(message.side, message.selector))
            continue;
        const std::vector<const RuntimeClass*>& classes = named.find(message.className)->second;
        if (classes.empty()) {
            answers.push_back(answerer.unknownClass(message));
            continue;
        }
        const auto chosen =
            std::ranges::find_if(classes, [&](const RuntimeClass* cls) { return filter.passesImage(cls->imageName); });
        const RuntimeClass& receiver = chosen != classes.end() ? **chosen : *classes.front();
        answers.push_back(answerer.lookUp(message, receiver));
        if (classes.size() > 1)
            answers.back().caveats.push_back(
                fmt::format("{} classes have this name; this is the one in {}, and --image chooses another",
                            classes.size(), receiver.imageName));
    }
    return answers;
}

std::vector<Answer> Process::whyEveryClass(const Filter& filter) const {
    const Answerer answerer(*this);
    std::vector<Answer> answers;
    for (const std::string_view selector : selectorsMatching(*this, filter)) {
        SelectorSurvey survey(*this, answerer, selector);
        for (const RuntimeClass* cls : classes())
            for (const Side side : kSides)
                if (filter.passesClass(cls->name) && filter.passesSelector(side, selector))
                    if (auto answer = survey.answerFor({cls, side});
                        answer && (filter.passesImage(cls->imageName) ||
                                   (answer->winner && filter.passesImage(answer->winner->image->info().name))))
                        answers.push_back(std::move(*answer));
    }
    return answers;
}

} // namespace catscan
