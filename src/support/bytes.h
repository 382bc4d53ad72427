// The one place where file bytes are read. Every read is checked.
#pragma once

#include <catscan/error.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace catscan {

static_assert(std::endian::native == std::endian::little, "structures are read in the host's byte order");

/// What a read is for, so that a failure can name it.
struct Field {
    const char* structure;
    const char* name = "";
};

[[noreturn]] void fail(Field field, std::uint64_t address, std::string_view cause);

class Bytes {
public:
    Bytes() = default;
    /// `base` is the address or file offset of the first byte, for errors.
    explicit Bytes(std::string_view data, std::uint64_t base = 0) : data_(data), base_(base) {}

    [[nodiscard]] std::uint64_t size() const { return data_.size(); }
    [[nodiscard]] bool empty() const { return data_.empty(); }
    [[nodiscard]] std::uint64_t base() const { return base_; }
    [[nodiscard]] std::string_view view() const { return data_; }

    [[nodiscard]] bool holds(std::uint64_t offset, std::uint64_t count) const {
        return offset <= size() && count <= size() - offset;
    }

    [[nodiscard]] Bytes slice(std::uint64_t offset, std::uint64_t count, Field field) const {
        if (!holds(offset, count)) [[unlikely]]
            fail(field, base_ + offset, "runs past the end of its data; the file is truncated or damaged");
        return Bytes({data_.data() + offset, count}, base_ + offset);
    }

    [[nodiscard]] Bytes from(std::uint64_t offset, Field field) const { return slice(offset, size() - offset, field); }

    template <typename T>
    [[nodiscard]] T read(std::uint64_t offset, Field field) const {
        T value;
        std::memcpy(&value, slice(offset, sizeof(T), field).data_.data(), sizeof(T));
        return value;
    }

    [[nodiscard]] std::string_view string(std::uint64_t offset, Field field) const {
        const std::string_view rest = from(offset, field).data_;
        const std::size_t length = rest.find('\0');
        if (length == std::string_view::npos) [[unlikely]]
            fail(field, base_ + offset, "the string has no end");
        return {rest.data(), length};
    }

private:
    std::string_view data_;
    std::uint64_t base_ = 0;
};

/// Reads a stream of opcodes and LEB128 numbers.
class Cursor {
public:
    Cursor(Bytes bytes, Field field, std::uint64_t offset = 0) : bytes_(bytes), field_(field), offset_(offset) {}

    [[nodiscard]] bool atEnd() const { return offset_ >= bytes_.size(); }
    [[nodiscard]] std::uint64_t offset() const { return offset_; }
    void skip(std::uint64_t count) { offset_ += bytes_.slice(offset_, count, field_).size(); }
    std::uint8_t byte() { return bytes_.read<std::uint8_t>(offset_++, field_); }
    std::uint64_t uleb();
    std::int64_t sleb();

    std::string_view string() {
        const std::string_view text = bytes_.string(offset_, field_);
        offset_ += text.size() + 1;
        return text;
    }

    [[noreturn]] void fail(std::string_view cause) const { catscan::fail(field_, bytes_.base() + offset_, cause); }

private:
    template <typename Decode>
    auto leb(Decode decode);

    Bytes bytes_;
    Field field_;
    std::uint64_t offset_;
};

} // namespace catscan
