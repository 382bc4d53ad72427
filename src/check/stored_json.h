// What baselines and snapshots share: a versioned JSON document, and providers in it.
#pragma once

#include "support/flat_json.h"
#include "support/json_writer.h"

#include <catscan/check.h>

#include <llvm/ADT/SmallVector.h>

namespace catscan {

struct StoredFile {
    /// Checks that the file is JSON, of this format, and of a version that is not newer.
    static std::shared_ptr<const StoredFile> read(const std::string& path, std::string_view format,
                                                  unsigned newestVersion);

    FlatJson json;
    std::string path;
    std::string format;
};

/// A value in a StoredFile, which must outlive it and its strings. Accessors throw an Error that names the file and the
/// place.
class Stored {
public:
    using Items = llvm::SmallVector<Stored, 32>;

    explicit Stored(const StoredFile& file, FlatJson::Position at = 0) : file_(&file), at_(at) {}

    /// A member that may be absent or null.
    [[nodiscard]] std::optional<Stored> find(std::string_view key) const;
    [[nodiscard]] Stored operator[](std::string_view key) const;
    /// A string or array member; empty if it is absent or null.
    [[nodiscard]] std::string_view text(std::string_view key) const;
    [[nodiscard]] std::string_view name(std::string_view key) const;
    [[nodiscard]] Items items(std::string_view key) const;
    /// 0 if it is absent.
    [[nodiscard]] std::uint64_t hash(std::string_view key) const;
    /// Refuses any other member, so that a misspelt one is not silently dropped.
    void allowOnly(std::initializer_list<std::string_view> keys) const;

    [[nodiscard]] Items items() const;
    [[nodiscard]] std::string_view string() const;
    /// A string that the output may repeat, and so must not be long.
    [[nodiscard]] std::string_view name() const;
    [[nodiscard]] bool boolean() const;
    /// A whole number from 1.
    [[nodiscard]] unsigned count() const;

    [[noreturn]] void fail(std::string_view cause) const;

private:
    [[nodiscard]] FlatJson::Type type() const { return file_->json.type(at_); }
    /// The way down to it, such as "accepted[2].rule".
    [[nodiscard]] std::string place() const;
    template <typename Visit>
    void forEachMember(Visit visit) const;

    const StoredFile* file_;
    FlatJson::Position at_;
};

void writeHash(Json& json, std::uint64_t hash);

/// Types are kept only where they tell rivals apart.
void writeProvider(Json& json, const Provider& provider, bool withTypes);
Provider readProvider(const Stored& stored);
bool anyTypesDiffer(std::span<const Provider> providers);

/// Splits "-name" or "+name".
std::pair<Side, std::string_view> readSignedSelector(const Stored& where, std::string_view text);

} // namespace catscan
