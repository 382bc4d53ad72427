#include "support/bytes.h"

#include <llvm/Support/LEB128.h>

namespace catscan {

void fail(Field field, std::uint64_t address, std::string_view cause) {
    throw Error(
        Problem{.structure = field.structure, .field = field.name, .address = address, .cause = std::string(cause)});
}

template <typename Decode>
auto Cursor::leb(Decode decode) {
    // Ten bytes hold any 64-bit number, and LLVM's decoders shift out of range on longer ones.
    const std::string_view rest = bytes_.from(offset_, field_).view().substr(0, 10);
    const auto* begin = reinterpret_cast<const std::uint8_t*>(rest.data());
    unsigned length = 0;
    const char* error = nullptr;
    const auto value = rest.empty() ? 0 : decode(begin, &length, begin + rest.size(), &error);
    if (error != nullptr || rest.empty())
        fail("a number is cut short or too large");
    offset_ += length;
    return value;
}

std::uint64_t Cursor::uleb() {
    return leb([](auto... arguments) { return llvm::decodeULEB128(arguments...); });
}

std::int64_t Cursor::sleb() {
    return leb([](auto... arguments) { return llvm::decodeSLEB128(arguments...); });
}

} // namespace catscan
