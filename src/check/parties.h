// The parts that rules make their findings of.
#pragma once

#include "check/providers.h"

#include <catscan/launch.h>

namespace catscan {

Party partyOf(const Process& process, const MethodEntry& entry);
/// A party that is a whole category, class or image.
Party partyOf(const Process& process, const ListOwner& owner);
/// A party that is some function of an image.
Party partyOf(const Process& process, const Image& image, std::string name, Source source);

/// A finding about one selector, whose first entry wins.
Finding contestFinding(Severity severity, const Process& process, const RuntimeClass& cls,
                       std::span<const MethodEntry> entries, std::string summary);
/// The same as a warning, or as an error if the entries' types differ.
Finding conflictFinding(const Process& process, const RuntimeClass& cls, std::span<const MethodEntry> entries,
                        std::string summary);
/// One in which `winner` hides a method that the class inherits.
Finding hidingFinding(Severity severity, const Process& process, const RuntimeClass& cls, const MethodEntry& winner,
                      const MethodEntry& hidden, std::string summary);
/// One about a hooked method, with a party for each hook's installer.
Finding swizzleFinding(Severity severity, const Process& process, std::span<const Swizzle* const> swizzles,
                       std::string summary);

/// "-[Foo test]"
std::string messageName(const RuntimeClass& cls, Side side, std::string_view selector);

/// The images of the inputs that a process has or may open.
std::vector<const Image*> productImagesOf(const Process& process);

} // namespace catscan
