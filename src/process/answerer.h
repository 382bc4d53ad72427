#pragma once

#include "runtime/runtime.h"

namespace catscan {

/// Puts together the Answer to a message: the lookup, its rivals, what it leaves open, and what swizzling does to it.
class Answerer {
public:
    explicit Answerer(const Process& process);

    [[nodiscard]] Answer answer(const Message& message, const RuntimeClass& cls) const;
    [[nodiscard]] Answer unknownClass(const Message& message) const;
    /// The answer of the class that has the method itself, without what it overrides.
    [[nodiscard]] Answer answerAt(Receiver home, std::string_view selector) const;
    /// Follows the message's code only if `always`, or if something hooks its selector.
    void addAfterLaunch(Answer& answer, Receiver receiver, bool always) const;

private:
    void settle(Answer& answer, Receiver home) const;
    void addCaveats(Answer& answer, const RuntimeClass& last) const;
    void addSwizzles(Answer& answer, Receiver receiver) const;
    void addLeads(Answer& answer) const;
    [[nodiscard]] std::optional<MethodEntry> inheritedFromNSObject(const Message& message) const;

    const Process& process_;
    const Runtime& runtime_;
    ViewMap<std::vector<const Call*>> swizzlers_;
    /// By selector and class, which is empty if it is unknown.
    llvm::DenseMap<std::pair<llvm::StringRef, llvm::StringRef>, llvm::SmallVector<const Swizzle*, 1>> swizzles_;
    ViewSet hookedSelectors_;
    Lazy<bool> hasUnreadable_;
};

} // namespace catscan
