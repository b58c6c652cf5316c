#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

#include <algorithm>

// Experimental operators that left the standard after version 9, and that models converted from Core ML still have.
namespace tensorscope::onnx {
namespace {

Tensor imageScaler(const Call& call)
{
    const auto& x = call.input(0);
    const auto bias = Data::of(call.attribute("bias", Numbers{0})).converted(x.dtype());
    return multiplyAdd(x, call.attribute("scale", 1.0), alignedAt(Tensor::from(bias, call.backend()), 1, x.rank()));
}

Tensor croppedPicture(const Call& call)
{
    expectRank(call, 0, 4);
    const auto& x = call.input(0);
    const auto border = call.required<Integers>("border");
    if (border.size() != 4 || std::ranges::any_of(border, [](auto cut) { return cut < 0 || cut > maximumElements; }))
        fail("the border must be four sizes: left, top, right and bottom");
    const auto size =
        call.attribute("scale", Shape{x.size(2) - border[1] - border[3], x.size(3) - border[0] - border[2]});
    if (size.size() != 2)
        fail("the scale must be a height and a width");
    return narrow(narrow(x, 2, border[1], size[0]), 3, border[0], size[1]);
}

Tensor scaledBothWays(const Call& call, UnaryOp op)
{
    const auto& x = call.input(0);
    return cast(unary(op, widened(x) * call.attribute("beta", 1.0)) * call.attribute("alpha", 1.0), x.dtype());
}

} // namespace

void addWithdrawn(Table& table)
{
    table.add(
        "Affine",
        [](const Call& call) {
            return multiplyAdd(call.input(0), call.attribute("alpha", 1.0), call.attribute("beta", 0.0));
        },
        elementwise());
    table.add("Crop", croppedPicture);
    table.add("ImageScaler", imageScaler, elementwise());
    table.add(
        "ParametricSoftplus", [](const Call& call) { return scaledBothWays(call, UnaryOp::Softplus); }, elementwise());
    table.add("ScaledTanh", [](const Call& call) { return scaledBothWays(call, UnaryOp::Tanh); }, elementwise());
}

} // namespace tensorscope::onnx
