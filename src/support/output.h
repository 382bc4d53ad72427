#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string_view>

namespace catscan {

/// Bytes being put together for output. Appending is the hottest code in a large dump, so it is all inline.
class Buffer {
public:
    void append(std::string_view text) {
        if (!text.empty())
            std::memcpy(extend(text.size()), text.data(), text.size());
    }
    void append(char letter) { *extend(1) = letter; }
    void appendSpaces(std::size_t count) { std::memset(extend(count + 1), ' ', count + 1), --size_; }
    void appendDecimal(std::uint64_t number);
    /// With `0x` before it.
    void appendHex(std::uint64_t number);

    [[nodiscard]] std::string_view view() const { return {data_.get(), size_}; }
    [[nodiscard]] std::size_t size() const { return size_; }
    void clear() { size_ = 0; }

private:
    char* extend(std::size_t count) {
        if (count > capacity_ - size_) [[unlikely]]
            grow(count);
        size_ += count;
        return data_.get() + size_ - count;
    }
    void grow(std::size_t count);

    std::unique_ptr<char[]> data_;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

/// A Buffer that is handed to a sink as it fills.
class Output : public Buffer {
public:
    using Sink = std::function<void(std::string_view)>;

    explicit Output(Sink sink) : sink_(std::move(sink)) {}

    void flush();
    /// Formats items on every core and writes them in order.
    void writeEach(std::size_t count, const std::function<void(std::size_t index, Buffer&)>& write);

private:
    Sink sink_;
};

/// Whether every byte is printable ASCII and none is one of `Special`. Eight bytes are tested at a time.
template <char... Special>
bool isPlain(std::string_view text) {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    const auto faults = [](std::uint64_t word) {
        // A byte's top bit ends up set if it is below a space, above '~', or equal to a special one.
        return (word | (word - kOnes * ' ') | (word + kOnes) | (((word ^ kOnes * Special) - kOnes) | ...)) &
               kOnes * 0x80;
    };
    const auto wordAt = [&](std::size_t offset) {
        std::uint64_t word = 0;
        std::memcpy(&word, text.data() + offset, 8);
        return word;
    };
    if (text.size() < 8) {
        std::uint64_t word = kOnes * 'a';
        for (const char letter : text)
            word = word << 8 | static_cast<unsigned char>(letter);
        return faults(word) == 0;
    }
    std::uint64_t found = faults(wordAt(text.size() - 8));
    for (std::size_t offset = 0; offset + 8 < text.size(); offset += 8)
        found |= faults(wordAt(offset));
    return found == 0;
}

} // namespace catscan
