#include "core/tensor/Overloaded.h"
#include "gpu/kernels/Kernels.h"
#include "gpu/kernels/Spatial.h"

#include <algorithm>

namespace tensorscope::gpu {

namespace {

bool hasArithmetic(const Capabilities& device, DType type)
{
    return sizeOf(type) < 8 || (type == DType::Float64 ? device.float64 : device.int64);
}

/// Whether every place that a window reaches fits in int32, with room for sums of them.
bool isModest(const Window& window)
{
    constexpr double farthest = 1 << 29;
    double phases = 1;
    for (std::size_t i = 0; i < window.size.size(); ++i) {
        const auto stride = static_cast<double>(window.strides[i]);
        const auto reach = (static_cast<double>(window.size[i]) + stride) * static_cast<double>(window.dilations[i]);
        if (reach > farthest || std::abs(window.padBefore[i]) > farthest || std::abs(window.padAfter[i]) > farthest)
            return false;
        phases *= stride;
    }
    return phases <= farthest;
}

} // namespace

bool canCompute(const Capabilities& device, const Kernel& kernel, Inputs inputs, const TensorType& type)
{
    if (elementCount(type.shape) > mostElements
        || std::ranges::any_of(inputs, [](const Tensor& x) { return x && x.size() > mostElements; }))
        return false;

    const auto& x = inputs[0];
    const bool arithmetic = hasArithmetic(device, x.dtype());
    const bool isDouble = x.dtype() == DType::Float64;
    // Softmax and Normalize pass three times over a line, with one group.
    const auto fitsOneGroup = [&](std::int64_t lineSize) {
        return 3 * divideUp(lineSize, groupSize) <= device.loopTurns;
    };
    const auto fitsOneThread = [&](const Window& window, bool gradient) {
        return isModest(window) && turnsFor(window, gradient) <= static_cast<double>(device.loopTurns);
    };
    using namespace primitive;
    return std::visit(
        Overloaded{[&](const Copy&) {
                       return x.dtype() == type.dtype || type.dtype == DType::Bool
                           || (!isFloating(x.dtype()) && !isFloating(type.dtype))
                           || (arithmetic && hasArithmetic(device, type.dtype));
                   },
            [&](const Concat&) { return true; }, [&](const Pad&) { return true; }, [&](const Gather&) { return true; },
            [&](const Unary& unary) { return arithmetic && !(isDouble && unary.op >= UnaryOp::Exp); },
            [&](const Binary& binary) { return arithmetic && !(isDouble && binary.op == BinaryOp::Power); },
            [&](const Ternary& ternary) { return ternary.op == TernaryOp::Select || arithmetic; },
            [&](const Reduce& reduce) {
                return arithmetic && (reduce.op != ReduceOp::Mean || isFloating(x.dtype()) || device.int64);
            },
            [&](const Softmax& softmax) { return !isDouble && fitsOneGroup(x.shape()[softmax.axis]); },
            [&](const Normalize& normalize) {
                return arithmetic && fitsOneGroup(elementCount(std::span(x.shape()).subspan(normalize.firstAxis)));
            },
            [&](const Pool& pool) { return arithmetic && fitsOneThread(pool.window, false); },
            [&](const PoolGradient& gradient) { return arithmetic && fitsOneThread(gradient.window, true); },
            [&](const auto& other) {
                if constexpr (requires { other.window; })
                    return arithmetic && isModest(other.window);
                else
                    return arithmetic;
            }},
        kernel);
}

} // namespace tensorscope::gpu
