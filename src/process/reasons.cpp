// Why one entry is searched before another of the same class.
#include "runtime/runtime.h"
#include "support/format.h"

namespace catscan {
namespace {

using Kind = Reason::Kind;

Reason explainWithinImage(const MethodEntry& winner, const MethodEntry& rival) {
    const auto& category = static_cast<const Category&>(*winner.owner);
    const auto& other = static_cast<const Category&>(*rival.owner);
    if (category.inCatlist2 != other.inCatlist2)
        return {Kind::CategoryOrder, "__objc_catlist2 is attached after __objc_catlist"};
    const Category* first = winner.image->categories().data();
    return {Kind::CategoryOrder,
            fmt::format("the winner comes later in the image's category list (entry {}, after {}), "
                        "and the last attached is searched first",
                        &category - first + 1, &other - first + 1)};
}

Reason explainBetweenImages(const Runtime& runtime, NodeId winner, NodeId rival) {
    const DyldOrder& order = runtime.order;
    const auto nameOf = [&](NodeId node) -> const std::string& { return runtime.graph.nodes[node].name; };
    const bool byHeight = runtime.os.loader == Loader::Dyld2;
    if (order.batchOf(winner) != order.batchOf(rival))
        return {Kind::Dlopen, fmt::format("dlopen brings in {} after {} is attached", nameOf(winner), nameOf(rival))};
    if (order.attachesFirst(rival))
        return {Kind::ImagePriority,
                order.attachesFirst(winner)
                    ? "the winner is loaded first, though the shared cache's builder may order them otherwise"
                    : "the system's categories are attached before those of other images"};
    if (winner == 0)
        return {Kind::ImagePriority, "the executable's categories attach after its libraries'"};
    if (byHeight && !order.isMeasured(winner))
        return {Kind::ImagePriority,
                fmt::format("dyld2 puts {} first, because only upward links reach it", nameOf(winner))};
    if (byHeight && order.heightOf(winner) != order.heightOf(rival))
        return {Kind::ImagePriority,
                fmt::format("dyld2 ranks by dependency height, and {} ({}) stands above {} ({})", nameOf(winner),
                            order.heightOf(winner), nameOf(rival), order.heightOf(rival))};
    if (const NodeId linker = runtime.firstLinker(winner); linker == runtime.firstLinker(rival) && linker != winner)
        return {Kind::LinkOrder, fmt::format("{} links {} before {}, and the first linked attaches last",
                                             nameOf(linker), nameOf(winner), nameOf(rival))};
    return {Kind::ImagePriority,
            fmt::format("{} loads {} before {}{}, and the first loaded attaches last", runtime.os.loaderName(),
                        nameOf(winner), nameOf(rival), runtime.os.loader == Loader::Dyld3 ? " (breadth first)" : "")};
}

} // namespace

bool Process::certainlyBeats(const MethodEntry& winner, const MethodEntry& rival) const {
    if (!rival.owner->isCategory() || winner.image == rival.image || runtime_->isPreattached(*rival.owner))
        return true;
    const NodeId winnerNode = runtime_->nodeOf(*winner.image);
    const NodeId rivalNode = runtime_->nodeOf(*rival.image);
    return winnerNode == rivalNode || runtime_->order.certainlyOutranks(winnerNode, rivalNode);
}

Reason Process::explain(const MethodEntry& winner, const MethodEntry& rival) const {
    if (winner.owner == rival.owner)
        return {Kind::LinkerMerge, "the linker merged both into one list, where the first entry wins"};
    if (!rival.owner->isCategory()) {
        if (!rival.method.category.empty())
            return {Kind::LinkerMerge, "the linker merged the loser into the class's own list, which is searched last"};
        return {Kind::CategoryOverClass, "a category's list goes in front of the class's own"};
    }
    if (runtime_->isPreattached(*rival.owner))
        return {winner.image == rival.image ? Kind::CategoryOrder : Kind::ImagePriority,
                runtime_->isPreattached(*winner.owner)
                    ? "both come attached in the shared cache, which stores the winner's list first"
                    : "the loser comes attached in the shared cache, and what is attached at run time goes in front"};
    if (winner.image == rival.image)
        return explainWithinImage(winner, rival);
    const NodeId winnerNode = runtime_->nodeOf(*winner.image);
    const NodeId rivalNode = runtime_->nodeOf(*rival.image);
    if (winnerNode == rivalNode)
        return {Kind::LinkOrder, "the winner's object file is linked later, and the last attached is searched first"};
    Reason reason = explainBetweenImages(*runtime_, winnerNode, rivalNode);
    reason.certain = certainlyBeats(winner, rival);
    if (!reason.certain && !runtime_->graph.nodes[winnerNode].isSystem)
        reason.text +=
            "; uncertain, because dyld2's ranking hangs on the heights of system libraries that were not read";
    return reason;
}

} // namespace catscan
