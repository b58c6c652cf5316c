#pragma once

#include "gpu/device/GeometryCache.h"

#include <map>

namespace tensorscope::gpu {

/// Thrown for work that cannot be part of KeptBatches.
struct NotKeepable : std::exception {};

/// Dispatches that are recorded once and submitted again and again, with all the memory that they use. One thread
/// fills it. The queue holds it while it runs.
class KeptBatches : public std::enable_shared_from_this<KeptBatches> {
public:
    KeptBatches(const Device& device, Queue& queue, VkDescriptorSetLayout layout)
        : m_queue(queue), m_geometry(device, queue, layout)
    {
    }

    /// Memory for a result. Once that is let go of, it serves later ones, and never anyone else.
    std::shared_ptr<const Allocation> allocate(VkDeviceSize size);
    /// Keeps memory that a dispatch uses.
    void hold(const std::shared_ptr<const Allocation>& memory);
    GeometryCache& geometry() { return m_geometry; }
    Timeline& timeline() { return m_timeline; }
    /// The batch that the next dispatch goes into, which fills this share of one.
    Batch& batchFor(double share);
    void close();

    /// False if it was cancelled between two batches.
    bool submit(const std::function<bool()>& isCancelled);

private:
    using Free = std::multimap<VkDeviceSize, std::shared_ptr<const Allocation>>;

    Queue& m_queue;
    GeometryCache m_geometry;
    Timeline m_timeline;
    std::vector<std::unique_ptr<Batch>> m_batches;
    std::map<const Allocation*, std::shared_ptr<const Allocation>> m_held;
    std::shared_ptr<Free> m_free = std::make_shared<Free>(); ///< by size; null once it is closed
};

} // namespace tensorscope::gpu
