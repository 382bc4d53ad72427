#pragma once

#include "objc/type_encoding.h"

#include <catscan/check.h>

namespace catscan {

Provider providerOf(std::string_view role, const Method& method);

enum class WinnerComparison : std::uint8_t { Same, Changed, Unknowable };

/// Compares who wins a selector in two builds. Each list has its winner first. Stripping a build loses names but
/// changes nothing, so a difference that it could explain is Unknowable.
WinnerComparison compareWinners(std::span<const Provider> before, std::span<const Provider> after);

/// "Foo(A) in App"
std::string describe(std::string_view className, const Provider& provider, std::string_view imageName);

} // namespace catscan
