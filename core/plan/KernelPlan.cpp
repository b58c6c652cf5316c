#include "core/plan/KernelPlan.h"

#include "core/plan/Fusion.h"
#include "core/plan/Repeats.h"
#include "core/plan/Schedule.h"
#include "core/tensor/IntervalScope.h"

#include <algorithm>

namespace tensorscope {
namespace {

/// Tensors never change, so commands cannot run again while anyone holds their results, as callers do the last run's.
constexpr std::size_t mostKeptCommands = 2;

Tensor tensorOf(const plan::Operand& operand, const std::vector<std::shared_ptr<Buffer>>& buffers)
{
    return operand.slot == plan::noSlot ? operand.view : operand.view.over(buffers[operand.slot]);
}

Tensor resultOf(Backend& backend, const KernelCall& call, std::span<const Tensor> inputs, const Tensor& recorded)
{
    auto result = backend.run(call, inputs, recorded.type());
    if (result.strides() != recorded.strides() || result.offset() != recorded.offset())
        fail("a kernel has laid out its result otherwise than when it was recorded");
    return result;
}

Tensor resultOf(Backend& backend, const Chain& chain, std::span<const Tensor> inputs, const Tensor& recorded)
{
    return backend.runChain(chain, inputs, {recorded.dtype(), inputs[0].shape()});
}

Tensor resultOf(Backend& backend, const plan::FusedKernel& fused, std::span<Tensor> inputs, const Tensor& recorded)
{
    const auto [own, later] = std::pair(inputs.first(fused.inputCount), inputs.subspan(fused.inputCount));
    const Epilogue epilogue{fused.chain, later, {recorded.dtype(), later[0].shape()}};
    if (auto result = backend.runWithEpilogue(fused.call, own, fused.made.type(), epilogue))
        return result;
    later[0] = later[0].over(resultOf(backend, fused.call, own, fused.made).buffer());
    return resultOf(backend, fused.chain, later, recorded);
}

} // namespace

KernelPlan::KernelPlan(Backend& backend, plan::Trace trace, std::size_t room)
    : m_backend(backend), m_trace(std::move(trace))
{
    plan::prune(m_trace);
    m_recordedKernels = m_trace.steps.size();
    plan::dropRepeats(m_trace);
    if (backend.fuses())
        plan::fuse(m_trace);
    const bool isDevice = &backend.host() != &backend;
    const bool isTimed = std::ranges::any_of(m_trace.steps, &plan::Step::isTimed);
    m_keptBytes = mostKeptCommands * (m_trace.inputBytes + plan::schedule(m_trace, isDevice && !isTimed));
    m_keepsCommands = isDevice && m_trace.heldBytes + m_keptBytes <= room;
}

std::optional<std::vector<Tensor>> KernelPlan::replay(std::span<const Tensor> inputs, const StopTest& stopsBefore)
{
    std::optional<Buffers> buffers;
    if (auto* kept = idleCommands(inputs); kept == nullptr)
        buffers = runSteps(inputs, stopsBefore);
    else if (kept->commands->run(inputs, [&] { return stopsBefore && stopsBefore(0); }))
        buffers = kept->results;
    if (!buffers)
        return {};
    std::ranges::transform(inputs, buffers->begin(), &Tensor::buffer);
    std::vector<Tensor> outputs;
    for (const auto& output : m_trace.outputs)
        outputs.push_back(tensorOf(output, *buffers));
    return outputs;
}

std::optional<KernelPlan::Buffers> KernelPlan::runSteps(
    std::span<const Tensor> inputs, const StopTest& stopsBefore) const
{
    Buffers buffers(m_trace.slotCount);
    std::ranges::transform(inputs, buffers.begin(), &Tensor::buffer);
    std::int64_t tag = -1;
    std::optional<IntervalScope> interval;
    const std::function<bool()> isCancelled = [&] {
        return stopsBefore && stopsBefore(std::max<std::int64_t>(tag, 0));
    };
    std::vector<Tensor> operands;
    for (const auto& step : m_trace.steps) {
        if (std::exchange(tag, step.tag) != tag || !interval) {
            if (isCancelled())
                return {};
            interval.emplace(m_backend, tag, step.isTimed, isCancelled);
        }
        for (const auto& input : step.inputs)
            operands.push_back(tensorOf(input, buffers));
        const auto run = [&](const auto& work) {
            return resultOf(m_backend, work, std::span(operands), step.result.view);
        };
        buffers[step.result.slot] = std::visit(run, step.work).buffer();
        operands.clear();
        for (const auto slot : step.releases)
            buffers[slot].reset();
    }
    return buffers;
}

KernelPlan::Kept* KernelPlan::idleCommands(std::span<const Tensor> inputs)
{
    const auto idle = std::ranges::find_if(m_kept, [](const Kept& kept) {
        return std::ranges::all_of(kept.results, [](const auto& buffer) { return buffer.use_count() <= 1; });
    });
    if (idle != m_kept.end())
        return &*idle;
    if (!m_keepsCommands || m_kept.size() == mostKeptCommands)
        return nullptr;
    Kept kept;
    kept.commands = m_backend.keep(inputs, [&](std::span<const Tensor> own) {
        kept.results.clear();
        kept.results = runSteps(own, {}).value();
    });
    m_keepsCommands = kept.commands != nullptr;
    if (!m_keepsCommands)
        return nullptr;
    std::fill_n(kept.results.begin(), inputs.size(), nullptr);
    return &m_kept.emplace_back(std::move(kept));
}

} // namespace tensorscope
