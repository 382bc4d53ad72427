#include "macho/trie.h"

#include "support/limits.h"

#include <vector>

namespace catscan {

std::optional<Cursor> readTrieValue(Cursor& node) {
    const std::uint64_t size = node.uleb();
    const Cursor value = node;
    node.skip(size);
    return size == 0 ? std::nullopt : std::optional(value);
}

void forEachInTrie(Bytes trie, Field field, const std::function<void(std::string_view, Cursor)>& visit) {
    struct Step {
        std::uint64_t offset;
        std::size_t prefixLength;
        std::string_view edge;
    };
    std::vector<Step> steps(trie.empty() ? 0 : 1);
    std::string name;
    std::uint64_t bytesRead = 0;
    while (!steps.empty()) {
        const Step step = steps.back();
        steps.pop_back();
        name.resize(step.prefixLength);
        name += step.edge;
        Cursor node(trie, field, step.offset);
        if (const auto value = readTrieValue(node); value && name.size() <= limits::kNameBytes)
            visit(name, *value);
        for (unsigned children = node.byte(); children > 0; --children) {
            const std::string_view edge = node.string();
            steps.push_back({node.uleb(), name.size(), edge});
        }
        if ((bytesRead += node.offset() - step.offset) > trie.size())
            node.fail("has a node that is reached twice");
    }
}

} // namespace catscan
