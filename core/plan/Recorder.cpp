#include "core/plan/Recorder.h"

#include "core/tensor/Packed.h"

#include <algorithm>

namespace tensorscope::plan {
namespace {

/// A larger result of weights alone, such as a dequantised one, is computed again in each replay.
constexpr std::size_t largestFolded = std::size_t{4} << 20U;
/// Loops can come to any number.
constexpr std::size_t mostSteps = 1U << 18U;

} // namespace

Recorder::Recorder(Backend& backend, std::span<const Tensor> inputs, std::size_t room, bool folds)
    : m_backend(backend), m_room(room), m_folds(folds), m_observes(backend.observe(*this)), m_trace(std::in_place)
{
    for (const auto& input : inputs) {
        // Its buffer must stand for it alone.
        if (m_known.contains(input.buffer().get()) || input.buffer()->isConstant() || &input.backend() != &backend) {
            giveUp();
            return;
        }
        addSlot(input, true);
        m_trace->inputBytes += input.buffer()->byteCount();
    }
    m_trace->inputCount = m_trace->slotCount;
    if (!m_observes)
        giveUp();
}

Recorder::~Recorder()
{
    if (m_observes)
        m_backend.stopObserving();
}

std::optional<Trace> Recorder::finish(std::span<const Tensor> outputs)
{
    std::vector<Operand> operands;
    for (const auto& output : outputs)
        operands.push_back(operandOf(output));
    if (m_trace)
        m_trace->outputs = std::move(operands);
    return std::exchange(m_trace, {});
}

void Recorder::computed(const KernelCall& call, std::span<const Tensor> inputs, const Tensor& result)
{
    if (!m_trace)
        return;
    const bool isInPlace = call.way == KernelCall::Way::InPlace;
    Step step{.work = call,
        .tag = m_tag,
        .isTimed = m_isTimed,
        .varies = isInPlace || std::ranges::any_of(inputs, [&](const Tensor& x) { return varies(x); })};
    if (m_folds && !step.varies && result.byteCount() <= largestFolded)
        return;
    if (isInPlace) {
        // A replay must find what the last one wrote, in memory that belongs to the caller.
        if (result.buffer() != inputs[0].buffer()
            || !m_known.try_emplace(result.buffer().get(), Known{result.buffer()}).second)
            return giveUp();
    }
    for (const auto& input : inputs)
        step.inputs.push_back(operandOf(input));
    if (!m_trace || m_trace->steps.size() == mostSteps)
        return giveUp();
    addSlot(result, step.varies);
    step.result = operandOf(result);
    m_trace->steps.push_back(std::move(step));
}

void Recorder::read(const Tensor& tensor)
{
    if (varies(tensor))
        giveUp();
}

void Recorder::entered(std::int64_t tag, bool isTimed)
{
    m_tag = tag;
    m_isTimed = isTimed;
}

bool Recorder::varies(const Tensor& tensor) const
{
    if (isPacked(tensor))
        return varies(tensor.buffer()->packed()->rows) || varies(tensor.buffer()->packed()->scales);
    const auto found = m_known.find(tensor.buffer().get());
    return found != m_known.end() && found->second.varies;
}

Operand Recorder::operandOf(const Tensor& tensor)
{
    if (!tensor || !m_trace)
        return {};
    // The parts of a packed weight cannot be exchanged.
    if (const auto* packed = tensor.buffer()->packed();
        packed != nullptr && (operandOf(packed->rows).slot != noSlot || operandOf(packed->scales).slot != noSlot))
        giveUp();
    const auto [known, isNew] = m_known.try_emplace(tensor.buffer().get(), Known{tensor.buffer()});
    if (known->second.slot != noSlot)
        return {known->second.slot, tensor.over(nullptr)};
    if (m_trace && isNew && !tensor.buffer()->isConstant())
        m_trace->heldBytes += tensor.buffer()->byteCount();
    if (m_trace && m_trace->heldBytes > m_room)
        giveUp();
    return {noSlot, tensor.detached()};
}

void Recorder::addSlot(const Tensor& tensor, bool varies)
{
    m_known[tensor.buffer().get()] = {tensor.buffer(), m_trace->slotCount++, varies};
}

void Recorder::giveUp()
{
    m_trace.reset();
    m_known.clear();
}

} // namespace tensorscope::plan
