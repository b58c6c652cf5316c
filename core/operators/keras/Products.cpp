#include "core/operators/keras/Families.h"

#include <algorithm>

namespace tensorscope::keras {
namespace {

Tensor dense(const Call& call)
{
    expectRank(call, 1, 2);
    const auto product = matmul(floatingInput(call), call.input(1));
    expectShape(call, 2, {product.size(-1)});
    return withActivation(call, call.hasInput(2) ? product + call.input(2) : product);
}

Tensor plainConvolution(const Call& call, std::size_t axes)
{
    // The filter alone would allow any number of groups.
    const auto channels = call.input(0).size(isChannelsLast(call) ? -1 : 1);
    if (const auto groups = call.attribute("groups", 1); groups < 1 || channels / groups != call.input(1).size(-2)) {
        fail("cannot convolve {} with a kernel of {}: the channels do not match", shapeText(call.input(0).shape()),
            shapeText(call.input(1).shape()));
    }
    return withActivation(
        call, tensorflow::convolved(floatingInput(call), call.input(1), call.optionalInput(2), slidingOf(call, axes)));
}

Tensor depthwise(const Call& call, std::size_t axes)
{
    return withActivation(call,
        tensorflow::convolvedDepthwise(
            floatingInput(call), call.input(1), call.optionalInput(2), slidingOf(call, axes)));
}

Tensor separable(const Call& call, std::size_t axes)
{
    const auto spatial = tensorflow::convolvedDepthwise(floatingInput(call), call.input(1), {}, slidingOf(call, axes));
    const tensorflow::Sliding pointwise{isChannelsLast(call), "valid", Shape(axes, 1), Shape(axes, 1)};
    return withActivation(call, tensorflow::convolved(spatial, call.input(2), call.optionalInput(3), pointwise));
}

Tensor transposed(const Call& call, std::size_t axes)
{
    expectRank(call, 1, axes + 2);
    const auto sliding = slidingOf(call, axes);
    const auto extra = forEachAxis(call, "output_padding", axes, 0);
    auto extent = tensorflow::extentOf(call.input(0).shape(), sliding.channelsLast);
    const bool isSame = sliding.padding == "same";
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const auto stride = sliding.strides[axis];
        const auto span = elementCount(Shape{call.input(1).shape()[axis] - 1, sliding.dilations[axis]}) + 1;
        extent[axis] = elementCount(Shape{extent[axis], stride});
        if (call.hasAttribute("output_padding"))
            extent[axis] += (isSame ? span % 2 : span) - stride + elementCount(Shape{extra[axis]});
        else if (!isSame)
            extent[axis] += std::max<std::int64_t>(span - stride, 0);
    }
    return withActivation(
        call, tensorflow::convolvedBack(floatingInput(call), call.input(1), call.optionalInput(2), sliding, extent));
}

/// Also gives the mask of the ids that are not 0.
Results embedding(const Call& call)
{
    expectRank(call, 1, 2);
    const auto ids = cast(call.input(0), DType::Int32);
    Results results = take(call.input(1), onnx::checkedIndices(ids, call.input(1).size(0)), 0);
    if (call.wantsOutput(1))
        results.push_back(cast(ids, DType::Bool));
    return results;
}

} // namespace

void addProducts(Table& table)
{
    table.add("Dense", dense, {.kind = OpKind::MatrixProduct, .formula = &formulas::gemm});
    table.add("EinsumDense",
        [rule = table.borrow("Einsum")](const Call& call) {
            const auto equation = call.required<std::string>("equation");
            const auto product = rule(call, {floatingInput(call), call.input(1)}, {{"equation", equation}})[0];
            return withActivation(call, call.hasInput(2) ? product + call.input(2) : product);
        },
        {.kind = OpKind::MatrixProduct});
    table.add("Embedding", embedding, {.kind = OpKind::Lookup, .formula = &formulas::embedding, .table = 1});
    table.addSpatial("Conv", 3, plainConvolution, {.kind = OpKind::Convolution, .formula = "Conv"});
    table.addSpatial("Conv", 3, transposed, {.kind = OpKind::Convolution, .formula = "ConvTranspose"}, "Transpose");
    table.addSpatial("DepthwiseConv", 2, depthwise, {.kind = OpKind::Convolution, .formula = "Conv"});
    table.addSpatial("SeparableConv", 2, separable, {.kind = OpKind::Convolution});
}

} // namespace tensorscope::keras
