#include "check/rule.h"
#include "check/unanswered_selectors.h"
#include "launch/senders.h"
#include "runtime/runtime.h"
#include "support/format.h"

namespace catscan {
namespace {

using Use = Senders::Use;

constexpr std::size_t kMostSendersNamed = 4;

bool mayBePrivateApi(const Use& send) {
    const auto isPrivate = [](const Library& library) {
        return llvm::StringRef(library.installName).contains("/PrivateFrameworks/");
    };
    const bool isToUndeclaredClass =
        send.receiver && send.receiver->cls->isExternal() && !send.receiver->cls->isDeclared();
    return send.selector.starts_with('_') || isToUndeclaredClass ||
           std::ranges::any_of(send.image->info().libraries, isPrivate);
}

/// Why the selector may be answered all the same. Empty if nothing suggests that.
std::string_view excuseFor(const Process& process, std::span<const Use> sends) {
    const Runtime& runtime = process.runtime();
    if (runtime.lacksLibrary())
        return "a library that was not found may implement it";
    if (process.isPrediction())
        return "the app or another of its libraries may implement it";
    if (!process.hasSystemImages() && std::ranges::all_of(sends, mayBePrivateApi))
        return "it may be private API, which --system would tell";
    if (std::ranges::all_of(sends, [&](const Use& send) {
            return send.receiver &&
                   (runtime.dispatch.mayResolve(*send.receiver) || runtime.dispatch.mayForward(*send.receiver));
        }))
        return "the receiver's class may resolve or forward it";
    if (std::ranges::all_of(sends, &Use::mayBeToDelegate))
        return "the receiver may be a delegate that nothing sets";
    return "";
}

Finding report(const Process& process, std::string_view selector, std::span<const Use> sends) {
    const std::string_view excuse = excuseFor(process, sends);
    Finding finding{.severity = excuse.empty() ? Severity::Warning : Severity::Note,
                    .selector = std::string(selector),
                    .summary = fmt::format("{} is sent, and nothing implements it{}{}", selector,
                                           excuse.empty() ? "" : "; ", excuse)};
    for (const Use& use : sends | std::views::take(kMostSendersNamed)) {
        finding.parties.push_back(partyOf(process, *use.image, use.functionName(), use.source()));
        if (use.receiver)
            finding.parties.back().reason = "it sends " + messageName(*use.receiver->cls, use.receiver->side, selector);
    }
    return finding;
}

void find(const Process& process, Findings& findings) {
    if (process.runtime().hasUnreadable())
        return;
    const ViewSet unanswered = unansweredSelectorsOf(process);
    if (unanswered.empty())
        return;
    const auto isUnanswered = [&](std::string_view selector) { return unanswered.contains(selector); };
    std::map<std::string_view, std::vector<Use>> sends;
    // Code that also names a selector is taken to ask whether it is there, or to supply it.
    ViewSet named;
    for (const Use& use : process.senders().usesOf(isUnanswered)) {
        if (use.selector.empty())
            findings.push_back({.severity = Severity::Error,
                                .subject = use.image->info().name,
                                .summary = fmt::format("{} has an empty selector reference, which no method can answer",
                                                       use.image->info().name),
                                .parties = {partyOf(process, *use.image, use.functionName(), use.source())}});
        else if (use.kind == Sender::Kind::Send && !use.isAlsoMentioned)
            sends[use.selector].push_back(use);
        else if (use.function)
            named.insert(use.selector);
    }
    if (sends.empty())
        return;
    for (const Use& use : process.senders().stringsOf(isUnanswered))
        named.insert(use.selector);
    // Last, since other threads are still searching for them.
    for (const Swizzle& swizzle : process.swizzles()) {
        named.insert(swizzle.selector);
        named.insert(swizzle.helperSelector);
    }
    for (const auto& [selector, uses] : sends)
        if (!named.contains(selector))
            findings.push_back(report(process, selector, uses));
}

} // namespace

RuleDefinition unimplementedSelectorRule() {
    return {.rule = {"unimplemented-selector", true, "Code sends a selector that nothing implements.",
                     "If a static library's category implements it, add -ObjC to the linker flags; --linked-from LIB.a "
                     "names what was left out. Otherwise guard the send with respondsToSelector:."},
            .checkProcess = find};
}

} // namespace catscan
