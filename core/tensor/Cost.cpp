#include "core/tensor/Cost.h"

#include "core/tensor/Overloaded.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {
namespace {

double countOf(const Shape& shape, std::size_t firstAxis = 0)
{
    return static_cast<double>(elementCount(std::span(shape).subspan(firstAxis)));
}

double distinctBytes(const Tensor& x)
{
    auto bytes = static_cast<double>(sizeOf(x.dtype()));
    for (std::size_t axis = 0; axis < x.rank(); ++axis) {
        if (x.strides()[axis] != 0)
            bytes *= static_cast<double>(x.shape()[axis]);
    }
    return bytes;
}

} // namespace

double flopsOf(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result)
{
    using namespace primitive;
    const auto out = countOf(result.shape);
    const auto in = countOf(inputs[0].shape());
    const auto bias = inputs.size() > 2 ? out : 0;
    return std::visit(
        Overloaded{[&](const Unary&) { return out; }, [&](const Binary&) { return out; },
            [&](const Ternary& ternary) { return ternary.op == TernaryOp::Select ? out : 2 * out; },
            [&](const Reduce&) { return in; }, [&](const ArgReduce&) { return in; }, [&](const Scan&) { return in; },
            [&](const Sort& sort) { return in * std::ceil(std::log2(result.shape[sort.axis])); },
            [&](const Softmax&) { return 5 * in; }, [&](const Normalize&) { return 5 * in; },
            [&](const MatMul&) { return 2 * out * static_cast<double>(inputs[0].size(-1)); },
            [&](const Conv&) { return 2 * out * countOf(inputs[1].shape(), 1) + bias; },
            [&](const ConvTranspose&) { return 2 * in * countOf(inputs[1].shape(), 1) + bias; },
            [&](const ConvWeightGradient&) { return 2 * countOf(inputs[1].shape()) * countOf(result.shape, 1); },
            [&](const Pool& pool) { return out * countOf(pool.window.size); },
            [&](const PoolGradient& pool) { return inputs.size() > 1 ? in : in * countOf(pool.window.size); },
            [](const auto&) { return 0.0; }},
        kernel);
}

double bytesOf(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result)
{
    const auto written = countOf(result.shape) * static_cast<double>(sizeOf(result.dtype));
    if (std::holds_alternative<primitive::Gather>(kernel))
        return written + std::min(written, distinctBytes(inputs[0])) + distinctBytes(inputs[1]);
    auto bytes = written;
    for (const auto& input : inputs)
        bytes += distinctBytes(input);
    return bytes;
}

} // namespace tensorscope
