// The prefix tree in which dyld stores an image's exports, and a shared cache's paths.
#pragma once

#include "support/bytes.h"

#include <functional>
#include <optional>

namespace catscan {

/// A cursor at a node's own value, if it has one. Leaves `node` at its children.
std::optional<Cursor> readTrieValue(Cursor& node);

/// Calls `visit` with each name and a cursor at its value.
void forEachInTrie(Bytes trie, Field field, const std::function<void(std::string_view name, Cursor value)>& visit);

} // namespace catscan
