#include "core/debug/TensorCache.h"
#include <utility>

namespace tensorscope {
namespace {

/// In FLOPs. A processor does about this many in the time that it moves a byte.
double effortOf(const LayerRecord& layer)
{
    constexpr double flopsPerByte = 8;
    return 1 + layer.flops + flopsPerByte * layer.bytes;
}

} // namespace

TensorCache::TensorCache(const Program& program, bool keepsAll, bool mayDrop)
    : m_program(program), m_keepsAll(keepsAll), m_mayDrop(keepsAll && mayDrop),
      m_tensors(program.graph().values.size()), m_isPinned(m_tensors.size()), m_isContainer(m_tensors.size())
{
    for (const auto id : program.graph().outputs)
        pin(id);
}

void TensorCache::hold(ValueId value, Tensor tensor)
{
    if (m_order)
        m_order->hold(value, tensor);
    if (tensor)
        m_isContainer[value] = tensor.container() != nullptr;
    m_tensors[value] = std::move(tensor);
}

void TensorCache::release(LayerId id, const RunRecord& record)
{
    if (m_keepsAll && !m_isTight)
        return;
    const auto& layer = m_program.graph().layer(id);
    for (const auto* list : {&layer.inputs, &layer.captures, &layer.outputs}) {
        for (const auto value : *list) {
            if (value == noValue || m_isPinned[value])
                continue;
            if (const auto& consumers = m_program.graph().value(value).consumers;
                !consumers.empty() && consumers.back() != id)
                continue;
            if (m_keepsAll)
                offer(value, record);
            else
                hold(value, {});
        }
    }
}

void TensorCache::offer(ValueId value, const RunRecord& record)
{
    const auto producer = m_program.graph().value(value).producer;
    if (m_isTight && producer != noLayer && !m_isPinned[value])
        m_order->offer(value, effortOf(record.layers[producer]));
}

void TensorCache::startCounting()
{
    if (m_order)
        return;
    m_order.emplace(m_tensors.size());
    for (ValueId id = 0; id < std::ssize(m_tensors); ++id)
        m_order->hold(id, m_tensors[id]);
}

std::size_t TensorCache::bytes()
{
    startCounting();
    return m_order->bytes();
}

void TensorCache::tighten(const RunRecord& record)
{
    if (std::exchange(m_isTight, true))
        return;
    startCounting();
    const auto isPending = [&](LayerId id) { return record.layers[id].state == LayerState::Pending; };
    for (const auto& layer : m_program.graph().layers) {
        for (const auto id : layer.writes()) {
            if (std::ranges::none_of(m_program.graph().value(id).consumers, isPending))
                offer(id, record);
        }
    }
}

bool TensorCache::halve(const RunRecord& record, const DropHandler& beforeDropping)
{
    if (!m_mayDrop)
        return false;
    tighten(record);
    const auto before = bytes();
    m_ceiling = before / 2 + m_reserved;
    shed(record, beforeDropping);
    if (bytes() == before)
        m_ceiling = Program::unlimited;
    return bytes() < before;
}

void TensorCache::shed(const RunRecord& record, const DropHandler& beforeDropping)
{
    // The rest is for the layer that comes next, whose size is not known yet.
    const auto room = std::min(m_program.memoryBudget() / 4 * 3, m_ceiling);
    if (auto& backend = m_program.backend();
        m_mayDrop && backend.liveBytes() + backend.host().liveBytes() + m_reserved > room)
        tighten(record);
    while (m_isTight && bytes() + m_reserved > room) {
        const auto id = m_order->victim();
        if (id == noValue)
            return;
        beforeDropping(id);
        passOnWork(id, record);
        hold(id, {});
    }
}

/// The nearest tensors after it that are kept now take that much longer to get back, so what stays is spaced out.
void TensorCache::passOnWork(ValueId dropped, const RunRecord& record)
{
    constexpr std::size_t furthestSearch = 256;
    std::set<ValueId> seen;
    std::vector<ValueId> heirs;
    for (std::vector<ValueId> gone{dropped}; !gone.empty() && seen.size() < furthestSearch;) {
        const auto& consumers = m_program.graph().value(gone.back()).consumers;
        gone.pop_back();
        for (const auto consumer : consumers) {
            for (const auto output : m_program.graph().layer(consumer).writes()) {
                if (seen.insert(output).second)
                    (isDropped(output, record) ? gone : heirs).push_back(output);
            }
        }
    }
    for (const auto heir : heirs)
        m_order->burden(heir, m_order->workOf(dropped) / static_cast<double>(heirs.size()));
}

} // namespace tensorscope
