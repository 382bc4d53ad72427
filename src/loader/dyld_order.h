// The two orders in which dyld hands images to the runtime. They differ from each other and between dyld generations.
#pragma once

#include "loader/image_graph.h"

#include <map>
#include <mutex>

namespace catscan {

/// The images that the launch, or one dlopen, brings in.
struct Batch {
    std::vector<NodeId> priority;       ///< The array given to map_images. The first attaches last, and wins.
    std::vector<NodeId> initialization; ///< The order of load_images, and so of +load.
};

class DyldOrder {
public:
    DyldOrder(const ImageGraph& graph, const OSRelease& os);

    [[nodiscard]] const std::vector<Batch>& batches() const { return batches_; }
    /// Every image that the runtime sees, in the order loaded, which is the order of a flat lookup.
    [[nodiscard]] const std::vector<NodeId>& loadOrder() const { return loadOrder_; }

    [[nodiscard]] bool isLoaded(NodeId node) const { return places_[node].rank != kNever; }
    [[nodiscard]] std::size_t batchOf(NodeId node) const { return places_[node].batch; }
    /// Whether one image's categories go in front of the other's.
    [[nodiscard]] bool outranks(NodeId node, NodeId other) const {
        return std::pair(places_[other].batch, places_[node].rank) <
               std::pair(places_[node].batch, places_[other].rank);
    }
    /// False where that hangs on the heights of libraries that were not read, or on how Apple built the shared cache.
    [[nodiscard]] bool certainlyOutranks(NodeId node, NodeId other) const;
    /// Whether its categories go behind those of the images on disk, whatever the load order.
    [[nodiscard]] bool attachesFirst(NodeId node) const;
    [[nodiscard]] bool isMeasured(NodeId node) const { return heightOf(node) != kUnmeasured; }
    [[nodiscard]] int heightOf(NodeId node) const { return places_[node].rankedHeight; }

private:
    static constexpr std::uint32_t kNever = ~0U;
    static constexpr int kUnmeasured = INT32_MAX;

    struct Place {
        std::uint32_t batch = 0;
        std::uint32_t rank = kNever;
        std::uint32_t loadIndex = kNever;
        int height = kUnmeasured; ///< Measured again for each batch.
        int rankedHeight = 0;
        std::uint32_t unreadIndex = kNever; ///< Its place in Distances.
        bool linksVisited = false;
        bool active = false; ///< Not held back by delay-init.
        bool queued = false; ///< As the target of an upward link, in this batch.
        bool initialized = false;
    };
    /// For each unread library, the images on the longest way down to it from one image; 0 if there is no way.
    using Distances = std::vector<std::uint16_t>;

    void load(NodeId node);
    void loadDependents(NodeId node);
    void activate(NodeId root);
    void activateSuppliers();
    [[nodiscard]] std::vector<NodeId> breadthFirst(NodeId root) const;
    int measure(NodeId node, std::vector<NodeId>& upward);
    void rank(NodeId root, Batch& batch);
    void initialize(NodeId node, Batch& batch, std::vector<bool>& visited, std::vector<NodeId>& upward);
    const Distances& distancesFrom(NodeId node) const;

    const ImageGraph& graph_;
    OSRelease os_;
    std::vector<Place> places_;
    std::vector<NodeId> mapped_; ///< Delayed images too.
    std::vector<NodeId> loadOrder_;
    std::vector<Batch> batches_;
    std::uint32_t unreadCount_ = 0;
    mutable std::mutex mutex_;
    mutable std::map<NodeId, Distances> distances_;
};

} // namespace catscan
