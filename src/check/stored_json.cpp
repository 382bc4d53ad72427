#include "check/stored_json.h"

#include "check/providers.h"
#include "input/file_contents.h"
#include "support/format.h"
#include "support/limits.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <span>

namespace catscan {
namespace {

using Type = FlatJson::Type;

constexpr std::array<std::string_view, 3> kEvidenceNames{"confirmed", "assumed", "unknown"};

} // namespace

std::shared_ptr<const StoredFile> StoredFile::read(const std::string& path, std::string_view format,
                                                   unsigned newestVersion) {
    const FileContents text = readTextFile(path);
    std::shared_ptr<const StoredFile> file;
    try {
        file = std::make_shared<StoredFile>(StoredFile{FlatJson(text.bytes.view()), path, std::string(format)});
    } catch (const Error& error) {
        throw Error(path, fmt::format("is not a readable {}: {}", format, error.what()));
    }
    const Stored top(*file);
    if (file->json.type(0) != Type::Object || top.text("format") != fmt::format("catscan-{}", format))
        throw Error(path, fmt::format(R"(is not a catscan {0}: it has no "format": "catscan-{0}")", format));
    if (const unsigned version = top["version"].count(); version > newestVersion)
        throw Error(
            path,
            fmt::format("is a {} of version {}, newer than the version {} that this catscan reads; upgrade catscan",
                        format, version, newestVersion));
    return file;
}

std::string Stored::place() const {
    const FlatJson& json = file_->json;
    std::string place;
    for (FlatJson::Position parent = 0; parent != at_;) {
        const bool hasKeys = json.type(parent) == Type::Object;
        FlatJson::Position child = parent + 1;
        std::size_t index = 0;
        for (; json.after(child) <= at_; child = json.after(child))
            ++index;
        place += hasKeys ? fmt::format(".{}", json.string(child - 1)) : fmt::format("[{}]", index);
        parent = child;
    }
    return place.empty() ? "it" : place.substr(1);
}

void Stored::fail(std::string_view cause) const {
    throw Error(file_->path, fmt::format("the {} is damaged: {} {}", file_->format, place(), cause));
}

template <typename Visit>
void Stored::forEachMember(Visit visit) const {
    const FlatJson& json = file_->json;
    if (type() != Type::Object)
        fail("must be an object");
    for (FlatJson::Position key = at_ + 1, end = json.after(at_); key < end; key = json.after(key + 1))
        visit(json.string(key), Stored(*file_, key + 1));
}

std::optional<Stored> Stored::find(std::string_view key) const {
    std::optional<Stored> found;
    forEachMember([&](std::string_view name, const Stored& value) {
        if (name != key)
            return;
        // A careless merge leaves these, and taking either one would drop the other unseen.
        if (found)
            fail(fmt::format("has \"{}\" twice", key));
        found = value;
    });
    return found && found->type() != Type::Null ? found : std::nullopt;
}

Stored Stored::operator[](std::string_view key) const {
    const auto found = find(key);
    if (!found)
        fail(fmt::format("has no \"{}\"", key));
    return *found;
}

std::string_view Stored::text(std::string_view key) const {
    const auto found = find(key);
    return found ? found->string() : "";
}

std::string_view Stored::name(std::string_view key) const {
    const auto found = find(key);
    return found ? found->name() : "";
}

std::uint64_t Stored::hash(std::string_view key) const {
    std::uint64_t value = 0;
    if (const auto found = find(key); found && llvm::StringRef(found->string()).getAsInteger(16, value))
        found->fail("must be up to 16 hexadecimal digits");
    return value;
}

Stored::Items Stored::items(std::string_view key) const {
    const auto found = find(key);
    return found ? found->items() : Items();
}

Stored::Items Stored::items() const {
    if (type() != Type::Array)
        fail("must be an array");
    Items all;
    for (FlatJson::Position item = at_ + 1, end = file_->json.after(at_); item < end; item = file_->json.after(item))
        all.emplace_back(*file_, item);
    return all;
}

std::string_view Stored::string() const {
    if (type() != Type::String)
        fail("must be a string");
    return file_->json.string(at_);
}

std::string_view Stored::name() const {
    if (string().size() > limits::kStoredNameBytes)
        fail(limits::overSize(limits::kStoredNameBytes) + " for a name");
    return string();
}

bool Stored::boolean() const {
    if (type() != Type::True && type() != Type::False)
        fail("must be true or false");
    return type() == Type::True;
}

unsigned Stored::count() const {
    if (type() != Type::WholeNumber || file_->json.wholeNumber(at_) == 0)
        fail("must be a whole number from 1");
    return file_->json.wholeNumber(at_);
}

void Stored::allowOnly(std::initializer_list<std::string_view> keys) const {
    forEachMember([&](std::string_view name, const Stored& /*value*/) {
        if (std::ranges::find(keys, name) == keys.end())
            fail(fmt::format("has \"{}\", which is not one of {}", name, joined(std::span(keys))));
    });
}

void writeHash(Json& json, std::uint64_t hash) {
    json.string(fmt::format("{:016x}", hash));
}

void writeProvider(Json& json, const Provider& provider, bool withTypes) {
    json.beginObject().key("image").string(provider.image).key("category").optional(provider.category);
    if (provider.evidence != Provider::Evidence::Confirmed)
        json.key("evidence").string(kEvidenceNames[static_cast<std::size_t>(provider.evidence)]);
    if (withTypes)
        json.key("types").string(provider.types);
    if (!provider.object.empty())
        json.key("object").string(provider.object);
    if (provider.code != 0)
        writeHash(json.key("code"), provider.code);
    if (provider.siblings != 0)
        writeHash(json.key("siblings"), provider.siblings);
    json.endObject();
}

Provider readProvider(const Stored& stored) {
    stored.allowOnly({"image", "category", "evidence", "types", "object", "code", "siblings"});
    const std::string_view name = stored.find("evidence") ? stored.text("evidence") : kEvidenceNames.front();
    const auto evidence = std::ranges::find(kEvidenceNames, name);
    if (evidence == kEvidenceNames.end())
        stored["evidence"].fail(fmt::format("must be one of {}", joined(kEvidenceNames)));
    return {stored["image"].name(), stored.name("category"),
            stored.text("types"),   static_cast<Provider::Evidence>(evidence - kEvidenceNames.begin()),
            stored.hash("code"),    stored.hash("siblings"),
            stored.name("object")};
}

bool anyTypesDiffer(std::span<const Provider> providers) {
    return std::ranges::any_of(
        providers, [&](const Provider& provider) { return typesDiffer(provider.types, providers.front().types); });
}

std::pair<Side, std::string_view> readSignedSelector(const Stored& where, std::string_view text) {
    if (!text.starts_with('-') && !text.starts_with('+'))
        where.fail(fmt::format("has the method \"{}\", which must start with - or +", text));
    return {text.front() == '+' ? Side::Class : Side::Instance, text.substr(1)};
}

} // namespace catscan
