#include "launch/callers.h"

#include "support/parallel.h"

namespace catscan {

namespace {

/// The selector references and stubs of some selectors.
struct SelectorSites {
    SelectorSites(const ImageCode& code, llvm::function_ref<bool(std::string_view)> wanted) {
        for (const SelectorReference& reference : code.selectorReferences())
            if (wanted(reference.selector)) {
                addresses.push_back(reference.address);
                uses[reference.address] = {reference.selector, 0, reference.isStub};
            }
        for (const Reference& stub : code.selectorStubsOf(addresses)) {
            addresses.push_back(stub.from);
            uses.try_emplace(stub.from, SelectorUse{uses.lookup(stub.to).selector, 0, true});
        }
    }

    std::vector<std::uint64_t> addresses;
    llvm::DenseMap<std::uint64_t, SelectorUse> uses; ///< What a reference to each address is.
};

} // namespace

std::vector<SelectorUse> findSelectorUses(const ImageCode& code, llvm::function_ref<bool(std::string_view)> wanted) {
    const SelectorSites sites(code, wanted);
    std::vector<SelectorUse> uses;
    for (const Reference& reference : code.referencesTo(sites.addresses))
        uses.emplace_back(sites.uses.lookup(reference.to)).address = reference.from;
    std::ranges::sort(uses, {}, &SelectorUse::address);
    return uses;
}

std::vector<std::string_view> findSelectorsInCode(const ImageCode& code) {
    SelectorSites sites(code, [](std::string_view) { return true; });
    std::vector<std::string_view> selectors;
    for (const Reference& reference : code.referencesTo(sites.addresses))
        if (const auto site = sites.uses.find(reference.to); site != sites.uses.end()) {
            selectors.push_back(site->second.selector);
            sites.uses.erase(site);
        }
    return selectors;
}

std::vector<CodeAddress> findCallersOfImports(const Program& program, std::span<const std::string_view> symbols) {
    return parallelCollect<CodeAddress>(
        program.images().size(), grainFor(program.images().size()), [&](std::size_t index, auto& callers) {
            const auto image = static_cast<std::uint32_t>(index);
            std::vector<std::uint64_t> sites;
            for (const std::string_view symbol : symbols)
                llvm::append_range(sites, program.code(image).sitesOfImport(symbol));
            for (const std::uint64_t function : program.code(image).functionsReferringTo(sites))
                callers.push_back({image, function});
        });
}

std::map<CodeAddress, std::set<CodeAddress>> findCallers(const Program& program, std::span<const CodeAddress> functions,
                                                         bool throughMessages) {
    // Each image's code is searched once for all of them.
    std::vector<std::multimap<std::uint64_t, CodeAddress>> targets(program.images().size());
    ViewMap<std::vector<CodeAddress>> bySelector;
    for (const CodeAddress& function : functions) {
        const ImageCode& code = program.code(function.image);
        targets[function.image].emplace(function.address, function);
        for (const std::uint64_t block : code.globalBlocksOf(function.address))
            targets[function.image].emplace(block, function);
        if (const MethodAt* method = throughMessages ? code.methods().at(function.address) : nullptr)
            bySelector[method->selector].push_back(function);
        if (const std::string_view symbol = code.symbolAt(function.address);
            symbol.starts_with('_') && code.exportedAddress(symbol) == function.address)
            for (std::uint32_t image = 0; image < targets.size(); ++image)
                for (const std::uint64_t site : program.code(image).sitesOfImport(symbol))
                    targets[image].emplace(site, function);
    }

    std::map<CodeAddress, std::set<CodeAddress>> callers;
    for (std::uint32_t image = 0; image < targets.size(); ++image) {
        const ImageCode& code = program.code(image);
        const auto add = [&](std::uint64_t instruction, const CodeAddress& callee) {
            if (const auto caller = code.functionAround(instruction); caller && CodeAddress{image, *caller} != callee)
                callers[callee].insert({image, *caller});
        };
        const auto keys = targets[image] | std::views::keys;
        for (const Reference& reference : code.referencesTo(std::vector(keys.begin(), keys.end())))
            for (auto [target, end] = targets[image].equal_range(reference.to); target != end; ++target)
                add(reference.from, target->second);
        if (!bySelector.empty())
            for (const SelectorUse& use :
                 findSelectorUses(code, [&](std::string_view selector) { return bySelector.contains(selector); }))
                for (const CodeAddress& callee : bySelector[use.selector])
                    add(use.address, callee);
    }
    return callers;
}

} // namespace catscan
