#include "core/plan/Fusion.h"

#include "core/plan/Walk.h"

#include <algorithm>

namespace tensorscope::plan {
namespace {

using LinkOp = decltype(Chain::Link::op);

template <typename... Kinds>
bool isOneOf(const Kernel& kernel)
{
    return (std::holds_alternative<Kinds>(kernel) || ...);
}

/// Nothing unless a chain can hold the step.
std::optional<LinkOp> linkOpOf(const Step& step)
{
    using namespace primitive;
    const auto& kernel = std::get<KernelCall>(step.work).kernel;
    const auto isPacked = [](const Operand& x) { return x.view && x.view.buffer()->packed() != nullptr; };
    if (!isOneOf<Copy, Unary, Binary, Ternary>(kernel) || step.inputs.back().view.dtype() != DType::Float32
        || step.result.view.size() > INT32_MAX || std::ranges::any_of(step.inputs, isPacked))
        return {};
    if (isOneOf<Copy>(kernel))
        return step.result.view.dtype() == DType::Float32 ? std::optional(LinkOp()) : std::nullopt;
    const auto* unary = std::get_if<Unary>(&kernel);
    const auto* binary = std::get_if<Binary>(&kernel);
    return unary != nullptr ? LinkOp(unary->op)
        : binary != nullptr ? LinkOp(binary->op)
                            : LinkOp(std::get<Ternary>(kernel).op);
}

bool takesEpilogue(const Step& step)
{
    using namespace primitive;
    const auto& [kernel, way] = std::get<KernelCall>(step.work);
    return isOneOf<MatMul, Conv, ConvTranspose, ConvWeightGradient, Reduce, Softmax, Normalize, Concat>(kernel)
        && way != KernelCall::Way::InPlace && step.result.view.dtype() == DType::Float32;
}

/// A backend may choose its loop by their values.
bool takesSettings(const LinkOp& op)
{
    return op == LinkOp(BinaryOp::Power) || op == LinkOp(TernaryOp::Clamp);
}

/// For views of one walk.
bool isSame(const Operand& a, const Operand& b)
{
    return a.slot == b.slot && a.view.buffer() == b.view.buffer() && a.view.dtype() == b.view.dtype()
        && a.view.offset() == b.view.offset() && a.view.strides() == b.view.strides();
}

/// Steps on their way to being one.
struct Group {
    std::vector<std::size_t> members; ///< the last comes first
    Walk walk; ///< the last one's result, and then each member's inputs
};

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
                fuseUpTo(index);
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

    void noteReads(const std::vector<Operand>& operands, std::size_t reader)
    {
        for (const auto& operand : operands) {
            if (operand.slot != noSlot)
                m_readers[operand.slot].push_back(reader);
        }
    }

    std::size_t makerOf(const Operand& operand) const { return operand.slot == noSlot ? none : m_makers[operand.slot]; }

    static std::optional<Walk> walkOf(const Step& step)
    {
        Walk walk{step.result};
        walk.insert(walk.end(), step.inputs.begin(), step.inputs.end());
        return inMemoryOrderOf(walk, 0);
    }

    /// The latest step is tried first, so that all its readers have had their turn.
    void fuseUpTo(std::size_t last)
    {
        auto walk = walkOf(m_steps[last]);
        if (!walk || walk->front().view.rank() > Chain::mostAxes)
            return;
        Group group{{last}, std::move(*walk)};
        for (auto index = latestMakerBefore(last, group); index != none; index = latestMakerBefore(index, group)) {
            if (auto grown = linkOpOf(m_steps[index]) ? joined(group, index) : std::nullopt)
                group = std::move(*grown);
        }
        for (auto index = latestMakerBefore(last, group); index != none; index = latestMakerBefore(index, group)) {
            if (auto after = takesEpilogue(m_steps[index]) ? walkAfter(index, group) : std::nullopt)
                return replace({group.members, std::move(*after)}, index);
        }
        if (group.members.size() > 1)
            replace({group.members, *inMemoryOrderOf(group.walk, 0)}, none);
    }

    std::size_t latestMakerBefore(std::size_t end, const Group& group) const
    {
        auto latest = none;
        for (const auto& input : inputsOf(group)) {
            if (const auto maker = makerOf(input); maker < end && (latest == none || maker > latest))
                latest = maker;
        }
        return latest;
    }

