#include "core/autodiff/Walker.h"

#include "core/autodiff/Rules.h"
#include "core/tensor/Backend.h"
#include "core/tensor/Operations.h"

namespace tensorscope {
namespace {

std::vector<Tensor> outputsOf(std::span<const Seed> seeds)
{
    std::vector<Tensor> outputs;
    for (const auto& seed : seeds) {
        expectFloating(seed.output.dtype());
        outputs.push_back(seed.output);
    }
    return outputs;
}

bool isUpload(const Node& node)
{
    return std::holds_alternative<primitive::Transfer>(*node.primitive)
        && &node.inputs.front().backend() == &node.value.backend().host();
}

} // namespace

Gradients::Gradients(std::shared_ptr<const Tape> tape, std::vector<Tensor> sums)
    : m_tape(std::move(tape)), m_sums(std::move(sums))
{
}

bool Gradients::reach(const Tensor& x) const
{
    const auto position = m_tape->positionOf(x);
    return position != Tape::absent && m_sums[position];
}

Tensor Gradients::wrt(const Tensor& x) const
{
    expectFloating(x.dtype());
    if (!x.node())
        fail("this tensor has no gradient, as neither it nor any that it was made of requires one");
    return reach(x) ? m_sums[m_tape->positionOf(x)] : fullLike(x, 0);
}

Walker::Walker(std::span<const Seed> seeds, const WalkOptions& options)
    : m_tape(std::make_shared<Tape>(outputsOf(seeds), options.wanted)), m_differentiable(options.differentiable),
      m_staysOnDevice(options.staysOnDevice), m_sums(m_tape->size()), m_arrived(m_tape->size())
{
    for (const auto& [output, gradient] : seeds) {
        if (const auto position = m_tape->positionOf(output); position != Tape::absent) {
            const auto given = m_differentiable ? gradient : gradient.detached();
            add(position, broadcastTo(cast(given, output.dtype()), output.shape()));
        }
    }
    skipLeaves();
}

void Walker::add(std::size_t position, const Tensor& gradient)
{
    auto& sum = m_sums[position];
    sum = sum ? sum + gradient : gradient;
}

void Walker::skipLeaves()
{
    while (!finished() && !(*m_tape)[m_next]->primitive)
        ++m_next;
}

Step Walker::step()
{
    const auto& node = (*m_tape)[m_next];
    Step step{node, m_sums[m_next]};
    Undo undo{m_next};
    const Contributions contributions(node, step.upstream, m_differentiable);
    for (std::size_t slot = 0; slot < node->inputs.size(); ++slot) {
        const auto parent = m_tape->positionOf(node->inputs[slot]);
        if (auto stop = stopReason(*node, slot); !stop.empty()) {
            step.contributions.push_back({.slot = slot, .stop = std::move(stop)});
        } else if (parent != Tape::absent) {
            const auto gradient = m_staysOnDevice && isUpload(*node) ? step.upstream : contributions.to(slot);
            undo.sums.emplace_back(parent, m_sums[parent]);
            add(parent, gradient);
            step.contributions.push_back({slot, gradient, m_sums[parent], m_tape->uses(parent) - ++m_arrived[parent]});
        }
    }
    m_history.push_back(std::move(undo));
    ++m_next;
    skipLeaves();
    return step;
}

void Walker::stepBack()
{
    if (m_history.empty())
        return;
    auto& [position, sums] = m_history.back();
    for (; !sums.empty(); sums.pop_back()) {
        m_sums[sums.back().first] = sums.back().second;
        --m_arrived[sums.back().first];
    }
    m_next = position;
    m_history.pop_back();
}

Gradients Walker::finish()
{
    while (!finished())
        step();
    return gradients();
}

Gradients backward(const Tensor& output, const WalkOptions& options)
{
    const Seed seed{output, fullLike(output, 1)};
    return Walker({&seed, 1}, options).finish();
}

} // namespace tensorscope
