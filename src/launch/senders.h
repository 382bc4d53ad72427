#pragma once

#include "launch/memory.h"
#include "launch/step_allowance.h"

#include <mutex>

namespace catscan {

/// Finds who sends a selector. The code is scanned for references to it, and only the functions that have one are
/// decoded, to tell a send from a mention. Safe to use from several threads.
class Senders {
public:
    /// What one function does with one selector.
    struct Use : Sender {
        std::string_view selector;
        bool isAlsoMentioned = false;     ///< It is passed to something too, as to respondsToSelector:.
        std::optional<Receiver> receiver; ///< Of a send, where that is known.
        /// The receiver may be an `id` that was stored earlier, and so may be a delegate that is never set.
        bool mayBeToDelegate = true;
    };
    using Wanted = llvm::function_ref<bool(std::string_view)>;

    explicit Senders(const Runtime& runtime);

    /// In the order of the images, and then of their code. Where only an image's data refers to a selector, there is
    /// one use with no function.
    [[nodiscard]] std::vector<Use> usesOf(Wanted wanted) const;
    /// The string literals that are one of these selectors.
    [[nodiscard]] std::vector<Use> stringsOf(Wanted wanted) const;

    [[nodiscard]] std::span<const Image* const> images() const { return program_.images(); }
    /// The methods of this name in the inputs.
    [[nodiscard]] std::span<const Program::Implementer> implementersOf(std::string_view selector) const;

private:
    void classify(CodeAddress function, std::vector<Use>& uses) const;

    mutable std::mutex mutex_;
    mutable Program program_;
    mutable Memory memory_;
    mutable StepAllowance allowance_;
};

} // namespace catscan
