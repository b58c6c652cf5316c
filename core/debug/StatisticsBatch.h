#pragma once

#include "core/debug/RunRecord.h"

namespace tensorscope {

/// Tensors that wait for their statistics, as a device does many in the time of one.
class StatisticsBatch {
public:
    /// `isKept` says whether it would stay in memory anyway.
    void add(ValueId value, const Tensor& tensor, bool isKept)
    {
        m_waiting.emplace_back(value, tensor);
        m_bytes += isKept ? 0 : tensor.byteCount();
    }
    /// The CPU summarises a tensor while it is still in the cache.
    bool isDue(Backend& backend) const { return &backend == &backend.host() || m_bytes > mostBytes; }
    /// Waits for the device, and notes the statistics of those values that the record still has.
    void flush(Backend& backend, RunRecord& record);

private:
    static constexpr std::size_t mostBytes = std::size_t{256} << 20U;

    std::vector<std::pair<ValueId, Tensor>> m_waiting;
    std::size_t m_bytes = 0;
};

} // namespace tensorscope
