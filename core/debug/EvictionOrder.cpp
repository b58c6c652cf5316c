#include "core/debug/EvictionOrder.h"

namespace tensorscope {

void EvictionOrder::withdraw(ValueId value)
{
    const auto& entry = m_entries[value];
    if (m_recent.erase({entry.rank, value}) > 0)
        m_recentBytes -= entry.buffer->byteCount();
    m_settled.erase({entry.rank, value});
}

void EvictionOrder::settle(ValueId value)
{
    withdraw(value);
    auto& entry = m_entries[value];
    entry.rank = entry.work / static_cast<double>(entry.buffer->byteCount());
    m_settled.emplace(entry.rank, value);
}

void EvictionOrder::hold(ValueId value, const Tensor& tensor)
{
    withdraw(value);
    auto& entry = m_entries[value];
    if (entry.buffer != nullptr && --m_views[entry.buffer] == 0) {
        m_views.erase(entry.buffer);
        m_bytes -= entry.buffer->byteCount();
    }
    const bool counts = tensor && !tensor.buffer()->isConstant() && tensor.buffer()->byteCount() > 0;
    entry = {counts ? tensor.buffer().get() : nullptr};
    if (counts && m_views[entry.buffer]++ == 0)
        m_bytes += entry.buffer->byteCount();
}

void EvictionOrder::offer(ValueId value, double work)
{
    auto& entry = m_entries[value];
    if (entry.buffer == nullptr)
        return;
    withdraw(value);
    entry.work = std::max(entry.work, work);
    entry.rank = ++m_clock;
    m_recent.emplace(entry.rank, value);
    m_recentBytes += entry.buffer->byteCount();
}

void EvictionOrder::burden(ValueId value, double work)
{
    m_entries[value].work += work;
    if (m_settled.contains({m_entries[value].rank, value}))
        settle(value);
}

ValueId EvictionOrder::victim()
{
    while (!m_recent.empty() && (m_recentBytes > m_bytes / 2 || m_settled.empty()))
        settle(m_recent.begin()->second);
    return m_settled.empty() ? noValue : m_settled.begin()->second;
}

} // namespace tensorscope
