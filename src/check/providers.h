#pragma once

#include "objc/type_encoding.h"

#include <catscan/check.h>

namespace catscan {

Provider providerOf(std::string_view role, const Method& method);

/// Adds what tells an implementation from its rivals: its code, its siblings and its object file.
void addIdentity(Provider& provider, const Process& process, const MethodEntry& entry, const Source& source);

/// Whether two builds' providers may be one implementation, though it was renamed, moved, edited or stripped.
bool mayBeSame(const Provider& a, const Provider& b);

enum class WinnerComparison : std::uint8_t { Same, Changed, Unknowable };

/// Compares who wins a selector in two builds. Each list has its winner first. It is Unknowable only if
/// nothing that was recorded tells the rivals apart.
WinnerComparison compareWinners(std::span<const Provider> before, std::span<const Provider> after);

/// "Foo(A) in App"
std::string describe(std::string_view className, const Provider& provider, std::string_view imageName);

} // namespace catscan
