#pragma once

#include "launch/function_sends.h"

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
    /// It is called from several threads at once.
    using Wanted = llvm::function_ref<bool(std::string_view)>;

    explicit Senders(const Runtime& runtime);

    /// In the order of the images, and then of their code. Where only an image's data refers to a selector, there is
    /// one use with no function.
    [[nodiscard]] std::vector<Use> usesOf(Wanted wanted) const;
    /// Only the first in the code of each image, for each selector.
    [[nodiscard]] std::vector<Use> firstUsesOf(Wanted wanted) const;
    /// The string literals that are one of these selectors.
    [[nodiscard]] std::vector<Use> stringsOf(Wanted wanted) const;

    [[nodiscard]] std::span<const Image* const> images() const { return images_; }

private:
    [[nodiscard]] std::map<std::uint64_t, std::vector<Use>> scan(std::uint32_t image, Wanted wanted) const;
    void classify(CodeAddress function, std::vector<Use>& uses) const;
    template <typename Search>
    std::vector<Use> searchEachImage(Search search) const;

    const Runtime& runtime_;
    std::vector<const Image*> images_;
    LazyMap<std::size_t, std::unique_ptr<SendFinder>> finders_; ///< One for each run of images that a thread takes.
};

} // namespace catscan
