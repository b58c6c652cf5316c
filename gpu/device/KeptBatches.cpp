#include "gpu/device/KeptBatches.h"

namespace tensorscope::gpu {

std::shared_ptr<const Allocation> KeptBatches::allocate(VkDeviceSize size)
{
    std::shared_ptr<const Allocation> memory;
    if (const auto fitting = m_free->lower_bound(size); fitting != m_free->end() && fitting->first <= 2 * size) {
        std::tie(size, memory) = *fitting;
        m_free->erase(fitting);
    } else {
        memory = std::make_shared<Allocation>(m_queue.allocate(MemoryPool::Use::Results, size));
        hold(memory);
    }
    return {memory.get(), [memory, size, list = std::weak_ptr(m_free)](const Allocation*) {
                if (const auto free = list.lock())
                    free->emplace(size, memory);
            }};
}

void KeptBatches::hold(const std::shared_ptr<const Allocation>& memory)
{
    m_held.try_emplace(memory.get(), memory);
}

Batch& KeptBatches::batchFor(double share)
{
    if (m_batches.empty() || m_batches.back()->dispatchCount() == Batch::mostDispatches
        || m_batches.back()->load() + share > 1)
        m_batches.push_back(m_queue.batchToKeep());
    return *m_batches.back();
}

void KeptBatches::close()
{
    m_free.reset();
    for (const auto& batch : m_batches)
        batch->close();
}

bool KeptBatches::submit(const std::function<bool()>& isCancelled)
{
    const auto firstInterval = m_queue.timeline().append(m_timeline);
    for (const auto& batch : m_batches) {
        if (isCancelled())
            return false;
        m_queue.submit({shared_from_this(), batch.get()}, firstInterval);
    }
    return true;
}

} // namespace tensorscope::gpu
