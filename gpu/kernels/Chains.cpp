// The other side is shaders/include/chain.glsl.

#include "gpu/kernels/Chains.h"

#include "gpu/kernels/Kernels.h"
#include "gpu/kernels/Teams.h"

#include <algorithm>
#include <bit>

namespace tensorscope::gpu {
namespace {

constexpr std::size_t firstConstant = 15;
constexpr std::size_t addressRows = 32;
constexpr std::size_t axisRows = 36;

std::uint32_t wordOf(const Chain::Link& link)
{
    const auto op = std::visit(
        []<typename Op>(Op known) {
            if constexpr (std::is_enum_v<Op>)
                return static_cast<std::size_t>(known);
            return std::size_t{0};
        },
        link.op);
    const auto [a, b, c] = link.operands;
    return static_cast<std::uint32_t>(a + 16 * (b + 16 * (c + 16 * (link.op.index() + 16 * op))));
}

/// The upper word of a product with the factor, shifted, is the quotient of any number below 2³¹.
Axis divisorOf(std::int64_t size)
{
    const auto bits = std::max<std::uint64_t>(std::bit_width(static_cast<std::uint64_t>(size - 1)), 1);
    const auto factor = (std::uint64_t{1} << (31 + bits)) / size + 1;
    return {static_cast<std::int32_t>(size), static_cast<std::int32_t>(factor), static_cast<std::int32_t>(bits - 1)};
}

/// Adds a chain's constants and geometry to a dispatch, whose result is the chain's.
void describe(const Launcher& gpu, const Chain& chain, Inputs inputs, Dispatch& dispatch)
{
    const auto& result = *dispatch.result;
    auto& rows = dispatch.geometry;
    rows.resize(axisRows + 3 * result.rank());
    std::uint32_t sets = 0;
    const auto add = [&](std::size_t operand, const Tensor& x) {
        const auto address = gpu.addressOf(x);
        rows[addressRows + operand / 2][operand % 2 * 2] = static_cast<std::int32_t>(address);
        rows[addressRows + operand / 2][operand % 2 * 2 + 1] = static_cast<std::int32_t>(address >> 32U);
        for (std::size_t axis = 0; axis < x.rank(); ++axis)
            rows[axisRows + 3 * axis + operand / 4][operand % 4] = axisOf(x.shape()[axis], x.strides()[axis])[1];
        const bool isUniform = std::ranges::all_of(x.strides(), [](std::int64_t stride) { return stride == 0; });
        for (std::size_t set = 0; const bool isMember : {true, x.dtype() == DType::Bool, x.isContiguous(), isUniform})
            sets |= static_cast<std::uint32_t>(isMember) << (7 * set++ + operand);
    };
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i])
            add(i, inputs[i]);
    }
    add(Chain::mostInputs, result);
    for (std::size_t axis = 0; axis < result.rank(); ++axis)
        rows[axisRows + 3 * axis + 2] = divisorOf(result.shape()[axis]);

    const auto constants = std::span(dispatch.program.constants).subspan(firstConstant);
    constants[0] = sets;
    constants[1] = static_cast<std::uint32_t>(result.rank());
    constants[2] = static_cast<std::uint32_t>(chain.links.size());
    std::ranges::transform(chain.links, constants.begin() + 3, wordOf);
    dispatch.indirectInputs = inputs[0] ? inputs : inputs.subspan(1);
}

Tensor allocateFor(Launcher& gpu, const Chain& chain, const TensorType& type)
{
    return {gpu.allocate(type).buffer(), type, chain.strides, 0};
}

} // namespace

Destination::Destination(Launcher& gpu, const TensorType& type, const Epilogue* epilogue)
    : m_gpu(gpu), m_epilogue(epilogue),
      m_result(epilogue != nullptr ? allocateFor(gpu, epilogue->chain, epilogue->result) : gpu.allocate(type))
{
}

Tensor Destination::launch(Dispatch dispatch) const
{
    dispatch.result = &m_result;
    if (m_epilogue != nullptr) {
        dispatch.program.variant = "FLOAT32_ADDRESS64_EPILOGUE";
        describe(m_gpu, m_epilogue->chain, m_epilogue->inputs, dispatch);
    }
    m_gpu.launch(dispatch);
    return m_result;
}

Tensor runWithEpilogue(
    Launcher& gpu, const KernelCall& call, Inputs inputs, const TensorType& type, const Epilogue& epilogue)
{
    if (!gpu.capabilities().wideAddresses || !canCompute(gpu.capabilities(), call.kernel, inputs, type))
        return {};
    if (std::ranges::any_of(inputs, isPacked)) {
        const auto blocks = blocksOfProduct(call.kernel, inputs);
        const auto precision = call.way == KernelCall::Way::Half ? Precision::Half : Precision::Full;
        return blocks ? multiplyByBlocks(gpu, inputs[0], *blocks, precision, &epilogue) : Tensor();
    }
    return std::visit(
        [&](const auto& kernel) {
            if constexpr (requires { compute(gpu, kernel, inputs, type, &epilogue); })
                return compute(gpu, kernel, inputs, type, &epilogue);
            else
                return multiply(gpu, call, inputs, type, &epilogue);
        },
        call.kernel);
}

Tensor compute(Launcher& gpu, const Chain& chain, Inputs inputs, const TensorType& type)
{
    auto result = allocateFor(gpu, chain, type);
    const std::uint32_t share = result.size() >= 4 * busyThreads ? 4 : 1;
    Dispatch dispatch{programFor("chain", DType::Float32, DType::Float32, {share}),
        divideUp(result.size(), share * groupSize), &result, {}, {}, {result.size()},
        effortOf(share * std::ssize(chain.links))};
    describe(gpu, chain, inputs, dispatch);
    gpu.launch(dispatch);
    return result;
}

} // namespace tensorscope::gpu
