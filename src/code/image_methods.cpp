#include "code/image_methods.h"

#include "objc/tables.h"
#include "support/parallel.h"

namespace catscan {
namespace {

std::uint64_t hashOfAddress(const MethodAt& method) {
    return llvm::DenseMapInfo<std::uint64_t>::getHashValue(method.imp);
}

std::uint64_t hashOfSelector(const MethodAt& method) {
    return llvm::xxh3_64bits(llvm::StringRef(method.selector));
}

} // namespace

ImageMethods::Index::Index(std::span<const MethodAt> methods, std::uint64_t (*hashOf)(const MethodAt&))
    : firsts_(std::bit_ceil(methods.size() + 1), kEnd), nexts_(methods.size()) {
    for (auto number = static_cast<std::uint32_t>(methods.size()); number-- > 0;)
        nexts_[number] = std::exchange(firsts_[hashOf(methods[number]) & (firsts_.size() - 1)], number);
}

std::span<const MethodAt> ImageMethods::all() const {
    return all_.get([&] {
        constexpr std::size_t kOwnersInAChunk = 1024;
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
    const Index& index = byAddress_.get([&] { return Index(all(), hashOfAddress); });
    for (auto number = index.first(hashOfAddress({.imp = function})); number != Index::kEnd;
         number = index.next(number))
        if (all()[number].imp == function)
            return &all()[number];
    return nullptr;
}

llvm::SmallVector<const MethodAt*, 4> ImageMethods::named(std::string_view selector) const {
    const Index& index = bySelector_.get([&] { return Index(all(), hashOfSelector); });
    llvm::SmallVector<const MethodAt*, 4> found;
    for (auto number = index.first(hashOfSelector({.selector = selector})); number != Index::kEnd;
         number = index.next(number))
        if (all()[number].selector == selector)
            found.push_back(&all()[number]);
    return found;
}

} // namespace catscan
