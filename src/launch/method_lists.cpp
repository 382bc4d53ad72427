#include "launch/method_lists.h"

#include "launch/machine.h"
#include "runtime/runtime.h"

namespace catscan {
namespace {

using Kind = Value::Kind;

/// Enough for the variables of a function that was built without optimization.
constexpr std::size_t kNearestStackWords = 32;
constexpr std::size_t kMostListed = 32;

/// What the caller holds, and the selectors that its code may yet load.
std::vector<Value> valuesAtHand(const Invocation& call) {
    std::vector<Value> values(call.state.registers.begin(), call.state.registers.end());
    for (const Cells::Cell& word : call.state.stack.all() | std::views::reverse | std::views::take(kNearestStackWords))
        values.push_back(word.value);
    if (call.machine.frames().empty())
        return values;
    const CodeAddress caller = call.machine.frames().back().function;
    const Function& function = *call.program.functionAt(caller);
    call.machine.chargeForLookingAt(function.steps.size());
    for (const Function::AddressUse& use : function.addressUses())
        if (!use.isPartial && call.program.code(caller.image).sectionNameAt(use.address) == "__objc_selrefs")
            values.push_back(call.memory.loadPointer(call.state, Value::pointer(caller.image, use.address)));
    return values;
}

/// Code may be after either of two entries with one name, so such a name is left among the unlisted.
bool isContested(Program& program, Value cls, Value selector) {
    const auto receiver = program.classOf(cls);
    return receiver && program.runtime()->dispatch.entriesOf(*receiver, program.nameOf(selector)).size() > 1;
}

} // namespace

bool copyMethodList(const Invocation& call) {
    const Value cls = call.argument(0);
    const std::vector<Value> atHand = valuesAtHand(call);
    std::vector<Value> selectors;
    for (const Value value : atHand)
        if (value.is(Kind::Selector) && selectors.size() < kMostListed &&
            !llvm::is_contained(selectors, value.orNull(false)) && !isContested(call.program, cls, value))
            selectors.push_back(value.orNull(false));
    // The order in which hooks are listed must not hang on which register held what.
    std::ranges::sort(selectors, {}, [&](Value selector) { return call.program.nameOf(selector); });

    const Value list = call.program.allocate({.isZeroed = false, .listedSelectors = selectors});
    std::vector<Value> methods;
    for (const Value selector : selectors)
        if (const Value method = call.methods().getOwnMethod(cls, selector); !method.isNull())
            methods.push_back(method);
    methods.push_back({.kind = Kind::Unlisted, .taint = cls.taint, .id = list.id});
    // The name that the code is after may be one of its arguments.
    if (cls.taint != Value::FromArgument && llvm::is_contained(atHand, Value::unknown(Value::FromArgument)))
        methods.push_back({.kind = Kind::Unlisted, .taint = Value::FromArgument, .id = list.id});

    for (std::size_t index = 0; index < methods.size(); ++index)
        call.memory.storePointer(call.state, list.plus(index * call.memory.pointerSize()), methods[index]);
    call.memory.store(call.state, call.argument(1), Value::of(methods.size()), sizeof(std::uint32_t));
    // Code that goes by the list's length or order may do something else with the real one.
    call.machine.loseTrack();
    return call.finish(list);
}

bool areListedApart(const Program& program, Value a, Value b) {
    if (b.is(Kind::Unlisted))
        std::swap(a, b);
    return a.is(Kind::Unlisted) && (b.is(Kind::Selector) || b.is(Kind::Text)) &&
           llvm::is_contained(program.allocationOf(Value::pointer(a.id, 0))->listedSelectors,
                              Value::of(Kind::Selector, b.id));
}

} // namespace catscan
