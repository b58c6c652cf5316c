#include "core/cpu/Convolution.h"

#include "core/cpu/Arithmetic.h"
#include "core/cpu/InPlaceChain.h"
#include "core/cpu/Kernels.h"
#include "core/cpu/onednn/OneDnn.h"
#include "core/cpu/panels/Blocks.h"
#include "core/cpu/panels/Depthwise.h"
#include "core/cpu/panels/Winograd.h"
#include "core/tensor/Views.h"

#include <algorithm>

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

bool isPointwise(const Window& window)
{
    const auto all = [](const Shape& numbers, std::int64_t wanted) {
        return std::ranges::count(numbers, wanted) == std::ssize(numbers);
    };
    return all(window.size, 1) && all(window.strides, 1) && all(window.padBefore, 0) && all(window.padAfter, 0);
}

/// With a window of one position, y is x times the weight as a matrix.
bool computesAsProduct(
    const Convolution& convolution, const Tensor& bias, const Workspace& work, const InPlaceChain* epilogue)
{
    const auto& [window, groups, x, weight, y] = convolution;
    if (x.dtype() != DType::Float32 || groups != 1 || !isPointwise(window) || y.size() == 0)
        return false;
    const auto [channels, filters] = std::array{x.size(1), y.size(1)};
    if (x.size() / channels != y.size() / filters || !panels::suits(y.size() / filters, filters))
        return false;
    const auto matrix = work.dense(weight, DType::Float32, orderOf(weight));
    const bool transposed = matrix.strides()[1] == 1;
    panels::multiply(
        {y.size() / filters, filters, channels, {elementsOf<float>(x), channels},
            {elementsOf<float>(matrix), transposed ? channels : filters, transposed}, {elementsOf<float>(y), filters}},
        bias ? elementsOf<float>(bias) : nullptr, epilogue);
    return true;
}

/// False if there is no fast code for it.
bool computesY(const Convolution& convolution, const Tensor& bias, Workspace& work, const InPlaceChain* epilogue)
{
    if (computesAsProduct(convolution, bias, work, epilogue)
        || panels::convolveDepthwise(convolution, bias, work, epilogue))
        return true;
    if (!panels::convolveInTiles(convolution, bias, work) && !work.oneDnn.computeY(convolution, bias, work))
        return false;
    if (epilogue != nullptr)
        epilogue->applyToAll(convolution.y);
    return true;
}

/// Without strides, x is an ordinary convolution of y with the weight turned round, which is quicker.
bool computesForward(const Convolution& convolution, Workspace& work)
{
    auto window = convolution.window;
    if (convolution.groups != 1 || std::ranges::max(window.strides) > 1)
        return false;
    auto weight = transpose(convolution.weight, 0, 1);
    for (std::size_t axis = 0; axis < window.size.size(); ++axis) {
        weight = flip(weight, static_cast<std::int64_t>(axis) + 2);
        for (auto* padding : {&window.padBefore[axis], &window.padAfter[axis]})
            *padding = window.span(axis) - 1 - *padding;
    }
    return computesY({window, 1, convolution.y, weight, convolution.x}, {}, work, nullptr);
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

Tensor compute(
    const primitive::Conv& kernel, Inputs inputs, const TensorType& type, Workspace& work, const InPlaceChain* epilogue)
{
    const auto bias = biasOf(inputs, work);
    const auto y = allocateResult(type, work);
    Convolution convolution{kernel.window, kernel.groups, arranged(inputs[0], work), inputs[1], y};
    if (computesY(convolution, bias, work, epilogue))
        return work.narrowed(y, type.dtype);
    prepareUnfolding(convolution, y, work);
    unfolded::addToY(convolution);
    auto result = work.narrowed(withBias(y, bias, work), type.dtype);
    if (epilogue != nullptr)
        epilogue->applyToAll(result);
    return result;
}

Tensor compute(const primitive::ConvTranspose& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    const auto x = allocateResult(type, work);
    Convolution convolution{kernel.window, kernel.groups, x, inputs[1], arranged(inputs[0], work)};
    if (!computesForward(convolution, work) && !work.oneDnn.computeX(convolution, work)) {
        prepareUnfolding(convolution, x, work);
        unfolded::addToX(convolution);
    }
    return work.narrowed(withBias(x, biasOf(inputs, work), work), type.dtype);
}

Tensor compute(const primitive::ConvWeightGradient& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    const auto x = arranged(inputs[0], work);
    const auto y = arranged(inputs[1], work);
    if (kernel.groups == 1 && isPointwise(kernel.window)) {
        const auto rowsOf = [](const Tensor& t) { return reshape(moveAxis(t, 1, -1), {-1, t.size(1)}); };
        const std::array factors{transpose(rowsOf(y)), rowsOf(x)};
        const auto product = compute(primitive::MatMul{}, factors, {x.dtype(), {y.size(1), x.size(1)}}, work);
        return work.narrowed(reshape(product, type.shape), type.dtype);
    }
    // oneDNN has the filters innermost, and copies quickly only to a layout that does too.
    Order filtersLast;
    for (std::size_t axis = 2; axis < type.shape.size(); ++axis)
        filtersLast.push_back(axis);
    filtersLast.insert(filtersLast.end(), {1, 0});
    Convolution convolution{kernel.window, kernel.groups, x, work.allocate({x.dtype(), type.shape}, filtersLast), y};
    // With few positions, that copy costs more than unfolding the input does.
    const bool isMostlyWeight = kernel.groups == 1 && y.size() <= 256 * y.size(1);
    if (isMostlyWeight || !work.oneDnn.computeWeight(convolution, work)) {
        convolution.weight = allocateResult(type, work);
        unfolded::computeWeight(convolution);
    }
    return work.narrowed(convolution.weight, type.dtype);
}

} // namespace tensorscope::cpu
