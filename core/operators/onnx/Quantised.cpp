#include "core/operators/onnx/Quantised.h"

#include "core/operators/onnx/Arguments.h"
#include "core/tensor/Operations.h"

namespace tensorscope::onnx {
namespace {

Tensor spreadOverBlocks(const Tensor& x, const Tensor& parameter, std::size_t axis, std::int64_t blockSize)
{
    const auto size = x.shape()[axis];
    auto wanted = x.shape();
    wanted[axis] = size / blockSize + (size % blockSize != 0 ? 1 : 0);
    if (parameter.shape() != wanted) {
        fail("blocks of {} along axis {} of {} need scales and zero points of {}, not {}", blockSize, axis,
            shapeText(x.shape()), shapeText(wanted), shapeText(parameter.shape()));
    }
    const auto along = static_cast<std::int64_t>(axis);
    const auto run = std::min(blockSize, size);
    auto repeated = wanted;
    repeated.insert(repeated.begin() + along + 1, run);
    wanted[axis] *= run;
    return narrow(reshape(broadcastTo(unsqueeze(parameter, {along + 1}), repeated), wanted), along, 0, size);
}

Tensor ofMatrix(const Tensor& matrix, const Tensor& parameter, std::int64_t axis, std::int64_t summed)
{
    if (!parameter || parameter.size() == 1 || (parameter.rank() == 1 && matrix.rank() > 1))
        return spreadOver(matrix, parameter, axis);
    if (matrix.rank() < 2 || parameter.size(summed) != 1
        || broadcastShapes(parameter.shape(), matrix.shape()) != matrix.shape()) {
        fail("scales or zero points of {} do not fit a matrix of {}", shapeText(parameter.shape()),
            shapeText(matrix.shape()));
    }
    return parameter;
}

void expectQuantised(DType dtype)
{
    if (!isInteger(dtype) || sizeOf(dtype) > 4)
        fail("quantised values must be integers of 8 to 32 bits, not {}", nameOf(dtype));
}

} // namespace

Tensor spreadOver(const Tensor& x, const Tensor& parameter, std::int64_t axis, std::int64_t blockSize)
{
    if (!parameter || parameter.size() == 1)
        return parameter ? reshape(parameter, {}) : parameter;
    const auto along = resolveAxis(axis, x.rank());
    if (blockSize < 0)
        fail("the block size must not be negative, but is {}", blockSize);
    if (blockSize > 0)
        return spreadOverBlocks(x, parameter, along, blockSize);
    if (parameter.shape() != Shape{x.shape()[along]}) {
        fail("scales or zero points of {} do not fit axis {} of {}", shapeText(parameter.shape()), along,
            shapeText(x.shape()));
    }
    return alignedAt(parameter, along, x.rank());
}

Tensor requiredScalar(const Call& call, std::size_t input)
{
    expectOneValue(call, input);
    return reshape(call.input(input), {});
}

Tensor scalarInput(const Call& call, std::size_t input)
{
    return call.hasInput(input) ? requiredScalar(call, input) : Tensor();
}

Tensor perRow(const Tensor& matrix, const Tensor& parameter)
{
    return ofMatrix(matrix, parameter, -2, -1);
}

Tensor perColumn(const Tensor& matrix, const Tensor& parameter)
{
    return ofMatrix(matrix, parameter, -1, -2);
}

Tensor centred(const Tensor& integers, const Tensor& zeroPoint, DType dtype)
{
    expectQuantised(integers.dtype());
    const auto wide = cast(integers, dtype);
    return zeroPoint ? wide - cast(zeroPoint, dtype) : wide;
}

Tensor dequantised(const Tensor& integers, const Tensor& scale, const Tensor& zeroPoint)
{
    return centred(integers, zeroPoint, DType::Float32) * widened(scale);
}

Tensor roundedTo(DType dtype, const Tensor& steps, const Tensor& zeroPoint)
{
    expectQuantised(dtype);
    const auto whole = unary(UnaryOp::Round, cast(steps, promote(steps.dtype(), DType::Float32)));
    // A cast from a floating type saturates.
    return cast(zeroPoint ? whole + zeroPoint : whole, dtype);
}

Results dynamicallyQuantised(const Tensor& x)
{
    const auto low = minimum(reduce(ReduceOp::Minimum, x, allAxes(x)), 0);
    const auto high = maximum(reduce(ReduceOp::Maximum, x, allAxes(x)), 0);
    // Any scale serves values that are all 0, and ONNX Runtime takes 1.
    const auto scale = where(equal(high, low), 1, (high - low) / 255);
    const auto zeroPoint = roundedTo(DType::UInt8, -low / scale, {});
    return {roundedTo(DType::UInt8, x / scale, zeroPoint), scale, zeroPoint};
}

} // namespace tensorscope::onnx
