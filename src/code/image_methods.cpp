#include "code/image_methods.h"

#include "objc/tables.h"
#include "support/parallel.h"

namespace catscan {
namespace {

std::uint64_t hashOfAddress(std::uint64_t address) {
    return llvm::DenseMapInfo<std::uint64_t>::getHashValue(address);
}

} // namespace

std::span<const MethodAt> ImageMethods::all() const {
    return all_.get([&] {
        constexpr std::size_t kOwnersInAChunk = 256;
        const ListReader lists(slice_, log_);
        const std::size_t classes = tables_.classCount;
        return parallelCollect<MethodAt>(
            classes + tables_.categories.size(), kOwnersInAChunk, [&](std::size_t index, auto& found) {
                const Implementation* owner = index < classes
                                                  ? static_cast<const Implementation*>(&tables_.classAt(index))
                                                  : &tables_.categories[index - classes];
                for (const Side side : kSides)
                    for (const Method& method : lists.methods(owner->methods[side]).entries)
                        found.push_back({owner, side, method.selector, method.imp});
            });
    });
}

const MethodAt* ImageMethods::at(std::uint64_t function) const {
    if (!slice_.space.isStored(function))
        return nullptr;
    const std::span<const MethodAt> methods = all();
    const HashIndex& index = byAddress_.get([&] {
        return HashIndex(methods.size(), [&](std::size_t number) { return hashOfAddress(methods[number].imp); });
    });
    const MethodAt* found = nullptr;
    const auto isIt = [&](std::size_t number) { return (found = &methods[number])->imp == function; };
    return index.search(hashOfAddress(function), isIt) ? found : nullptr;
}

llvm::SmallVector<const MethodAt*, 4> ImageMethods::named(std::string_view selector) const {
    const std::span<const MethodAt> methods = all();
    const HashIndex& index = bySelector_.get([&] {
        return HashIndex(methods.size(), [&](std::size_t number) { return hashOf(methods[number].selector); });
    });
    llvm::SmallVector<const MethodAt*, 4> found;
    index.search(hashOf(selector), [&](std::size_t number) {
        if (methods[number].selector == selector)
            found.push_back(&methods[number]);
        return false;
    });
    return found;
}

} // namespace catscan
