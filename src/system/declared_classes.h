#pragma once

#include "system/api_table.h"

#include <map>
#include <mutex>

namespace catscan {

/// Apple's public classes on one release, as records like those of an image that was read. Safe to use from several
/// threads.
class DeclaredClasses {
public:
    struct Declared : Class {
        ApiTable::Class api;
        const Image* framework = nullptr;
    };

    explicit DeclaredClasses(const OSRelease& os);

    /// Null if the release has no such class.
    [[nodiscard]] const Declared* find(std::string_view name) const;
    /// The method, if the class itself declares it on this release. It points at `selector`.
    [[nodiscard]] std::optional<Method> findMethod(const Declared& cls, Side side, std::string_view selector) const;
    /// "iOS 26.5"
    [[nodiscard]] std::string_view sdkName() const { return table_.sdkName(); }

private:
    ApiTable table_;
    Version release_; ///< In the table's numbers.
    mutable std::mutex mutex_;
    mutable std::map<std::string_view, Declared> classes_;
    mutable std::map<std::string_view, ImagePtr> frameworks_;
};

} // namespace catscan
