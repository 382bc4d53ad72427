#pragma once

#include "launch/program.h"

#include <set>

namespace catscan {

/// An instruction that loads a selector, or calls a stub that does.
struct SelectorUse {
    std::string_view selector;
    std::uint64_t address;
    bool isThroughStub;
};

/// The uses of the selectors that are `wanted`, in order, found without decoding any function.
std::vector<SelectorUse> findSelectorUses(const ImageCode& code, llvm::function_ref<bool(std::string_view)> wanted);
/// The selectors that the code refers to. One can be there twice.
std::vector<std::string_view> findSelectorsInCode(const ImageCode& code);

/// The functions that call any of these imports, or take their addresses.
std::vector<CodeAddress> findCallersOfImports(const Program& program, std::span<const std::string_view> symbols);

/// For each of these functions, those in any image that call it, take its address or make a block of it. With
/// `throughMessages`, those that send the selector of a method count too.
std::map<CodeAddress, std::set<CodeAddress>> findCallers(const Program& program, std::span<const CodeAddress> functions,
                                                         bool throughMessages);

} // namespace catscan
