// The part of BackwardRun that keeps its gradients within the budget.

#include "core/backward/BackwardRun.h"

namespace tensorscope {

void BackwardRun::shed()
{
    // A source's gradient stays whatever happens, and counts as its weight does.
    auto bytes = m_bytesUpTo.back();
    for (const auto& each : m_record.steps.back().contributions) {
        if (!each.gradient)
            continue;
        const bool isAlone = each.sum.buffer() == each.gradient.buffer();
        bytes += each.gradient.byteCount() * ((isAlone ? 1 : 2) - (m_isSource[each.value] ? 1 : 0));
    }
    m_bytesUpTo.push_back(bytes);
    dropPast(m_run.program().memoryBudget() / 3);
}

bool BackwardRun::makeRoom()
{
    const auto dropped = m_dropped;
    m_latest = {noLayer, {}};
    dropPast((m_bytesUpTo.back() - m_bytesUpTo[m_dropped]) / 2);
    return m_run.makeRoom() || m_dropped > dropped;
}

void BackwardRun::dropPast(std::size_t room)
{
    const auto bytes = m_bytesUpTo.back();
    for (; bytes - m_bytesUpTo[m_dropped] > room && m_dropped + 1 < position(); ++m_dropped) {
        if (m_summarised < position())
            summarise();
        auto& step = m_record.steps.edit(m_dropped);
        m_history[m_dropped].clear();
        for (auto& each : step.contributions)
            each.gradient = each.sum = {};
        for (const auto output : m_graph.layer(step.layer).writes()) {
            if (m_isSource[output] || !m_sums[output])
                continue;
            m_hook.showDropped(output, m_sums[output]);
            m_sums.edit(output) = {};
        }
    }
    m_run.leaveRoomFor(std::min(bytes - m_bytesUpTo[m_dropped], room));
}

bool BackwardRun::hasDropped(LayerId layer) const
{
    return m_plan.stepOf[layer] >= 0 && static_cast<std::size_t>(m_plan.stepOf[layer]) < m_dropped;
}

BackwardRun BackwardRun::repeatedUpTo(LayerId layer) const
{
    auto options = m_options;
    options.timings = false;
    BackwardRun pass(m_run, m_objective, options);
    while (std::ssize(pass.m_record.steps) <= m_plan.stepOf[layer])
        pass.step();
    return pass;
}

} // namespace tensorscope
