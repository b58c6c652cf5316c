#include "core/cpu/onednn/Plans.h"

#include "core/cpu/Packings.h"
#include "core/cpu/Parallel.h"

namespace tensorscope::cpu {
namespace {

constexpr std::size_t mostPlans = 4096;

Operand operandOfDenseWeight(const Tensor& weight, std::int64_t groups)
{
    auto strides = denseStrides(weight.shape(), orderOf(weight));
    if (groups > 1)
        strides.insert(strides.begin(), strides[0] * (weight.size(0) / groups));
    return {{groupedShape(weight.shape(), groups), dnnl::memory::data_type::f32, strides}, bytesOf(weight)};
}

std::optional<Plan> compile(const Plans::Describe& describe)
{
    // A primitive that is lent its scratch memory can run on several threads at once.
    dnnl::primitive_attr attributes;
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    try {
        const auto description = describe(attributes);
        if (std::string_view(description.impl_info_str()).starts_with("ref"))
            return {};
        const auto gradient = description.diff_weights_desc(0);
        return Plan{dnnl::primitive(description), gradient.is_zero() ? description.weights_desc(0) : gradient,
            description.scratchpad_desc()};
    } catch (const dnnl::error&) {
        return {};
    }
}

} // namespace

dnnl::memory::dims groupedShape(const Shape& shape, std::int64_t groups)
{
    auto sizes = shape;
    if (groups > 1) {
        sizes[0] /= groups;
        sizes.insert(sizes.begin(), groups);
    }
    return sizes;
}

Operand allocate(const dnnl::memory::desc& layout, const Workspace& work)
{
    const auto bytes = work.allocateBytes(layout.get_size());
    return {layout, bytes.get(), bytes};
}

std::optional<Plan> Plans::find(Key key, const Describe& describe, Workspace& work)
{
    return once(std::move(key), [&] { return compile(describe); }, work);
}

std::optional<Plan> Plans::once(Key key, const std::function<std::optional<Plan>()>& prepare, Workspace& work)
{
    // A primitive is made for a number of threads.
    key.push_back(threadCount());
    const std::scoped_lock lock(m_mutex);
    if (const auto found = m_plans.find(key); found != m_plans.end())
        return found->second;
    const Preparing preparing(work);
    if (m_plans.size() >= mostPlans)
        m_plans.clear();
    return m_plans[key] = prepare();
}

void Plans::run(const Plan& plan, const std::vector<std::pair<int, Operand>>& operands, const Workspace& work) const
{
    const auto scratch = allocate(plan.scratch, work);
    std::unordered_map<int, dnnl::memory> arguments{{DNNL_ARG_SCRATCHPAD, memoryOf(scratch)}};
    for (const auto& [role, operand] : operands)
        arguments.emplace(role, memoryOf(operand));
    dnnl::stream stream(m_engine);
    plan.primitive.execute(stream, arguments);
    stream.wait();
}

void Plans::reorder(const Operand& from, const Operand& to, Workspace* work) const
{
    auto source = memoryOf(from);
    auto target = memoryOf(to);
    dnnl::stream stream(m_engine);
    const auto copy = [&] {
        const std::scoped_lock lock(m_mutex);
        std::optional<Preparing> preparing;
        if (work != nullptr)
            preparing.emplace(*work);
        return dnnl::reorder(source, target);
    }();
    copy.execute(stream, source, target);
    stream.wait();
}

Operand Plans::packed(const Tensor& weight, std::int64_t groups, const dnnl::memory::desc& layout, Workspace& work)
{
    const auto pack = [&] {
        const auto dense = work.dense(weight, DType::Float32, orderOf(weight));
        auto plain = operandOfDenseWeight(dense, groups);
        plain.owner = bufferOf(dense).bytes();
        if (plain.layout == layout)
            return plain;
        auto result = allocate(layout, work);
        reorder(plain, result);
        return result;
    };
    return packedOnce<Operand>(weight, work, [&](const Operand& each) { return each.layout == layout; }, pack);
}

void Plans::unpack(const Operand& from, const Tensor& weight, std::int64_t groups, Workspace& work) const
{
    reorder(from, operandOfDenseWeight(weight, groups), &work);
}

} // namespace tensorscope::cpu
