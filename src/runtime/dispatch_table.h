#pragma once

#include "runtime/class_binder.h"
#include "support/string_pool.h"

#include <catscan/runtime_class.h>

#include <llvm/ADT/DenseMapInfo.h>

namespace catscan {

/// What a message is sent to: a class's instances, or the class itself. `Class` has a `superclass` and `isRoot()`.
template <typename Class>
struct BasicReceiver {
    const Class* cls = nullptr;
    Side side = Side::Instance;

    /// Where a lookup goes next. The root metaclass's superclass is the root class.
    [[nodiscard]] std::optional<BasicReceiver> super() const {
        if (cls->superclass != nullptr)
            return BasicReceiver{cls->superclass, side};
        if (side == Side::Class && cls->isRoot())
            return BasicReceiver{cls, Side::Instance};
        return std::nullopt;
    }

    auto operator<=>(const BasicReceiver&) const = default;
};

using Receiver = BasicReceiver<RuntimeClass>;

/// lookUpImpOrForward: the first class, from `start` up, that `hasMethod`. Every lookup in catscan is this one, whether
/// the methods are those attached, those that swizzling has changed, or those in a snapshot.
template <typename Class, typename HasMethod>
std::optional<BasicReceiver<Class>> lookUp(std::optional<BasicReceiver<Class>> start, HasMethod hasMethod) {
    while (start && !hasMethod(*start))
        start = start->super();
    return start;
}

/// The method that each message finds once categories are attached, before any code has run. Safe to use from several
/// threads.
class DispatchTable {
public:
    struct Found {
        Receiver home;
        /// Absent for the empty +initialize that methodizeClass gives to a root class.
        std::optional<MethodEntry> entry;
    };

    /// `declared` is null if the system's own classes were read.
    explicit DispatchTable(const DeclaredClasses* declared) : declared_(declared) {}

    /// Reads the class's selectors now, and not at the first lookup.
    static void prepare(const RuntimeClass& cls);

    /// Whether the class itself has the method, or Apple declares it there.
    [[nodiscard]] bool implements(Receiver receiver, std::string_view selector) const;
    /// The class's own entries for a selector, the winner first.
    [[nodiscard]] std::vector<MethodEntry> entriesOf(Receiver receiver, std::string_view selector) const;
    /// What Apple declares on the class itself.
    [[nodiscard]] std::optional<MethodEntry> declarationOf(Receiver receiver, std::string_view selector) const;

    [[nodiscard]] std::optional<Found> find(std::optional<Receiver> start, std::string_view selector) const;
    /// The nearest method that the system has, whatever the inputs have put in front of it.
    [[nodiscard]] std::optional<MethodEntry> findInSystem(Receiver start, std::string_view selector) const;
    /// Whether the inputs have a resolver, with which the class can add a method when it is first looked for.
    [[nodiscard]] bool mayResolve(Receiver receiver) const;
    /// Whether the inputs hand on the messages that the class has no method for.
    [[nodiscard]] bool mayForward(Receiver receiver) const;

private:
    [[nodiscard]] bool isAnsweredByInputs(Receiver receiver, std::string_view selector) const;
    [[nodiscard]] static const MethodIndex& indexOf(Receiver receiver);

    const DeclaredClasses* declared_;
    StringPool selectors_;
};

} // namespace catscan

template <>
struct llvm::DenseMapInfo<catscan::Receiver> {
    using Receiver = catscan::Receiver;
    using OfClass = DenseMapInfo<const catscan::RuntimeClass*>;

    static Receiver getEmptyKey() { return {OfClass::getEmptyKey()}; }
    static Receiver getTombstoneKey() { return {OfClass::getTombstoneKey()}; }
    static unsigned getHashValue(Receiver receiver) {
        return OfClass::getHashValue(receiver.cls) + static_cast<unsigned>(receiver.side);
    }
    static bool isEqual(Receiver a, Receiver b) { return a == b; }
};
