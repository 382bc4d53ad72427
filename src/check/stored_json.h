// What baselines and snapshots share: a versioned JSON document, and providers in it.
#pragma once

#include "support/json_writer.h"

#include <catscan/check.h>

#include <nlohmann/json_fwd.hpp>

namespace catscan {

/// A value in a stored document. Every accessor throws an Error that names the file and the place.
class Stored {
public:
    /// Checks that the text is JSON, of this format, and of a version that is not newer.
    static Stored parse(std::string_view text, const std::string& path, std::string_view format, unsigned version);

    /// A member that may be absent or null.
    [[nodiscard]] std::optional<Stored> find(const char* key) const;
    [[nodiscard]] Stored operator[](const char* key) const;
    /// A string member; empty if it is absent or null. It lives as long as owner() does.
    [[nodiscard]] std::string_view text(const char* key) const;
    /// An array member; empty if it is absent or null.
    [[nodiscard]] std::vector<Stored> items(const char* key) const;
    [[nodiscard]] std::vector<std::string_view> strings(const char* key) const;
    [[nodiscard]] std::string_view string() const;
    [[nodiscard]] bool boolean() const;
    /// Refuses any other member, so that a misspelt one is not silently dropped.
    void allowOnly(std::initializer_list<std::string_view> keys) const;

    [[noreturn]] void fail(std::string_view cause) const;
    [[nodiscard]] std::shared_ptr<const void> owner() const;

private:
    struct Document;
    Stored(std::shared_ptr<const Document> document, const nlohmann::json& value)
        : document_(std::move(document)), value_(&value) {}

    std::shared_ptr<const Document> document_;
    const nlohmann::json* value_;
};

/// Types are kept only where they tell rivals apart, since that is the one way to follow a winner through stripping.
void writeProvider(Json& json, const Provider& provider, bool withTypes);
Provider readProvider(const Stored& stored);
bool anyTypesDiffer(std::span<const Provider> providers);

/// Splits "-name" or "+name".
std::pair<Side, std::string_view> readSignedSelector(const Stored& where, std::string_view text);

} // namespace catscan
