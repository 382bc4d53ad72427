#include "diff/hierarchy.h"

#include "system/os_table.h"

namespace catscan {
namespace {

const ClassIdentity* classNamed(const ProcessBehaviour& build, std::string_view name) {
    const auto cls = std::ranges::lower_bound(build.classes, name, {}, &ClassIdentity::name);
    return cls != build.classes.end() && cls->name == name ? &*cls : nullptr;
}

} // namespace

Hierarchy::Hierarchy(const ProcessBehaviour& build, const ProcessBehaviour& other) : build_(build), other_(other) {
    if (const std::string& os = build.os.empty() ? other.os : build.os; !build.hasSystem && !other.hasSystem)
        declared_.emplace(parseRelease(os, false));
}

std::string_view Hierarchy::superclassOf(const Node& node) const {
    const ClassIdentity* listed = node.index ? &build_.classes[*node.index] : classNamed(other_, node.name);
    const bool isTheInputs = listed != nullptr && !listed->image.empty();
    if (node.declared != nullptr)
        return node.declared->api.superclass;
    if (listed != nullptr && (!listed->superclass.empty() || isTheInputs))
        return listed->superclass;
    return isRootClassName(node.name) ? "" : "NSObject";
}

const Hierarchy::Node* Hierarchy::nodeFor(std::string_view name) const {
    const std::scoped_lock lock(mutex_);
    // Each is linked only to one that is complete, so the cycle that a stored file may hold is cut.
    std::vector<Node*> added;
    std::string_view next = name;
    while (!next.empty() && !nodes_.contains(next)) {
        Node& node = *added.emplace_back(&nodes_[next]);
        node.name = next;
        const ClassIdentity* listed = classNamed(build_, next);
        if (listed != nullptr)
            node.index = listed - build_.classes.data();
        if (declared_ && (listed == nullptr || listed->image.empty()))
            node.declared = declared_->find(next);
        next = superclassOf(node);
    }
    const Node* above = next.empty() || llvm::is_contained(added, &nodes_.at(next)) ? nullptr : &nodes_.at(next);
    for (Node* node : llvm::reverse(added))
        node->superclass = std::exchange(above, node);
    return above;
}

std::span<const MethodBehaviour> Hierarchy::methodsOf(const Node& node) const {
    steps_.charge(1);
    return node.methods.get([&] {
        std::vector<MethodBehaviour> methods =
            node.index ? build_.methodsOf(*node.index) : std::vector<MethodBehaviour>();
        sortBySelector(methods);
        return methods;
    });
}

std::optional<Hierarchy::Found> Hierarchy::find(std::string_view className, Side side,
                                                std::string_view selector) const {
    std::optional<Found> found;
    if (const Node* cls = nodeFor(className))
        lookUp(std::optional(BasicReceiver<Node>{cls, side}), [&](BasicReceiver<Node> receiver) {
            const Node& node = *receiver.cls;
            const std::span<const MethodBehaviour> methods = methodsOf(node);
            const std::pair key(receiver.side, selector);
            if (const auto method = std::ranges::lower_bound(methods, key, {}, &MethodBehaviour::key);
                method != methods.end() && method->key() == key)
                found = {node.name, method->provider, build_.isSystemRole(method->provider.image)};
            else if (node.declared != nullptr && declared_->findMethod(*node.declared, receiver.side, selector))
                found = {node.name, {.image = node.declared->framework->info().name}, true};
            return found.has_value();
        });
    return found;
}

std::set<std::pair<Side, std::string_view>> Hierarchy::categoryMessagesOf(std::string_view className) const {
    std::set<std::pair<Side, std::string_view>> messages;
    for (const Node* node = nodeFor(className); node != nullptr; node = node->superclass)
        for (const MethodBehaviour& method : methodsOf(*node))
            if (!method.provider.category.empty() || method.provider.evidence != Provider::Evidence::Confirmed) {
                steps_.charge(1);
                messages.insert(method.key());
            }
    return messages;
}

} // namespace catscan
