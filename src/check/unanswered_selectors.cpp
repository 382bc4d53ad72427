#include "check/unanswered_selectors.h"

#include "check/parties.h"
#include "code/image_code.h"
#include "support/format.h"
#include "system/api_table.h"

#include <catscan/property.h>

#include <llvm/ADT/StringExtras.h>

namespace catscan {
namespace {

template <typename Visit>
void forEachImplementation(const Image& image, Visit visit) {
    for (std::size_t index = 0; index < image.classCount(); ++index)
        visit(image.classAt(index));
    std::ranges::for_each(image.categories(), visit);
}

class Elimination {
public:
    void removeMethods(const Image& image) {
        forEachImplementation(image, [&](const Implementation& owner) { removeLists(image, owner.methods); });
    }

    void removeDeclarations(const Image& image) {
        forEachImplementation(image, [&](const Implementation& owner) { removeAccessors(image, owner.properties); });
        for (const Protocol& protocol : image.details()->protocolDefinitions()) {
            removeLists(image, protocol.methods);
            removeLists(image, protocol.optionalMethods);
        }
    }

    ViewSet left;

private:
    void removeLists(const Image& image, const BySide<ListRef>& lists) {
        for (const ListRef list : lists.values)
            for (const std::string_view selector : image.selectors(list).entries)
                left.erase(selector);
    }

    /// One that is neither dynamic nor implemented is missing-accessor's to report.
    void removeAccessors(const Image& image, const BySide<ListRef>& lists) {
        for (const ListRef list : lists.values)
            for (const Property& property : image.properties(list).entries) {
                if (hasIvar(property) || property.name.empty())
                    continue;
                const PropertyAttributes attributes(property);
                left.erase(attributes.getter);
                if (!attributes.setter.empty())
                    left.erase(attributes.setter);
                if (attributes.dynamic)
                    removeCoreDataAccessors(llvm::toUpper(property.name.front()) +
                                            std::string(property.name.substr(1)));
            }
    }

    void removeCoreDataAccessors(const std::string& key) {
        for (const char* pattern :
             {"primitive{0}", "setPrimitive{0}:", "add{0}:", "remove{0}:", "add{0}Object:", "remove{0}Object:",
              "insertObject:in{0}AtIndex:", "removeObjectFrom{0}AtIndex:", "insert{0}:atIndexes:",
              "remove{0}AtIndexes:", "replaceObjectIn{0}AtIndex:withObject:", "replace{0}AtIndexes:with{0}:"})
            left.erase(fmt::format(fmt::runtime(pattern), key));
    }
};

} // namespace

ViewSet unansweredSelectorsOf(const Process& process) {
    Elimination selectors;
    for (const Image* image : process.images())
        if (const ImageCode* code = codeOf(*image); code != nullptr && code->instructionSet() != nullptr)
            for (const SelectorReference& reference : code->selectorReferences())
                selectors.left.insert(reference.selector);

    // Each step is skipped once nothing is left, and the dearest come last.
    const std::vector<const Image*> product = productImagesOf(process);
    for (const Image* image : product)
        if (!selectors.left.empty())
            selectors.removeMethods(*image);
    for (const llvm::StringRef selector : std::vector(selectors.left.begin(), selectors.left.end()))
        if (!selector.empty() && ApiTable::declaresAnywhere(selector))
            selectors.left.erase(selector);
    for (const Image* image : product)
        if (!selectors.left.empty())
            selectors.removeDeclarations(*image);
    for (const Image* image : process.images())
        if (image->info().isSystem && !selectors.left.empty())
            selectors.removeMethods(*image);
    return std::move(selectors.left);
}

} // namespace catscan
