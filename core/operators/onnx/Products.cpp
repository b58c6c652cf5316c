#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

#include "core/operators/onnx/Windows.h"
#include <algorithm>

namespace tensorscope::onnx {
namespace {

Tensor scaled(const Tensor& x, double factor)
{
    return factor == 1 ? x : x * factor;
}

Tensor gemm(const Call& call)
{
    const auto& a = call.input(0);
    const auto& b = call.input(1);
    if (a.rank() != 2 || b.rank() != 2)
        fail("expected two matrices, but got {} and {}", shapeText(a.shape()), shapeText(b.shape()));
    const auto product =
        matmul(call.attribute("transA", false) ? transpose(a) : a, call.attribute("transB", false) ? transpose(b) : b);
    auto result = scaled(product, call.attribute("alpha", 1.0));
    if (const auto beta = call.attribute("beta", 1.0); call.hasInput(2) && beta != 0)
        result = result + broadcastTo(scaled(call.input(2), beta), result.shape());
    return cast(result, product.dtype());
}

Shape kernelSize(const Call& call)
{
    const auto& weight = call.input(1);
    return call.attribute("kernel_shape", sizesBetween(weight.shape(), 2, weight.rank()));
}

Tensor convolution(const Call& call)
{
    return conv(call.input(0), call.input(1), call.optionalInput(2), paddedWindow(call, kernelSize(call)),
        call.attribute("group", 1));
}

Tensor transposedConvolution(const Call& call)
{
    const auto& x = call.input(0);
    auto window = statedWindow(call, kernelSize(call));
    const auto axes = window.size.size();
    const auto extra = perAxis(call, "output_padding", axes, 0);
    const auto mode = autoPad(call);
    auto wanted = call.attribute("output_shape", Shape{});
    if (wanted.size() == x.rank())
        wanted = sizesBetween(wanted, 2, x.rank());
    if (!wanted.empty() && (wanted.size() != axes || elementCount(wanted) == 0))
        fail("an output of {} does not fit an input of {}", shapeText(wanted), shapeText(x.shape()));
    for (std::size_t axis = 0; axis < axes; ++axis) {
        if (!wanted.empty() || mode.starts_with("SAME")) {
            const auto spread = elementCount(Shape{x.shape()[axis + 2], window.strides[axis]});
            const auto natural = spread - window.strides[axis] + extent(window, axis) + extra[axis];
            const auto excess = natural - (wanted.empty() ? spread : wanted[axis]);
            // An output that is larger than the natural one grows at its end.
            const auto cut = std::max<std::int64_t>(excess, 0);
            window.padBefore[axis] = mode == "SAME_UPPER" ? cut / 2 : cut - cut / 2;
            window.padAfter[axis] = excess - window.padBefore[axis];
        }
        window.padAfter[axis] -= extra[axis];
    }
    return convTranspose(x, call.input(1), call.optionalInput(2), window, call.attribute("group", 1));
}

} // namespace

void addProducts(Table& table)
{
    table.add("Conv", convolution);
    table.add("ConvTranspose", transposedConvolution);
    table.add("Gemm", gemm);
    table.add("MatMul", [](const Call& call) { return matmul(call.input(0), call.input(1)); });
}

} // namespace tensorscope::onnx
