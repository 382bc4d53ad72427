#include "support/flat_json.h"

#include "support/limits.h"

#include <catscan/error.h>

#include <nlohmann/json.hpp>

namespace catscan {

class FlatJson::Filler final : public nlohmann::json::json_sax_t {
public:
    explicit Filler(FlatJson& json) : json_(json) {}

    bool null() override { return add(Type::Null); }
    bool boolean(bool value) override { return add(value ? Type::True : Type::False); }
    bool number_unsigned(std::uint64_t value) override {
        return add(value <= UINT32_MAX ? Type::WholeNumber : Type::OtherNumber, value);
    }
    bool number_integer(std::int64_t /*value*/) override { return add(Type::OtherNumber); }
    bool number_float(double /*value*/, const std::string& /*text*/) override { return add(Type::OtherNumber); }
    bool string(std::string& text) override {
        json_.strings_ += text;
        return add(Type::String, json_.strings_.size() - text.size(), text.size());
    }
    bool key(std::string& text) override { return string(text); }
    bool binary(binary_t& /*bytes*/) override { return add(Type::Null); } // Only in formats other than JSON.
    bool start_array(std::size_t /*size*/) override { return open(Type::Array); }
    bool start_object(std::size_t /*size*/) override { return open(Type::Object); }
    bool end_array() override { return close(); }
    bool end_object() override { return close(); }

    bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                     const nlohmann::json::exception& error) override {
        const std::string_view cause = error.what();
        throw Error(std::string(cause.substr(cause.find("] ") + 2, 300)));
    }

private:
    bool add(Type type, std::uint64_t number = 0, std::size_t size = 0) {
        json_.values_.push_back({type, static_cast<std::uint32_t>(number), static_cast<std::uint32_t>(size)});
        return true;
    }
    bool open(Type type) {
        unclosed_.push_back(static_cast<Position>(json_.values_.size()));
        return add(type);
    }
    bool close() {
        json_.values_[unclosed_.back()].number = static_cast<Position>(json_.values_.size());
        unclosed_.pop_back();
        return true;
    }

    FlatJson& json_;
    std::vector<Position> unclosed_;
};

FlatJson::FlatJson(std::string_view text) {
    if (text.size() >= limits::kFileBytes)
        throw Error("it " + limits::overSize(limits::kFileBytes));
    // The parser would take a NUL for the end of the text, and drop what follows.
    if (text.find('\0') != std::string_view::npos)
        throw Error("it has NUL bytes, as UTF-16 without a byte order mark does");
    values_.reserve(text.size() / sizeof(Value));
    strings_.reserve(text.size());
    Filler filler(*this);
    nlohmann::json::sax_parse(text.begin(), text.end(), &filler);
}

} // namespace catscan
