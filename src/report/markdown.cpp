#include "report/markdown.h"

#include "report/text.h"
#include "support/format.h"

#include <llvm/ADT/StringExtras.h>

namespace catscan {
namespace {

/// GitHub's limit is 65,536, and headings and notes may still follow.
constexpr std::size_t kLongestPage = 56'000;
constexpr std::size_t kLongestWithNotes = 63'000;
constexpr std::size_t kLongestText = 600;
constexpr std::size_t kMostShown = 20;

std::string printable(std::string_view untrusted) {
    Buffer buffer;
    Text(buffer, false) << untrusted.substr(0, kLongestText) << (untrusted.size() > kLongestText ? "..." : "");
    return std::string(buffer.view());
}

} // namespace

std::string Markdown::code(std::string_view untrusted) {
    std::string text = printable(untrusted);
    std::ranges::replace(text, '`', '\'');
    return '`' + text + '`';
}

std::string Markdown::plain(std::string_view untrusted) {
    std::string text;
    for (const char letter : printable(untrusted)) {
        // GitHub finds mentions, issue numbers and links after it has read the escapes, but not across a comment.
        if (llvm::StringRef("\\`*_[]<>&|~$!").contains(letter))
            text += '\\';
        const bool startsLink = text.ends_with(":/") || text.ends_with("www");
        if (text.ends_with('@') || text.ends_with('#') || startsLink)
            text += "<!-- -->";
        text += letter;
    }
    return text;
}

void Markdown::heading(std::string_view text) {
    if (text_.size() < kLongestPage)
        text_ += fmt::format("### catscan: {}\n\n", text);
}

void Markdown::list(std::span<const std::string> items) {
    for (const std::string& item : items) {
        if (text_.size() + item.size() < kLongestPage)
            text_ += fmt::format("- {}\n", item);
        else
            ++leftOut_;
    }
    text_ += '\n';
}

void Markdown::section(std::string_view title, std::span<const std::string> items) {
    const std::size_t shown = text_.size() < kLongestPage ? std::min(items.size(), kMostShown) : 0;
    if (shown > 0) {
        text_ += fmt::format("**{}**\n\n", title);
        list(items.first(shown));
    }
    folded(fmt::format("{} more", items.size() - shown), items.subspan(shown));
}

void Markdown::folded(std::string_view title, std::span<const std::string> items) {
    if (items.empty() || text_.size() >= kLongestPage) {
        leftOut_ += items.size();
        return;
    }
    text_ += fmt::format("<details><summary>{}</summary>\n\n", title);
    list(items);
    text_ += "</details>\n\n";
}

void Markdown::notes(std::span<const std::string> notes) {
    for (const std::string& note : notes)
        if (const std::string line = fmt::format("Note: {}.\n\n", plain(note));
            text_.size() + line.size() < kLongestWithNotes)
            text_ += line;
}

void Markdown::finish(Output& out) const {
    out.append(text_);
    if (leftOut_ > 0)
        out.append(fmt::format("{} did not fit; `--format text` has them all.\n", counted(leftOut_, "more item")));
}

} // namespace catscan
