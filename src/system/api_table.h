#pragma once

#include <catscan/image.h>
#include <catscan/os.h>

#include <optional>
#include <string_view>

namespace catscan {

/// Apple's public classes and methods, from the tables in api/ that are built into the program.
/// The tables hold declarations, not implementations: a private method or an undeclared override is not in them.
class ApiTable {
public:
    /// The views point into the tables, so they stay valid for the whole run.
    struct Class {
        std::string_view name;
        std::string_view superclass; ///< Empty for a root class.
        std::string_view framework;  ///< "UIKit", or "libobjc.A.dylib" for NSObject.
        Version since;               ///< Version{} if no release is recorded.
        bool isPrivate = false;      ///< In no header, but named by crash logs, as __NSCFString is.
        std::string_view id;         ///< What the table of selectors calls this class.
    };

    /// macOS's table for macOS, and iOS's for every other platform.
    explicit ApiTable(Platform platform);

    [[nodiscard]] std::optional<Class> findClass(std::string_view runtimeName) const;
    /// The release that added the method, if this class itself declares it (Version{} if no release is recorded).
    /// It is never earlier than the class's own release.
    /// Takes an exact selector such as "hitTest:withEvent:".
    [[nodiscard]] std::optional<Version> findMethod(const Class& cls, Side side, std::string_view selector) const;
    /// Whether any class or protocol, on either platform, declares the selector on either side.
    [[nodiscard]] static bool declaresAnywhere(std::string_view selector);
    /// "iOS 26.5"
    [[nodiscard]] std::string_view sdkName() const;

private:
    char platform_; ///< The tables' letter for it.
};

} // namespace catscan