    /// The group's walk in the order of a step's result. Nothing unless the members alone read that, all alike, and
    /// each of its elements once.
    std::optional<Walk> walkAfter(std::size_t index, const Group& group) const
    {
        const auto& step = m_steps[index];
        const auto& made = step.result;
        const auto isMember = [&](std::size_t reader) { return std::ranges::count(group.members, reader) > 0; };
        if ((step.isTimed && step.tag != m_steps[group.members.front()].tag)
            || !std::ranges::all_of(m_readers[made.slot], isMember))
            return {};
        const auto first = std::ranges::find(group.walk, made.slot, &Operand::slot);
        if (first->view.size() != made.view.size() || first->view.dtype() != made.view.dtype()
            || first->view.offset() != 0 || made.view.offset() != 0)
            return {};
        for (auto input = group.walk.begin() + 1; const auto member : group.members) {
            for (std::size_t position = 0; position < m_steps[member].inputs.size(); ++position, ++input) {
                const bool isSetting = position > 0 && takesSettings(*linkOpOf(m_steps[member]));
                if (input->slot == made.slot && (isSetting || !isSame(*input, *first)))
                    return {};
            }
        }
        return inMemoryOrderOf(group.walk, first - group.walk.begin());
    }

    std::optional<Group> joined(const Group& group, std::size_t index) const
    {
        const auto after = group.members.size() < Chain::mostLinks ? walkAfter(index, group) : std::nullopt;
        const auto own = after ? walkOf(m_steps[index]) : std::nullopt;
        auto both = own ? inStep(*after, *own) : std::nullopt;
        if (!both || both->front().view.rank() > Chain::mostAxes)
            return {};
        both->erase(both->begin() + std::ssize(*after));
        Group grown{group.members, std::move(*both)};
        grown.members.push_back(index);
        return inputsOf(grown).size() <= Chain::mostInputs ? std::optional(grown) : std::nullopt;
    }

    std::vector<Operand> inputsOf(const Group& group) const
    {
        std::vector<Operand> distinct;
        for (const auto& input : std::span(group.walk).subspan(1)) {
            if (std::ranges::count(group.members, makerOf(input)) == 0
                && std::ranges::none_of(distinct, [&](const Operand& other) { return isSame(input, other); }))
                distinct.push_back(input);
        }
        return distinct;
    }

    Chain chainOf(const Group& group, const std::vector<Operand>& inputs) const
    {
        const auto placeOf = [&](const Operand& operand) {
            const auto member = std::find(group.members.rbegin(), group.members.rend(), makerOf(operand));
            const auto input = std::ranges::find_if(inputs, [&](const Operand& x) { return isSame(operand, x); });
            return static_cast<std::uint8_t>(member != group.members.rend()
                    ? member - group.members.rbegin() + std::ptrdiff_t{Chain::mostInputs}
                    : input - inputs.begin());
        };
        Chain chain{.strides = group.walk.front().view.strides()};
        for (auto operands = group.walk.begin() + 1; const auto member : group.members) {
            Chain::Link link{*linkOpOf(m_steps[member])};
            const auto end = operands + std::ssize(m_steps[member].inputs);
            std::transform(std::exchange(operands, end), end, link.operands.begin(), placeOf);
            chain.links.insert(chain.links.begin(), link);
        }
        return chain;
    }

    /// Puts a chain in the last member's place, as the epilogue of a kernel if one is given.
    void replace(const Group& group, std::size_t kernel)
    {
        auto inputs = inputsOf(group);
        std::ranges::stable_partition(inputs, [&](const Operand& x) { return makerOf(x) == kernel; });
        auto chain = chainOf(group, inputs);
        for (const auto member : std::span(group.members).subspan(1))
            m_isFused[member] = true;
        auto& last = m_steps[group.members.front()];
        if (kernel == none) {
            last.work = std::move(chain);
        } else {
            const auto& head = m_steps[kernel];
            last.work =
                FusedKernel{std::get<KernelCall>(head.work), head.inputs.size(), head.result.view, std::move(chain)};
            inputs.front().slot = noSlot;
            inputs.insert(inputs.begin(), head.inputs.begin(), head.inputs.end());
            m_isFused[kernel] = true;
        }
        last.inputs = std::move(inputs);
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
