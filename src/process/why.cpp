// `why`: the answer to some messages, or to one selector for every class.
#include "process/answerer.h"
#include "runtime/attach_categories.h"
#include "support/format.h"
#include "support/parallel.h"

#include <set>

namespace catscan {
namespace {

/// Answers one selector for many classes, searching each class once however many inherit from it.
class SelectorSurvey {
public:
    SelectorSurvey(const Process& process, const Answerer& answerer, std::string_view selector)
        : dispatch_(process.runtime().dispatch), answerer_(answerer), selector_(selector) {}

    std::optional<Answer> answerFor(Receiver receiver) {
        const std::optional<Receiver> home = homeOf(receiver);
        if (!home)
            return std::nullopt;
        const auto [settled, isNew] = settled_.try_emplace(*home);
        if (isNew)
            settled->second = answerer_.answerAt(*home, selector_);
        const Answer& own = settled->second;
        Answer answer =
            *home == receiver
                ? own
                : Answer{.winner = own.winner, .runtimeInitializeOf = own.runtimeInitializeOf, .certain = own.certain};
        answer.message = {receiver.side, displayName(receiver.cls->name), std::string(selector_)};
        answerer_.addAfterLaunch(answer, receiver, false);
        return answer;
    }

private:
    using Key = std::pair<const RuntimeClass*, unsigned>;
    static Key keyOf(Receiver receiver) { return {receiver.cls, static_cast<unsigned>(receiver.side)}; }

    std::optional<Receiver> homeOf(Receiver receiver) {
        llvm::SmallVector<Key, 8> passed;
        auto home = lookUp(std::optional(receiver), [&](Receiver step) {
            passed.push_back(keyOf(step));
            return homes_.contains(keyOf(step)) || dispatch_.implements(step, selector_);
        });
        if (home && homes_.contains(keyOf(*home)))
            home = homes_[keyOf(*home)];
        for (const Key& key : passed)
            homes_[key] = home;
        return home;
    }

    const DispatchTable& dispatch_;
    const Answerer& answerer_;
    std::string_view selector_;
    llvm::DenseMap<Key, std::optional<Receiver>> homes_;
    std::map<Receiver, Answer> settled_;
};

/// The selectors that the patterns stand for.
std::set<std::string_view> selectorsMatching(const Process& process, const Filter& filter) {
    std::set<std::string_view> selectors;
    if (std::ranges::none_of(filter.selectors, isGlob)) {
        for (const std::string& pattern : filter.selectors)
            selectors.insert(llvm::StringRef(pattern).ltrim("-+"));
        return selectors;
    }
    for (const RuntimeClass* cls : process.classes())
        for (const Side side : kSides)
            for (const ListOwner& from : methodListsOf(*cls, side))
                for (const std::string_view selector : from.image->selectors(*from.owner, side).entries)
                    // A class message can end at an instance method.
                    if (filter.passesSelector(side, selector) || filter.passesSelector(Side::Class, selector))
                        selectors.insert(selector);
    if (selectors.size() > limits::kSelectorsInSurvey)
        throw Error(fmt::format(
            "--selector matches {} selectors, and `why` answers at most {} at once; narrow it, or use `order`",
            selectors.size(), limits::kSelectorsInSurvey));
    return selectors;
}

} // namespace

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
        answers.push_back(answerer.answer(message, receiver));
        if (classes.size() > 1)
            answers.back().caveats.push_back(
                fmt::format("{} classes have this name; this is the one in {}, and --image chooses another",
                            classes.size(), receiver.imageName));
    }
    return answers;
}

std::vector<Answer> Process::whyEveryClass(const Filter& filter) const {
    const Answerer answerer(*this);
    parallelFor(classes().size(), 256, [&](std::size_t index) {
        if (filter.passesClass(classes()[index]->name))
            DispatchTable::prepare(*classes()[index]);
    });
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
