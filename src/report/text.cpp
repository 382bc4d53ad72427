#include "report/text.h"

#include "support/format.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

namespace catscan {

void Text::appendEscaped(std::string_view text) {
    const std::size_t indent = text.find_first_not_of(' ');
    for (std::size_t at = 0; at < text.size();) {
        const auto* start = reinterpret_cast<const llvm::UTF8*>(text.data() + at);
        const llvm::UTF8* end = start;
        llvm::UTF32 code = *start;
        // CI systems obey lines that hold "##[command]" or the like, or start with "::command" after any spaces.
        const std::string_view rest = text.substr(at);
        const bool isCommand = (at == indent && rest.starts_with("::")) || rest.starts_with("##[") ||
                               rest.starts_with("##vso[") || rest.starts_with("##teamcity[");
        bool printable = code >= ' ' && code < 0x7F && !isCommand;
        if (code >= 0x80)
            printable = llvm::convertUTF8Sequence(&end, start + (text.size() - at), &code, llvm::strictConversion) ==
                            llvm::conversionOK &&
                        llvm::sys::unicode::isPrintable(static_cast<int>(code)) &&
                        !llvm::sys::unicode::isFormatting(static_cast<int>(code));
        const std::size_t length = printable && code >= 0x80 ? static_cast<std::size_t>(end - start) : 1;
        if (printable)
            out_.append(text.substr(at, length));
        else
            out_.append(fmt::format("\\x{:02x}", *start));
        column_ += printable ? 1 : 4;
        at += length;
    }
}

void Text::appendStyle(Style style) {
    constexpr std::array<std::string_view, 6> kCodes{"\x1b[0m",  "\x1b[1m",  "\x1b[2m",
                                                     "\x1b[32m", "\x1b[33m", "\x1b[31m"};
    out_.append(kCodes[static_cast<std::size_t>(style)]);
}

Text& Text::types(std::string_view encoding) {
    for (std::size_t start = 0; (start = encoding.find("_Tt")) != std::string_view::npos;) {
        const std::size_t end = std::min(encoding.find_first_of("\"<>=}", start), encoding.size());
        (*this << encoding.substr(0, start)).name(encoding.substr(start, end - start));
        encoding.remove_prefix(end);
    }
    return *this << encoding;
}

} // namespace catscan
