#include "loader/dyld_order.h"

#include "system/os_table.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

namespace catscan {

DyldOrder::DyldOrder(const ImageGraph& graph, const OSRelease& os)
    : graph_(graph), os_(os), places_(graph.nodes.size()) {
    for (NodeId node = 0; node < places_.size(); ++node)
        if (!graph.nodes[node].isRead)
            places_[node].unreadIndex = unreadCount_++;
    for (const NodeId root : graph.roots) {
        load(root);
        loadDependents(root);
        activate(root);
        activateSuppliers();

        Batch batch;
        rank(root, batch);

        // Upward links are not followed. What they lead to is initialized after the root.
        for (Place& place : places_)
            place.queued = false;
        std::vector<bool> visited(places_.size());
        std::vector<NodeId> upward{root};
        for (std::size_t next = 0; next < upward.size(); ++next) {
            if (os_.loader == Loader::Dyld3) {
                const auto rest = upward.begin() + static_cast<std::ptrdiff_t>(next);
                std::iter_swap(rest, std::min_element(rest, upward.end(), [&](NodeId a, NodeId b) {
                                   return places_[a].rank < places_[b].rank;
                               }));
            }
            initialize(upward[next], batch, visited, upward);
        }
        batches_.push_back(std::move(batch));
    }
}

void DyldOrder::load(NodeId node) {
    if (places_[node].loadIndex == kNever && !graph_.nodes[node].isMissing) {
        places_[node].loadIndex = static_cast<std::uint32_t>(mapped_.size());
        mapped_.push_back(node);
    }
}

/// All of an image's libraries are loaded before any of theirs, but the walk then goes depth first.
void DyldOrder::loadDependents(NodeId node) {
    if (std::exchange(places_[node].linksVisited, true))
        return;
    for (const ImageGraph::Link& link : graph_.nodes[node].links)
        load(link.target);
    for (const ImageGraph::Link& link : graph_.nodes[node].links)
        loadDependents(link.target);
}

void DyldOrder::activate(NodeId root) {
    if (std::exchange(places_[root].active, true))
        return;
    for (const ImageGraph::Link& link : graph_.nodes[root].links)
        if (!link.delayInit || !os_.honoursDelayInit)
            activate(link.target);
}

/// dyld does not delay an image that interposes, or that a flat or weak-definition lookup lands in.
void DyldOrder::activateSuppliers() {
    const auto isDelayed = [&](NodeId node) { return !places_[node].active && graph_.nodes[node].isRead; };
    const auto imageOf = [&](NodeId node) {
        return graph_.nodes[node].images.size() == 1 ? graph_.nodes[node].images[0].get() : nullptr;
    };
    if (std::ranges::none_of(mapped_, isDelayed))
        return;
    std::set<std::string_view> searched;
    for (const NodeId node : mapped_)
        if (const Image* image = imageOf(node)) {
            if (image->info().interposes)
                activate(node);
            if (places_[node].active && !image->info().isSystem)
                for (const std::string_view symbol : image->details()->searchedImports())
                    searched.insert(symbol);
        }
    for (const std::string_view symbol : searched) {
        const auto supplier = std::ranges::find_if(
            mapped_, [&](NodeId node) { return imageOf(node) != nullptr && imageOf(node)->findExport(symbol); });
        if (supplier != mapped_.end())
            activate(*supplier);
    }
}

std::vector<NodeId> DyldOrder::breadthFirst(NodeId root) const {
    std::vector<NodeId> order{root};
    std::vector<bool> seen(places_.size());
    seen[root] = true;
    for (std::size_t next = 0; next < order.size(); ++next)
        for (const ImageGraph::Link& link : graph_.nodes[order[next]].links)
            if (!seen[link.target] && !graph_.nodes[link.target].isMissing) {
                seen[link.target] = true;
                order.push_back(link.target);
            }
    return order;
}

/// dyld2's recursiveUpdateDepth, upside down. A library that was not read counts as having no links.
int DyldOrder::measure(NodeId node, std::vector<NodeId>& upward) {
    if (places_[node].height != kUnmeasured)
        return places_[node].height;
    places_[node].height = -1; // What a cycle back to it sees.
    int highest = -1;
    for (const ImageGraph::Link& link : graph_.nodes[node].links) {
        if (link.upward)
            upward.push_back(link.target);
        else if (!graph_.nodes[link.target].isMissing)
            highest = std::max(highest, measure(link.target, upward));
    }
    return places_[node].height = highest + 1;
}

void DyldOrder::rank(NodeId root, Batch& batch) {
    for (const NodeId node : os_.loader == Loader::Dyld3 ? breadthFirst(root) : mapped_)
        if (places_[node].active && !isLoaded(node))
            batch.priority.push_back(node);
    loadOrder_.insert(loadOrder_.end(), batch.priority.begin(), batch.priority.end());

    if (os_.loader == Loader::Dyld2) {
        for (Place& place : places_)
            place.height = kUnmeasured;
        std::vector<NodeId> upward{root};
        for (std::size_t next = 0; next < upward.size() && (next == 0 || os_.measuresUpwardLinks); ++next)
            measure(upward[next], upward);
        std::ranges::stable_sort(batch.priority, std::greater(), [&](NodeId node) { return places_[node].height; });
    }
    if (os_.attachesSystemFirst)
        std::ranges::stable_partition(batch.priority, [&](NodeId node) { return !attachesFirst(node); });
    for (std::uint32_t index = 0; index < batch.priority.size(); ++index) {
        Place& place = places_[batch.priority[index]];
        place.rank = index;
        place.batch = static_cast<std::uint32_t>(batches_.size());
        place.rankedHeight = place.height;
    }
}

/// Dependencies first. The walk passes through a delayed image without initializing it.
void DyldOrder::initialize(NodeId node, Batch& batch, std::vector<bool>& visited, std::vector<NodeId>& upward) {
    if (visited[node] || places_[node].initialized)
        return;
    visited[node] = true;
    for (const ImageGraph::Link& link : graph_.nodes[node].links) {
        if (!link.upward)
            initialize(link.target, batch, visited, upward);
        else if (!visited[link.target] && !std::exchange(places_[link.target].queued, true))
            upward.push_back(link.target);
    }
    if (isLoaded(node)) {
        places_[node].initialized = true;
        batch.initialization.push_back(node);
    }
}

const DyldOrder::Distances& DyldOrder::distancesFrom(NodeId node) const {
    const auto [place, isNew] = distances_.try_emplace(node); // Empty for a cycle back to it.
    if (!isNew)
        return place->second;
    Distances found(unreadCount_);
    const auto reach = [&](std::size_t unread, unsigned distance) {
        found[unread] = std::max(found[unread], static_cast<std::uint16_t>(distance == 0 ? 0 : distance + 1));
    };
    for (const ImageGraph::Link& link : graph_.nodes[node].links) {
        if (link.upward || graph_.nodes[link.target].isMissing)
            continue;
        if (!graph_.nodes[link.target].isRead) {
            reach(places_[link.target].unreadIndex, 1);
            continue;
        }
        const Distances& below = distancesFrom(link.target);
        for (std::size_t unread = 0; unread < below.size(); ++unread)
            reach(unread, below[unread]);
    }
    return place->second = std::move(found);
}

bool DyldOrder::attachesFirst(NodeId node) const {
    const ImageGraph::Node& library = graph_.nodes[node];
    if (!os_.attachesSystemFirst || !library.isSystem)
        return false;
    if (library.images.empty() || os_.loader != Loader::Dyld4)
        return true;
    // An image that the cache's builder passed over attaches at run time, like any other.
    const ImageInfo& info = library.images.front()->info();
    const bool builderPreattaches = info.sharedCache && oldestRelease(*info.sharedCache).attachesSystemFirst;
    return !builderPreattaches || !info.hasObjC || info.hasPreattachedCategories;
}

bool DyldOrder::certainlyOutranks(NodeId node, NodeId other) const {
    if (!outranks(node, other))
        return false;
    if (batchOf(node) != batchOf(other))
        return true;
    if (attachesFirst(other))
        return !attachesFirst(node);
    if (os_.loader != Loader::Dyld2 || !isMeasured(node))
        return true;

    // It must stay ahead whatever the height of each unread library that the other stands on.
    const std::scoped_lock lock(mutex_);
    const Distances& own = distancesFrom(node);
    const int margin = places_[node].loadIndex < places_[other].loadIndex ? 0 : 1;
    return std::ranges::equal(own, distancesFrom(other),
                              [&](int distance, int rival) { return rival == 0 || distance >= rival + margin; });
}

} // namespace catscan
