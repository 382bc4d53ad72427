#pragma once

#include "support/output.h"

#include <span>
#include <string>
#include <vector>

namespace catscan {

/// A pull-request comment. GitHub refuses a long one, so items that do not fit are counted instead.
class Markdown {
public:
    /// Text from a binary, which stays text.
    static std::string code(std::string_view untrusted);
    static std::string plain(std::string_view untrusted);

    /// These take Markdown.
    void heading(std::string_view text);
    /// A list, of which the first few items are shown and the rest folded. Nothing is written for an empty one.
    void section(std::string_view title, std::span<const std::string> items);
    void folded(std::string_view title, std::span<const std::string> items);
    /// This takes text.
    void notes(std::span<const std::string> notes);

    void finish(Output& out) const;

private:
    void list(std::span<const std::string> items);

    std::string text_;
    std::size_t leftOut_ = 0;
};

} // namespace catscan
