#include "check/stored_json.h"

#include "check/providers.h"
#include "support/format.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace catscan {
namespace {

constexpr std::array<std::string_view, 3> kEvidenceNames{"confirmed", "assumed", "unknown"};

/// The way from `from` down to `target`, such as "accepted[2].rule". Neither format nests deeper than `depth`.
bool findPlace(const nlohmann::json& from, const nlohmann::json* target, unsigned depth, std::string& place) {
    if (&from == target)
        return true;
    if (depth > 0 && from.is_structured())
        for (const auto& item : from.items())
            if (findPlace(item.value(), target, depth - 1, place)) {
                place.insert(0, from.is_array() ? '[' + item.key() + ']' : '.' + item.key());
                return true;
            }
    return false;
}

} // namespace

struct Stored::Document {
    nlohmann::json root;
    std::string path;
    std::string format;
};

Stored Stored::parse(std::string_view text, const std::string& path, std::string_view format, unsigned version) {
    const auto document = std::make_shared<Document>(Document{{}, path, std::string(format)});
    try {
        // The parser would take a NUL for the end of the text, and drop what follows.
        if (text.find('\0') != std::string_view::npos)
            throw Error(
                path,
                formatted("is not a catscan {}: it has NUL bytes, as UTF-16 without a byte order mark does", format));
        document->root = nlohmann::json::parse(text);
    } catch (const nlohmann::json::exception& error) {
        const std::string_view cause = error.what();
        throw Error(path, formatted("is not a readable {}: {}", format, cause.substr(cause.find("] ") + 2, 300)));
    }
    const Stored top(document, document->root);
    if (!document->root.is_object() || top.text("format") != formatted("catscan-{}", format))
        throw Error(path, formatted(R"(is not a catscan {0}: it has no "format": "catscan-{0}")", format));
    const nlohmann::json& stored = *top["version"].value_;
    if (!stored.is_number_unsigned() || stored == 0)
        top["version"].fail("must be a whole number from 1");
    if (stored > version)
        throw Error(
            path, formatted("is a {} of version {}, newer than the version {} that this catscan reads; upgrade catscan",
                            format, stored.dump(), version));
    return top;
}

void Stored::fail(std::string_view cause) const {
    std::string place;
    findPlace(document_->root, value_, 10, place);
    throw Error(document_->path, formatted("the {} is damaged: {} {}", document_->format,
                                           place.empty() ? "it" : place.substr(1), cause));
}

std::shared_ptr<const void> Stored::owner() const {
    return document_;
}

std::optional<Stored> Stored::find(const char* key) const {
    if (!value_->is_object())
        fail("must be an object");
    const auto found = value_->find(key);
    return found == value_->end() || found->is_null() ? std::nullopt : std::optional(Stored(document_, *found));
}

Stored Stored::operator[](const char* key) const {
    const auto found = find(key);
    if (!found)
        fail(formatted("has no \"{}\"", key));
    return *found;
}

std::string_view Stored::string() const {
    if (!value_->is_string())
        fail("must be a string");
    return value_->get_ref<const std::string&>();
}

bool Stored::boolean() const {
    if (!value_->is_boolean())
        fail("must be true or false");
    return value_->get<bool>();
}

std::string_view Stored::text(const char* key) const {
    const auto found = find(key);
    return found ? found->string() : "";
}

std::vector<Stored> Stored::items(const char* key) const {
    const auto found = find(key);
    std::vector<Stored> all;
    if (!found)
        return all;
    if (!found->value_->is_array())
        found->fail("must be an array");
    all.reserve(found->value_->size());
    for (const nlohmann::json& item : *found->value_)
        all.push_back({document_, item});
    return all;
}

std::vector<std::string_view> Stored::strings(const char* key) const {
    const auto found = find(key);
    std::vector<std::string_view> all;
    if (!found)
        return all;
    if (!found->value_->is_array())
        found->fail("must be an array");
    all.reserve(found->value_->size());
    for (const nlohmann::json& item : *found->value_)
        all.push_back(item.is_string() ? item.get_ref<const std::string&>() : Stored(document_, item).string());
    return all;
}

void Stored::allowOnly(std::initializer_list<std::string_view> keys) const {
    if (!value_->is_object())
        fail("must be an object");
    for (const auto& item : value_->items())
        if (std::ranges::count(keys, item.key()) == 0)
            fail(formatted("has \"{}\", which is not one of {}", item.key(), joined(keys)));
}

void writeProvider(Json& json, const Provider& provider, bool withTypes) {
    json.beginObject().key("image").string(provider.image).key("category").optional(provider.category);
    if (provider.evidence != Provider::Evidence::Confirmed)
        json.key("evidence").string(kEvidenceNames[static_cast<std::size_t>(provider.evidence)]);
    if (withTypes)
        json.key("types").string(provider.types);
    json.endObject();
}

Provider readProvider(const Stored& stored) {
    stored.allowOnly({"image", "category", "evidence", "types"});
    const std::string_view name = stored.find("evidence") ? stored.text("evidence") : kEvidenceNames.front();
    const auto evidence = std::ranges::find(kEvidenceNames, name);
    if (evidence == kEvidenceNames.end())
        stored["evidence"].fail(formatted("must be one of {}", joined(kEvidenceNames)));
    return {stored["image"].string(), stored.text("category"), stored.text("types"),
            static_cast<Provider::Evidence>(evidence - kEvidenceNames.begin())};
}

bool anyTypesDiffer(std::span<const Provider> providers) {
    return std::ranges::any_of(
        providers, [&](const Provider& provider) { return typesDiffer(provider.types, providers.front().types); });
}

std::pair<Side, std::string_view> readSignedSelector(const Stored& where, std::string_view text) {
    if (!text.starts_with('-') && !text.starts_with('+'))
        where.fail(formatted("has the method \"{}\", which must start with - or +", text));
    return {text.front() == '+' ? Side::Class : Side::Instance, text.substr(1)};
}

} // namespace catscan
