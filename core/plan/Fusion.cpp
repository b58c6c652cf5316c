#include "core/plan/Fusion.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace tensorscope::plan {
namespace {

using LinkOp = decltype(Chain::Link::op);

/// Nothing unless a chain can hold the step.
std::optional<LinkOp> linkOpOf(const Step& step)
{
    const auto* call = std::get_if<KernelCall>(&step.work);
    if (call == nullptr || step.result.view.size() > INT32_MAX)
        return {};
    const auto* unary = std::get_if<primitive::Unary>(&call->kernel);
    const auto* binary = std::get_if<primitive::Binary>(&call->kernel);
    const auto* ternary = std::get_if<primitive::Ternary>(&call->kernel);
    const auto isPacked = [](const Operand& x) { return x.view && x.view.buffer()->packed() != nullptr; };
    if ((unary == nullptr && binary == nullptr && ternary == nullptr)
        || step.inputs.back().view.dtype() != DType::Float32 || std::ranges::any_of(step.inputs, isPacked))
        return {};
    return unary != nullptr ? LinkOp(unary->op) : binary != nullptr ? LinkOp(binary->op) : LinkOp(ternary->op);
}

/// A backend may choose its loop by their values.
bool takesSettings(const LinkOp& op)
{
    return op == LinkOp(BinaryOp::Power) || op == LinkOp(TernaryOp::Clamp);
}

/// Whether a view steps through memory by these strides.
bool walks(const Tensor& view, const Strides& strides)
{
    for (std::size_t axis = 0; axis < view.rank(); ++axis) {
        if (view.shape()[axis] > 1 && view.strides()[axis] != strides[axis])
            return false;
    }
    return true;
}

bool isSame(const Operand& a, const Operand& b)
{
    return a.slot == b.slot && a.view.buffer() == b.view.buffer() && a.view.dtype() == b.view.dtype()
        && a.view.offset() == b.view.offset() && walks(a.view, b.view.strides());
}

class Fuser {
public:
    explicit Fuser(Trace& trace)
        : m_steps(trace.steps), m_makers(trace.slotCount, none), m_readers(trace.slotCount), m_isFused(m_steps.size())
    {
        for (std::size_t index = 0; index < m_steps.size(); ++index) {
            m_makers[m_steps[index].result.slot] = index;
            noteReads(m_steps[index].inputs, index);
        }
        noteReads(trace.outputs, none);
    }

    void fuse()
    {
        for (auto index = m_steps.size(); index-- > 0;) {
            if (!m_isFused[index] && linkOpOf(m_steps[index]))
                growChainTo(index);
        }
        std::vector<Step> left;
        for (std::size_t index = 0; index < m_steps.size(); ++index) {
            if (!m_isFused[index])
                left.push_back(std::move(m_steps[index]));
        }
        m_steps = std::move(left);
    }

private:
    static constexpr std::size_t none = SIZE_MAX;
    /// The steps of a chain, each with its inputs as they lie under the last one's result.
    using Members = std::map<std::size_t, std::vector<Operand>>;

    void noteReads(const std::vector<Operand>& operands, std::size_t reader)
    {
        for (const auto& operand : operands) {
            if (operand.slot != noSlot)
                m_readers[operand.slot].push_back(reader);
        }
    }

    std::size_t makerOf(const Operand& operand) const { return operand.slot == noSlot ? none : m_makers[operand.slot]; }

    /// The latest step is tried first, so that all its readers have had their turn.
    void growChainTo(std::size_t last)
    {
        Members members{{last, m_steps[last].inputs}};
        std::set<std::size_t> candidates;
        const auto offer = [&](std::size_t member) {
            std::ranges::transform(members[member], std::inserter(candidates, candidates.end()),
                [&](const Operand& input) { return makerOf(input); });
            candidates.erase(none);
        };
        for (offer(last); !candidates.empty() && members.size() < Chain::mostLinks;) {
            const auto index = candidates.extract(std::prev(candidates.end())).value();
            auto inputs = inputsUnder(m_steps[last], m_steps[index], members);
            if (!inputs)
                continue;
            members[index] = std::move(*inputs);
            if (inputsOf(members).size() > Chain::mostInputs)
                members.erase(index);
            else
                offer(index);
        }
        if (members.size() > 1)
            join(members);
    }

    /// Nothing unless the step's result is read by the members alone, and each of its elements just where it is made.
    std::optional<std::vector<Operand>> inputsUnder(const Step& last, const Step& step, const Members& members) const
    {
        const auto& [made, result] = std::tie(step.result.view, last.result.view);
        if (!linkOpOf(step) || made.size() != result.size() || (step.isTimed && step.tag != last.tag))
            return {};
        const bool isAlike = made.shape() == result.shape();
        for (const auto reader : m_readers[step.result.slot]) {
            if (!members.contains(reader))
                return {};
            for (std::size_t position = 0; const auto& [slot, view] : members.at(reader)) {
                const bool isSetting = position++ > 0 && takesSettings(*linkOpOf(m_steps[reader]));
                if (slot == step.result.slot
                    && (isSetting || view.dtype() != made.dtype() || view.offset() != made.offset()
                        || !walks(view, (isAlike ? made : result).strides())))
                    return {};
            }
        }
        auto inputs = step.inputs;
        // Past a reshape, an input is known only if it lies as the result does, or is one number.
        for (auto& [slot, view] : isAlike ? std::span<Operand>() : std::span(inputs)) {
            const bool isUniform = walks(view, Strides(view.rank()));
            if (!isUniform && !walks(view, made.strides()))
                return {};
            view = {view.buffer(), {view.dtype(), result.shape()},
                isUniform ? Strides(result.rank()) : result.strides(), view.offset()};
        }
        return inputs;
    }

    std::vector<Operand> inputsOf(const Members& members) const
    {
        std::vector<Operand> distinct;
        for (const auto& input : members | std::views::values | std::views::join) {
            if (!members.contains(makerOf(input))
                && std::ranges::none_of(distinct, [&](const Operand& other) { return isSame(input, other); }))
                distinct.push_back(input);
        }
        return distinct;
    }

    void join(const Members& members)
    {
        const auto last = members.rbegin()->first;
        auto inputs = inputsOf(members);
        const auto placeOf = [&](const Operand& operand) {
            const auto member = members.find(makerOf(operand));
            return static_cast<std::uint8_t>(member != members.end()
                    ? std::distance(members.begin(), member) + std::ptrdiff_t{Chain::mostInputs}
                    : std::ranges::find_if(inputs, [&](const Operand& x) { return isSame(operand, x); })
                        - inputs.begin());
        };
        Chain chain{.strides = m_steps[last].result.view.strides()};
        for (const auto& [index, operands] : members) {
            auto& link = chain.links.emplace_back(Chain::Link{*linkOpOf(m_steps[index])});
            std::ranges::transform(operands, link.operands.begin(), placeOf);
            m_isFused[index] = index != last;
        }
        m_steps[last].work = std::move(chain);
        m_steps[last].inputs = std::move(inputs);
    }

    std::vector<Step>& m_steps;
    std::vector<std::size_t> m_makers; ///< by slot
    std::vector<std::vector<std::size_t>> m_readers; ///< by slot; `none` reads the outputs
    std::vector<bool> m_isFused;
};

} // namespace

void fuse(Trace& trace)
{
    Fuser(trace).fuse();
}

} // namespace tensorscope::plan
