#include "core/cpu/onednn/OneDnn.h"

#include "core/cpu/onednn/Plans.h"
#include "core/tensor/Error.h"

namespace tensorscope::cpu {
namespace {

using Layout = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;
constexpr auto float32 = dnnl::memory::data_type::f32;
constexpr auto direct = dnnl::algorithm::convolution_direct;

enum class Role : std::uint8_t { Y, YWithBias, X, Weight, Rehearsal };

/// Version 3 takes directly the arguments that version 2 takes in a descriptor.
template <typename Primitive, typename... Arguments>
auto describeForward(const dnnl::engine& engine, const dnnl::primitive_attr& attributes, const Arguments&... arguments)
{
#if DNNL_VERSION_MAJOR >= 3
    return typename Primitive::primitive_desc(engine, arguments..., attributes);
#else
    return typename Primitive::primitive_desc(typename Primitive::desc(arguments...), attributes, engine);
#endif
}

template <typename Primitive, typename... Arguments>
auto describeBackward(const dnnl::engine& engine, const dnnl::primitive_attr& attributes,
    const dnnl::convolution_forward::primitive_desc& forward, const Arguments&... arguments)
{
#if DNNL_VERSION_MAJOR >= 3
    return typename Primitive::primitive_desc(engine, arguments..., forward, attributes);
#else
    return typename Primitive::primitive_desc(typename Primitive::desc(arguments...), attributes, engine, forward);
#endif
}

Operand channelsLastOperand(const Tensor& tensor)
{
    constexpr std::array tags{Tag::nwc, Tag::nhwc, Tag::ndhwc};
    return {{tensor.shape(), float32, tags.at(tensor.rank() - 3)}, bytesOf(tensor)};
}

/// The padding after each axis that gives y's size, if the convolution is an ordinary one: no window lies wholly in
/// the padding or, as a transposed convolution's may, leaves more of x uncovered than a stride.
std::optional<Shape> ordinaryPadAfter(const Convolution& convolution)
{
    const auto& window = convolution.window;
    Shape after(window.size.size());
    for (std::size_t i = 0; i < after.size(); ++i) {
        const auto extent = window.span(i);
        const auto input = convolution.x.shape()[i + 2];
        const auto before = window.padBefore[i];
        const auto needed = (convolution.y.shape()[i + 2] - 1) * window.strides[i] + extent - input - before;
        if (before < 0 || before >= extent || needed >= extent || needed <= -window.strides[i]
            || (window.dilations[i] > 1 && extent > input))
            return {};
        after[i] = std::max<std::int64_t>(needed, 0);
    }
    return after;
}

dnnl::primitive_desc describe(const Convolution& convolution, Role role, const Shape& padAfter,
    const dnnl::engine& engine, const dnnl::primitive_attr& attributes)
{
    const auto& window = convolution.window;
    const auto x = channelsLastOperand(convolution.x).layout;
    const auto y = channelsLastOperand(convolution.y).layout;
    const Layout weight(groupedShape(convolution.weight.shape(), convolution.groups), float32, Tag::any);
    const auto bias = role == Role::YWithBias ? Layout({convolution.y.size(1)}, float32, Tag::x) : Layout();
    auto gaps = window.dilations;
    for (auto& gap : gaps)
        --gap;
    const bool isForward = role == Role::Y || role == Role::YWithBias;
    auto forward = describeForward<dnnl::convolution_forward>(engine, attributes,
        isForward ? dnnl::prop_kind::forward_inference : dnnl::prop_kind::forward_training, direct, x, weight, bias, y,
        window.strides, gaps, window.padBefore, padAfter);
    if (isForward)
        return forward;
    if (role == Role::X) {
        return describeBackward<dnnl::convolution_backward_data>(
            engine, attributes, forward, direct, x, weight, y, window.strides, gaps, window.padBefore, padAfter);
    }
    return describeBackward<dnnl::convolution_backward_weights>(
        engine, attributes, forward, direct, x, weight, y, window.strides, gaps, window.padBefore, padAfter);
}

/// For the weight's gradient of a strided 1×1 convolution, oneDNN 2.6 gathers x into a scratchpad. It steps through
/// that by whole vectors of channels, and so past its end where x has fewer.
bool overrunsScratchpad(const Convolution& convolution, Role role)
{
    constexpr std::int64_t widestVector = 16;
    return role == Role::Weight && elementCount(convolution.window.size) == 1
        && elementCount(convolution.window.strides) > 1 && convolution.weight.size(1) < widestVector;
}

std::optional<Plan> planFor(const Convolution& convolution, Role role, Plans& plans, Workspace& work)
{
    if (convolution.x.dtype() != DType::Float32 || convolution.x.size() == 0 || convolution.y.size() == 0)
        return {};
    const auto padAfter = ordinaryPadAfter(convolution);
    if (!padAfter || overrunsScratchpad(convolution, role))
        return {};
    const auto& window = convolution.window;
    Plans::Key key{static_cast<std::int64_t>(role), convolution.groups};
    for (const auto* part : {&convolution.x.shape(), &convolution.y.shape(), &window.size, &window.strides,
             &window.dilations, &window.padBefore})
        key.insert(key.end(), part->begin(), part->end());
    return plans.find(
        key, [&](const auto& attributes) { return describe(convolution, role, *padAfter, plans.engine(), attributes); },
        work);
}

} // namespace

OneDnn::OneDnn() : m_plans(std::make_unique<Plans>()) {}

OneDnn::~OneDnn() = default;

bool OneDnn::computeY(const Convolution& convolution, const Tensor& bias, Workspace& work)
{
    const auto plan = planFor(convolution, bias ? Role::YWithBias : Role::Y, *m_plans, work);
    if (!plan)
        return false;
    std::vector<std::pair<int, Operand>> operands{{DNNL_ARG_SRC, channelsLastOperand(convolution.x)},
        {DNNL_ARG_WEIGHTS, m_plans->packed(convolution.weight, convolution.groups, plan->weight, work)},
        {DNNL_ARG_DST, channelsLastOperand(convolution.y)}};
    if (bias)
        operands.emplace_back(DNNL_ARG_BIAS, Operand{{bias.shape(), float32, Tag::x}, bytesOf(bias)});
    m_plans->run(*plan, operands, work);
    return true;
}

bool OneDnn::computeX(const Convolution& convolution, Workspace& work)
{
    const auto plan = planFor(convolution, Role::X, *m_plans, work);
    if (!plan)
        return false;
    m_plans->run(*plan,
        {{DNNL_ARG_DIFF_DST, channelsLastOperand(convolution.y)},
            {DNNL_ARG_WEIGHTS, m_plans->packed(convolution.weight, convolution.groups, plan->weight, work)},
            {DNNL_ARG_DIFF_SRC, channelsLastOperand(convolution.x)}},
        work);
    return true;
}

bool OneDnn::computeWeight(const Convolution& convolution, Workspace& work)
{
    const auto plan = planFor(convolution, Role::Weight, *m_plans, work);
    if (!plan)
        return false;
    const auto gradient = allocate(plan->weight, work);
    m_plans->run(*plan,
        {{DNNL_ARG_SRC, channelsLastOperand(convolution.x)}, {DNNL_ARG_DIFF_DST, channelsLastOperand(convolution.y)},
            {DNNL_ARG_DIFF_WEIGHTS, gradient}},
        work);
    m_plans->unpack(gradient, convolution.weight, convolution.groups, work);
    return true;
}

void OneDnn::rehearse(Product<float> product, Workspace& work)
{
    constexpr std::int64_t longestSide = 256;
    for (auto* side : {&product.m, &product.n, &product.k})
        *side = std::min(*side, longestSide);
    m_plans->once(
        {static_cast<std::int64_t>(Role::Rehearsal), product.m, product.n, product.k, product.a.transposed,
            product.b.transposed},
        [&] {
            multiply(product);
            return std::nullopt;
        },
        work);
}

void OneDnn::multiply(const Product<float>& product)
{
    const auto& [m, n, k, a, b, c, accumulate] = product;
    const auto status = dnnl::sgemm(a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', m, n, k, 1, a.elements,
        a.stride, b.elements, b.stride, accumulate ? 1 : 0, c.elements, c.stride);
    if (status != dnnl::status::success)
        fail("oneDNN could not multiply {}×{} by {}×{}; memory may have run out", m, k, k, n);
}

} // namespace tensorscope::cpu
