#include "core/cpu/Convolution.h"

#include "core/cpu/Arithmetic.h"
#include "core/cpu/Kernels.h"
#include "core/cpu/onednn/OneDnn.h"

namespace tensorscope::cpu {
namespace {

DType arithmeticOf(DType type)
{
    return isFloating(type) ? computeType(type) : DType::UInt64;
}

Tensor arranged(const Tensor& tensor, const Workspace& work)
{
    return work.dense(tensor, arithmeticOf(tensor.dtype()), channelsLast(tensor.rank()));
}

Tensor allocateResult(const TensorType& type, const Workspace& work)
{
    return work.allocate({arithmeticOf(type.dtype), type.shape}, channelsLast(type.shape.size()));
}

/// Readies the general path, which wants the weight in its own layout and adds to its result.
void prepareUnfolding(Convolution& convolution, const Tensor& result, const Workspace& work)
{
    std::memset(bytesOf(result), 0, result.byteCount());
    convolution.weight = arranged(convolution.weight, work);
}

Tensor biasOf(Inputs inputs, const Workspace& work)
{
    return inputs.size() > 2 ? work.dense(inputs[2], arithmeticOf(inputs[2].dtype()), {0}) : Tensor();
}

Tensor withBias(const Tensor& result, const Tensor& bias, Workspace& work)
{
    if (!bias)
        return result;
    Strides strides(result.rank());
    strides[1] = 1;
    const std::array terms{result, Tensor(bias.buffer(), result.type(), std::move(strides), bias.offset())};
    return compute(primitive::Binary{BinaryOp::Add}, terms, result.type(), work);
}

} // namespace

Tensor compute(const primitive::Conv& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    const auto bias = biasOf(inputs, work);
    const auto y = allocateResult(type, work);
    Convolution convolution{kernel.window, kernel.groups, arranged(inputs[0], work), inputs[1], y};
    if (work.oneDnn.computeY(convolution, bias, work))
        return work.narrowed(y, type.dtype);
    prepareUnfolding(convolution, y, work);
    unfolded::addToY(convolution);
    return work.narrowed(withBias(y, bias, work), type.dtype);
}

Tensor compute(const primitive::ConvTranspose& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    const auto x = allocateResult(type, work);
    Convolution convolution{kernel.window, kernel.groups, x, inputs[1], arranged(inputs[0], work)};
    if (!work.oneDnn.computeX(convolution, work)) {
        prepareUnfolding(convolution, x, work);
        unfolded::addToX(convolution);
    }
    return work.narrowed(withBias(x, biasOf(inputs, work), work), type.dtype);
}

Tensor compute(const primitive::ConvWeightGradient& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    const auto weight = allocateResult(type, work);
    Convolution convolution{kernel.window, kernel.groups, arranged(inputs[0], work), weight, arranged(inputs[1], work)};
    if (!work.oneDnn.computeWeight(convolution, work)) {
        prepareUnfolding(convolution, weight, work);
        unfolded::addToWeight(convolution);
    }
    return work.narrowed(weight, type.dtype);
}

} // namespace tensorscope::cpu
