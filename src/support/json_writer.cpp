#include "support/json_writer.h"

#include "support/format.h"

#include <llvm/Support/JSON.h>

namespace catscan {

std::string asUtf8(std::string_view text) {
    return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

void Json::appendEscaped(std::string_view text) {
    std::string repaired;
    if (!llvm::json::isUTF8(text))
        text = repaired = asUtf8(text);
    for (std::size_t at = 0; at < text.size(); ++at) {
        auto byte = static_cast<unsigned char>(text[at]);
        // U+0080 to U+009F are valid JSON, but a terminal would obey them.
        const bool isC1 = byte == 0xC2 && static_cast<unsigned char>(text[at + 1]) < 0xA0;
        if (isC1)
            byte = static_cast<unsigned char>(text[++at]);
        if (isC1 || byte < ' ' || byte == 0x7F) {
            out_.append(fmt::format("\\u{:04x}", byte));
            continue;
        }
        if (byte == '"' || byte == '\\')
            out_.append('\\');
        out_.append(text[at]);
    }
}

} // namespace catscan
