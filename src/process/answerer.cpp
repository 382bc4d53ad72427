#include "process/answerer.h"

#include "launch/launch.h"
#include "launch/senders.h"
#include "process/uses.h"
#include "runtime/attach_categories.h"
#include "support/format.h"

#include <catscan/inputs.h>

#include <set>

namespace catscan {
namespace {

/// Every class's answer may repeat a list.
constexpr std::size_t kMostListed = 32;
constexpr std::size_t kMostNearMisses = 8;

void doubt(Answer& answer, std::string caveat) {
    answer.certain = false;
    answer.caveats.push_back(std::move(caveat));
}

/// Damage inside a list shows only once the list has been searched.
bool hasNewDamage(const Answer& answer) {
    const Image* checked = nullptr;
    for (const Answer::Step& step : answer.path)
        for (const ListOwner& from : methodListsOf(*step.cls, step.side))
            if (std::exchange(checked, from.image) != from.image && hasUnreadable(from.image->problems()))
                return true;
    return false;
}

/// Whether the linker could have merged a category into this entry's list and left no trace.
bool mayBeMerged(const MethodEntry& entry) {
    return entry.method.origin == Origin::List && !entry.method.confirmed && !entry.image->info().isSystem;
}

} // namespace

Answerer::Answerer(const Process& process) : process_(process), runtime_(process.runtime()) {
    for (const Swizzle& swizzle : process.swizzles()) {
        swizzles_[{swizzle.selector, swizzle.className}].push_back(&swizzle);
        hookedSelectors_.insert(swizzle.selector);
    }
    for (const Call& call : process.loadOrder())
        for (const std::string_view selector : call.swizzling.selectors)
            swizzlers_[selector].push_back(&call);
}

Answer Answerer::answer(const Message& message, const RuntimeClass& cls) const {
    Answer answer{.message = message};
    const Receiver receiver{&cls, message.side};
    const auto home = lookUp(std::optional(receiver), [&](Receiver step) {
        answer.path.push_back({step.cls, step.side});
        return runtime_.dispatch.implements(step, message.selector);
    });
    const RuntimeClass& last = *answer.path.back().cls;
    if (home) {
        settle(answer, *home);
        if (const auto hidden = runtime_.dispatch.find(home->super(), message.selector);
            hidden && hidden->entry && answer.winner && answer.winner->method.origin != Origin::Declaration)
            answer.rivals.push_back(
                {*hidden->entry, {Reason::Kind::Subclass, "the lookup stops before it reaches that class"}});
    } else if (last.isExternal() && !last.isRoot()) {
        answer.mayInherit = inheritedFromNSObject(message);
    }
    addCaveats(answer, last);
    addAfterLaunch(answer, receiver, true);
    if (!answer.isImplemented() && answer.afterLaunch.chain.empty())
        addLeads(answer);
    return answer;
}

Answer Answerer::unknownClass(const Message& message) const {
    Answer answer{.message = message, .certain = process_.unreadLibraries().empty() && !runtime_.hasUnreadable()};
    answer.caveats.push_back(
        fmt::format("no image that was read defines or extends a class named {}", message.className));
    answer.mayInherit = inheritedFromNSObject(message);
    answer.afterLaunch.certain = false;
    addLeads(answer);
    return answer;
}

Answer Answerer::answerAt(Receiver home, std::string_view selector) const {
    Answer answer{.message = {home.side, displayName(home.cls->name), std::string(selector)},
                  .path = {{home.cls, home.side}}};
    settle(answer, home);
    addCaveats(answer, *home.cls);
    return answer;
}

/// Takes the winner and its rivals from the entries that one class has.
void Answerer::settle(Answer& answer, Receiver home) const {
    const std::vector<MethodEntry> entries = runtime_.dispatch.entriesOf(home, answer.message.selector);
    if (entries.empty()) {
        if (answer.message.selector == "initialize")
            answer.runtimeInitializeOf = home.cls;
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
    const ImageGraph::Node& app = runtime_.graph.nodes[0];
    if (process_.isPrediction() && std::ranges::any_of(answer.rivals, isLinkersChoice) &&
        (app.links.size() > 1 || !app.images.empty()))
        doubt(answer, "this is a prediction: the app's link order, and the linker's merging, can change it");
    if (const MethodEntry& winner = entries.front(); mayBeMerged(winner))
        answer.caveats.push_back(fmt::format("no symbol names it, and the linker may have merged it into the list of "
                                             "{} from another category; --dsym or --link-map would tell",
                                             implementationName(winner.owner->className, winner.owner->categoryName)));
}

/// `last` is the class where the lookup ended.
void Answerer::addCaveats(Answer& answer, const RuntimeClass& last) const {
    if (answer.winner && answer.winner->method.origin == Origin::Declaration)
        doubt(answer, fmt::format("this is a declaration in the public API of {}; Apple's private methods and "
                                  "overrides are unknown without --system",
                                  process_.publicApiName()));
    else if (last.isExternal() && answer.isImplemented())
        doubt(answer,
              fmt::format("{} was not read, so this is the winner among the images that were", displayName(last.name)));
    else if (last.isDeclared())
        doubt(answer,
              fmt::format(
                  "the public API of {} does not declare it there, but private methods are unknown without --system",
                  process_.publicApiName()));
    else if (last.isExternal())
        doubt(answer, fmt::format("the lookup reaches {}, which was not read", displayName(last.name)));
    if (hasUnreadable_.get([&] { return runtime_.hasUnreadable(); }) || hasNewDamage(answer))
        doubt(answer, "part of the process could not be read");
    const bool executableWins = answer.winner && answer.winner->image->info().kind == ImageKind::Executable;
    if (answer.certain && runtime_.lacksLibrary() && (!answer.isImplemented() || (last.isSystem() && !executableWins)))
        doubt(answer, "a library that was not found may have a category for it");
    if (isLoad(answer.message.side, answer.message.selector))
        answer.caveats.emplace_back(
            "this is what a message would run; at launch every +load is called, as `load-order` shows");
}

void Answerer::addAfterLaunch(Answer& answer, Receiver receiver, bool always) const {
    const std::string& selector = answer.message.selector;
    AfterLaunch& after = answer.afterLaunch;
    if (always || swizzlers_.contains(selector)) {
        after = process_.launch().trace(receiver, selector);
    } else {
        after = {.certain = false, .caveats = {"its code was not followed, since no message was named"}};
        if (answer.winner)
            after.chain.push_back(Imp::of(*answer.winner));
    }
    // A method that code has added to a class that was read settles what the lookup had left open.
    const bool isAddedToReadClass =
        !answer.isImplemented() && after.isSwizzled && !receiver.cls->isExternal() && !runtime_.hasUnreadable();
    after.certain &= answer.certain || isAddedToReadClass;
    addSwizzles(answer, receiver);
}

void Answerer::addSwizzles(Answer& answer, Receiver receiver) const {
    if (const auto calls = swizzlers_.find(answer.message.selector); calls != swizzlers_.end()) {
        answer.swizzlers = llvm::ArrayRef(calls->second).take_front(kMostListed);
        if (calls->second.size() > kMostListed)
            answer.caveats.push_back(
                fmt::format("{} more may swizzle it; `load-order` lists them all", calls->second.size() - kMostListed));
    }
    if (!hookedSelectors_.contains(answer.message.selector))
        return;
    std::set<const Swizzle*> found; // They lie in one list, so this is their order there.
    for (const Swizzle* swizzle : swizzles_.lookup({answer.message.selector, ""}))
        found.insert(swizzle);
    for (std::optional step = receiver; step; step = step->super())
        for (const Swizzle* swizzle : swizzles_.lookup({answer.message.selector, step->cls->name}))
            if (swizzle->side == step->side)
                found.insert(swizzle);
    llvm::append_range(answer.swizzles, found);
    answer.swizzles.resize(std::min(answer.swizzles.size(), kMostListed));
}

/// What helps with a message that nothing answers.
void Answerer::addLeads(Answer& answer) const {
    const std::string& selector = answer.message.selector;
    for (const Senders::Use& use : process_.senders().usesOf([&](std::string_view name) { return name == selector; }))
        if (use.kind == Sender::Kind::Send && answer.senders.size() < kMostListed)
            answer.senders.push_back(use);

    const std::string bare = llvm::StringRef(selector).rtrim(':').str();
    for (const std::string& spelling : {selector, selector.ends_with(':') ? bare : selector + ':'})
        llvm::append_range(answer.nearMisses, implementersOf(process_, spelling));
    // Those of a class with this name in some module come first.
    std::ranges::stable_partition(answer.nearMisses, [&](const MethodEntry& entry) {
        const std::string name = displayName(entry.owner->className);
        return name == answer.message.className || name.ends_with('.' + answer.message.className);
    });
    answer.nearMisses.resize(std::min(answer.nearMisses.size(), kMostNearMisses));
}

std::optional<MethodEntry> Answerer::inheritedFromNSObject(const Message& message) const {
    const RuntimeClass* root = runtime_.classNamed("NSObject");
    const auto found =
        root != nullptr ? runtime_.dispatch.find(Receiver{root, message.side}, message.selector) : std::nullopt;
    return found ? found->entry : std::nullopt;
}

} // namespace catscan
