#include "code/swizzling.h"

namespace catscan {
namespace {

constexpr std::array<std::string_view, 4> kSwizzlers{"_method_exchangeImplementations", "_method_setImplementation",
                                                     "_class_replaceMethod", "_class_addMethod"};
constexpr std::array<std::string_view, 3> kSelectorMakers{"_NSSelectorFromString", "_sel_registerName", "_sel_getUid"};
constexpr std::string_view kSelectorStubPrefix = "_objc_msgSend$";

/// Enough for a +load, its dispatch_once block, a helper and the helper's helpers. Following further marks every
/// +load that logs a message or makes a singleton.
constexpr unsigned kDeepestCall = 4;
constexpr std::size_t kMostFunctions = 256;
constexpr unsigned kUsualSelectors = 64;
/// A selector that is found is kept, so it costs the bytes that it takes.
constexpr unsigned kStepsPerSelector = sizeof(std::string_view);

template <typename T>
void sortAndDropRepeats(std::vector<T>& values) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

} // namespace

SwizzleFinder::SwizzleFinder(const CodeMap& code, const Tables& tables, const ListReader& lists)
    : code_(code), tables_(tables), lists_(lists),
      steps_(limits::kSwizzleSteps + limits::kSwizzleStepFactor * code.slice().commands.file.size(),
             "the search for swizzling is over the limit of 32 million steps, and 32 for each byte of the file") {}

bool SwizzleFinder::importsAnySwizzler() const {
    return importsAnySwizzler_.get([&] {
        return std::ranges::any_of(kSwizzlers, [&](std::string_view name) { return code_.sitesOf(name).imported; });
    });
}

std::optional<std::uint64_t> SwizzleFinder::pointerAt(std::uint64_t address) const {
    return code_.slice().localTarget(code_.slice().pointerAt(address, {"reference"}));
}

std::string_view SwizzleFinder::selectorIn(const Value& value) const {
    const Section* section = value.kind == Value::Kind::Loaded ? code_.sectionAt(value.number) : nullptr;
    const auto name = section != nullptr && section->name == "__objc_selrefs" ? pointerAt(value.number) : std::nullopt;
    return name ? code_.slice().space.string(*name, {"__objc_selrefs"}) : "";
}

/// A C string or an NSString literal.
std::string_view SwizzleFinder::stringIn(const Value& value) const {
    const Section* section = value.kind == Value::Kind::Constant ? code_.sectionAt(value.number) : nullptr;
    if (section == nullptr)
        return {};
    const auto text = section->name == "__cfstring"
                          ? pointerAt(value.number + std::uint64_t{2} * code_.slice().commands.pointerSize)
                      : section->type() == llvm::MachO::S_CSTRING_LITERALS ? std::optional(value.number)
                                                                           : std::nullopt;
    return text ? code_.slice().space.string(*text, {"string literal"}) : "";
}

void SwizzleFinder::addCall(const CallSite& call, Summary& summary) const {
    const std::string_view import = call.target.kind == Value::Kind::Import ? call.target.import : "";
    summary.swizzles |= llvm::is_contained(kSwizzlers, import);
    if (llvm::is_contained(kSelectorMakers, import))
        summary.named.push_back(stringIn(call.arguments[0]));
    // A call whose target was lost is objc_msgSend kept in a register far more often than anything else.
    const bool isSend = import.starts_with("_objc_msgSend") || call.target.kind == Value::Kind::Unknown;
    for (std::size_t index = 0; index < call.arguments.size(); ++index)
        (isSend && index == 1 ? summary.sent : summary.named).push_back(selectorIn(call.arguments[index]));
    if (import.starts_with(kSelectorStubPrefix))
        summary.sent.push_back(import.substr(kSelectorStubPrefix.size()));
    if (call.target.kind != Value::Kind::Constant)
        return;
    if (const Section* section = code_.sectionAt(call.target.number);
        section != nullptr && section->name == "__objc_stubs")
        for (const Value& reference : traceFunction(code_, call.target.number).references)
            summary.sent.push_back(selectorIn(reference));
    else
        summary.functions.push_back(call.target.number);
}

void SwizzleFinder::addReference(const Value& reference, Summary& summary) const {
    summary.swizzles |= llvm::is_contained(kSwizzlers, reference.import);
    const Section* section = reference.kind == Value::Kind::Import ? nullptr : code_.sectionAt(reference.number);
    if (section == nullptr)
        return;
    const Slice& slice = code_.slice();
    if (reference.kind == Value::Kind::Loaded) {
        if (const std::string_view selector = selectorIn(reference);
            !std::ranges::binary_search(summary.sent, selector))
            summary.named.push_back(selector);
        if (section->name == "__objc_classrefs" || section->name == "__got")
            summary.classes.push_back(tables_.listedClassAt(pointerAt(reference.number).value_or(0)));
    } else if (section->isCode()) {
        summary.functions.push_back(reference.number);
    } else if (section->name == "__const" && section->segment != "__TEXT") {
        // A block literal: isa, two integers, then its function.
        try {
            const Pointer isa = slice.pointerAt(reference.number, {"block"});
            if (isa.kind == Pointer::Kind::Import && slice.importOf(isa).symbol == "__NSConcreteGlobalBlock")
                summary.functions.push_back(pointerAt(reference.number + slice.commands.pointerSize + 8).value_or(0));
        } catch (const Error&) {
            return; // Some other constant, which need not start with a pointer.
        }
    } else {
        summary.classes.push_back(tables_.listedClassAt(reference.number));
    }
}

SwizzleFinder::Summary SwizzleFinder::summarize(std::uint64_t function) const {
    const FunctionTrace trace = traceFunction(code_, function);
    Summary summary;
    for (const CallSite& call : trace.calls)
        addCall(call, summary);
    sortAndDropRepeats(summary.sent);
    for (const Value& reference : trace.references)
        addReference(reference, summary);
    std::erase(summary.sent, "");
    std::erase(summary.named, "");
    std::erase(summary.classes, nullptr);
    sortAndDropRepeats(summary.named);
    sortAndDropRepeats(summary.functions);
    sortAndDropRepeats(summary.classes);
    return summary;
}

const SwizzleFinder::Summary& SwizzleFinder::summaryOf(std::uint64_t function) const {
    return summaries_.get(function, [&] { return summarize(function); });
}

void SwizzleFinder::addMethods(const Implementation& owner, MethodsByName& methods) const {
    for (const Side side : kSides)
        for (const Method& method : lists_.methods(owner.methods[side]).entries)
            methods[method.selector].push_back({method.imp, &owner});
}

const SwizzleFinder::MethodsByName& SwizzleFinder::methodsOf(const Implementation& owner) const {
    return methods_.get(&owner, [&] {
        MethodsByName found;
        addMethods(owner, found);
        return found;
    });
}

/// A message is taken to reach `self`'s class, a class that the function names, or a category on another image's class.
std::vector<SwizzleFinder::Step> SwizzleFinder::nextSteps(const Step& step, const Summary& summary) const {
    std::vector<Step> steps;
    for (const std::uint64_t function : summary.functions | std::views::take(kMostFunctions))
        steps.push_back({function, step.owner});
    steps_.charge(steps.size());
    const auto addReceiver = [&](const MethodsByName& methods) {
        steps_.charge(summary.sent.size());
        for (const std::string_view selector : summary.sent)
            if (const auto found = methods.find(selector); found != methods.end())
                for (const Step& method : found->second | std::views::take(4))
                    steps.push_back(method);
    };
    if (summary.sent.empty())
        return steps;
    if (step.owner != nullptr)
        addReceiver(methodsOf(*step.owner));
    for (const Class* cls : summary.classes | std::views::take(kMostFunctions))
        addReceiver(methodsOf(*cls));
    addReceiver(categoryMethods_.get([&] {
        MethodsByName found;
        for (const Category& category : tables_.categories)
            addMethods(category, found);
        return found;
    }));
    return steps;
}

Swizzling SwizzleFinder::follow(std::uint64_t function, const Implementation* owner) const {
    if (!importsAnySwizzler())
        return {};
    if (code_.instructionSet() == nullptr || code_.functionAt(function).empty())
        return {Swizzling::Verdict::Unknown};
    const Swizzling& found = results_.get({function, owner}, [&] { return search({function, owner}); });
    code_.slice().budget.chargeEntries(found.selectors.size(), kUsualSelectors);
    return found;
}

Swizzling SwizzleFinder::search(const Step& start) const {
    struct Visit {
        Step step;
        unsigned depth;
        std::vector<std::size_t> callers;
    };
    std::vector<Visit> visits{{start, 0}};
    std::map<std::uint64_t, std::size_t> numbers{{start.function, 0}};
    std::vector<std::size_t> swizzlers;
    for (std::size_t number = 0; number < visits.size(); ++number) {
        const Summary& summary = summaryOf(visits[number].step.function);
        if (summary.swizzles)
            swizzlers.push_back(number);
        if (visits[number].depth == kDeepestCall)
            continue;
        for (const Step& next : nextSteps(visits[number].step, summary)) {
            if (visits.size() < kMostFunctions && numbers.try_emplace(next.function, visits.size()).second)
                visits.push_back({next, visits[number].depth + 1});
            if (const auto callee = numbers.find(next.function); callee != numbers.end())
                visits[callee->second].callers.push_back(number);
        }
    }

    // The selectors are those named anywhere on a way to a swizzling call.
    Swizzling result{swizzlers.empty() ? Swizzling::Verdict::No : Swizzling::Verdict::Yes};
    std::vector<bool> onTheWay(visits.size());
    while (!swizzlers.empty()) {
        const std::size_t number = swizzlers.back();
        swizzlers.pop_back();
        if (onTheWay[number])
            continue;
        onTheWay[number] = true;
        const std::vector<std::string_view>& named = summaryOf(visits[number].step.function).named;
        steps_.charge(kStepsPerSelector * named.size());
        llvm::append_range(result.selectors, named);
        llvm::append_range(swizzlers, visits[number].callers);
    }
    sortAndDropRepeats(result.selectors);
    return result;
}

} // namespace catscan
