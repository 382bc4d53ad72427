#include "launch/senders.h"

#include "launch/callers.h"
#include "runtime/runtime.h"
#include "support/parallel.h"

namespace catscan {

Senders::Senders(const Runtime& runtime) : runtime_(runtime), images_(imagesWithCode(runtime.imagesInLoadOrder())) {}

/// Each function's uses as the scan shows them. A call to a selector stub is a send for certain.
std::map<std::uint64_t, std::vector<Senders::Use>> Senders::scan(std::uint32_t image, Wanted wanted) const {
    const ImageCode& code = *codeOf(*images_[image]);
    std::map<std::uint64_t, std::vector<Use>> byFunction;
    llvm::DenseMap<std::pair<std::uint64_t, llvm::StringRef>, std::size_t> places;
    for (const SelectorUse& found : findSelectorUses(code, wanted)) {
        const auto function = code.functionAround(found.address);
        if (!function)
            continue;
        std::vector<Use>& uses = byFunction[*function];
        const auto [place, isNew] = places.try_emplace({*function, found.selector}, uses.size());
        if (isNew)
            uses.push_back({{images_[image], function, found.address, Sender::Kind::Reference}, found.selector});
        if (found.isThroughStub)
            uses[place->second].kind = Sender::Kind::Send;
    }
    return byFunction;
}

/// `uses` are those of one function.
void Senders::classify(CodeAddress function, std::vector<Use>& uses) const {
    const SendFinder& finder = *finders_.get(function.image / grainFor(images_.size()),
                                             [&] { return std::make_unique<SendFinder>(runtime_); });
    const FunctionSends& sends = finder.sendsOf(function);
    for (Use& use : uses) {
        use.isAlsoMentioned = sends.mentioned.contains(use.selector);
        use.mayBeToDelegate = !sends.notToDelegate.contains(use.selector);
        if (const auto sent = sends.sent.find(use.selector); sent != sends.sent.end()) {
            use.kind = Sender::Kind::Send;
            use.receiver = sent->second;
        }
    }
    // The scan does not decode, so some of what it finds only looks like a reference.
    std::erase_if(uses, [&](const Use& use) {
        return sends.isWhole && use.kind == Sender::Kind::Reference && !sends.loaded.contains(use.selector);
    });
}

template <typename Search>
std::vector<Senders::Use> Senders::searchEachImage(Search search) const {
    return parallelCollect<Use>(
        images_.size(), grainFor(images_.size()),
        [&](std::size_t image, std::vector<Use>& found) { search(static_cast<std::uint32_t>(image), found); });
}

std::vector<Senders::Use> Senders::usesOf(Wanted wanted) const {
    return searchEachImage([&](std::uint32_t image, std::vector<Use>& all) {
        ViewSet inCode;
        for (auto& [function, uses] : scan(image, wanted)) {
            classify({image, function}, uses);
            for (const Use& use : uses)
                inCode.insert(use.selector);
            llvm::append_range(all, uses);
        }
        for (const SelectorReference& reference : codeOf(*images_[image])->selectorReferences())
            if (wanted(reference.selector) && inCode.insert(reference.selector).second)
                all.push_back(
                    {{images_[image], std::nullopt, reference.address, Sender::Kind::Reference}, reference.selector});
    });
}

std::vector<Senders::Use> Senders::firstUsesOf(Wanted wanted) const {
    return searchEachImage([&](std::uint32_t image, std::vector<Use>& all) {
        ViewSet found;
        for (auto& [function, uses] : scan(image, wanted)) {
            std::erase_if(uses, [&](const Use& use) { return found.contains(use.selector); });
            if (!uses.empty())
                classify({image, function}, uses);
            for (const Use& use : uses)
                found.insert(use.selector);
            llvm::append_range(all, uses);
        }
    });
}

std::vector<Senders::Use> Senders::stringsOf(Wanted wanted) const {
    return searchEachImage([&](std::uint32_t number, std::vector<Use>& all) {
        const Image* image = images_[number];
        const ImageCode& code = *codeOf(*image);
        std::map<std::uint64_t, std::string_view> literals;
        code.forEachLiteral([&](std::string_view text, std::uint64_t address) {
            if (!text.empty() && wanted(text))
                literals.emplace(address, text);
        });
        const auto addresses = literals | std::views::keys;
        std::set<std::pair<std::uint64_t, std::string_view>> seen;
        ViewSet inCode;
        std::vector<Reference> references = code.referencesTo(std::vector(addresses.begin(), addresses.end()));
        std::ranges::sort(references, {}, &Reference::from);
        for (const Reference& reference : references)
            if (const auto function = code.functionAround(reference.from);
                function && seen.emplace(*function, literals[reference.to]).second) {
                all.push_back({{image, function, reference.from, Sender::Kind::String}, literals[reference.to]});
                inCode.insert(literals[reference.to]);
            }
        for (const auto& [address, text] : literals)
            if (inCode.insert(text).second)
                all.push_back({{image, std::nullopt, address, Sender::Kind::String}, text});
    });
}

} // namespace catscan
