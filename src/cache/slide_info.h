#pragma once

#include "cache/cache_header.h"
#include "macho/pointers.h"

namespace catscan {

/// Decodes a cache's pointers by the slide info of the mapping that holds each. Throws for an unknown version of it.
std::unique_ptr<PointerReader> readSlideInfo(const std::vector<CacheMapping>& mappings, unsigned pointerSize);

} // namespace catscan
