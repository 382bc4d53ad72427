#include "input/plist_limits.h"

#include "support/format.h"

namespace catscan {
namespace {

constexpr std::uint64_t kLargestFile = 1 << 20;
constexpr std::uint64_t kLargestExpansion = 32 << 20;
constexpr std::uint64_t kBytesPerObject = 128;
constexpr unsigned kDeepestBinary = 64;
constexpr unsigned kMostXmlContainers = 8192;
constexpr Field kPlist{"binary plist"};

[[noreturn]] void refuse() {
    throw Error(fmt::format("is over the limits for a property list: {}, {} once expanded, and modest nesting",
                            roundSize(kLargestFile), roundSize(kLargestExpansion)));
}

/// Follows the references of a binary list as libplist will, adding up what it would allocate.
class BinaryWalk {
public:
    explicit BinaryWalk(const Bytes& plist) : plist_(plist), trailer_(plist.size() - 32) {}

    void run() { visit(number(trailer_ + 16, 8), 0); }

private:
    [[nodiscard]] std::uint64_t number(std::uint64_t offset, std::uint64_t size) const {
        std::uint64_t value = 0;
        const std::string_view bytes = plist_.slice(offset, size, kPlist).view();
        for (const char byte : bytes)
            value = value << 8 | static_cast<unsigned char>(byte);
        return value;
    }

    void visit(std::uint64_t object, unsigned depth) {
        const std::uint64_t offsetSize = number(trailer_ + 6, 1);
        const std::uint64_t referenceSize = number(trailer_ + 7, 1);
        std::uint64_t at = number(number(trailer_ + 24, 8) + object * offsetSize, offsetSize);
        const std::uint64_t marker = number(at++, 1);
        const std::uint64_t type = marker >> 4;
        std::uint64_t count = marker & 15;
        if (count == 15 && type >= 4 && type != 8) { // A longer count follows, except for scalars.
            const std::uint64_t size = std::uint64_t{1} << (number(at, 1) & 15);
            count = number(at + 1, size);
            at += 1 + size;
        }
        if (depth > kDeepestBinary || count > plist_.size() ||
            (expansion_ += kBytesPerObject + 3 * count) > kLargestExpansion)
            refuse();
        const std::uint64_t references = type == 13   ? 2 * count
                                         : type >= 10 ? count
                                                      : 0; // A dictionary, an array or a set.
        for (std::uint64_t index = 0; index < references; ++index)
            visit(number(at + index * referenceSize, referenceSize), depth + 1);
    }

    Bytes plist_;
    std::uint64_t trailer_;
    std::uint64_t expansion_ = 0;
};

} // namespace

void requireModestPlist(const Bytes& plist, bool isBinary) {
    if (plist.size() > kLargestFile)
        refuse();
    if (isBinary) {
        BinaryWalk(plist).run();
        return;
    }
    unsigned containers = 0;
    for (const std::string_view tag : {"<array", "<dict"})
        for (std::size_t at = 0; (at = plist.view().find(tag, at)) != std::string_view::npos; ++at)
            if (++containers > kMostXmlContainers)
                refuse();
}

} // namespace catscan
